__global__ void lift(const float* in, const float* offset, float* out,
                     int width, int height, int depth);

void check(warpdeck::Test& test) {
  for (int3 size : {int3{9, 5, 3}, int3{1, 1, 1}, int3{8, 4, 4}, int3{3, 10, 7}}) {
    int width = size.x, height = size.y, depth = size.z, n = width * height * depth;
    if (!test.begin("width = %d, height = %d, depth = %d", width, height, depth)) continue;
    auto in = test.input<float>("in", n);
    auto out = test.output<float>("out", n);
    auto offset = test.input<float>("offset", depth, 100, 900);
    in.rows_of(width), out.rows_of(width);
    dim3 grid(warpdeck::blocks_for(width, 8), warpdeck::blocks_for(height, 4),
              warpdeck::blocks_for(depth, 2));
    lift<<<grid, dim3(8, 4, 2)>>>(in.gpu(), offset.gpu(), out.gpu(), width, height, depth);
    for (int i = 0; i < n; i++) out[i] = in[i] + offset[i / (width * height)];
    test.expect(out);
    test.at_most("global_store_requests", grid.x * grid.y * grid.z * 2,
                 "Let each thread do one element, so that all of them work at the same time.");
  }
}
