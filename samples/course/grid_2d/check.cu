__global__ void mirror(const float* in, float* out, int width, int height);

void check(warpdeck::Test& test) {
  for (int2 size : {int2{5, 3}, int2{20, 9}, int2{1, 1}, int2{16, 16}, int2{7, 35}}) {
    int width = size.x, height = size.y;
    if (!test.begin("width = %d, height = %d", width, height)) continue;
    auto in = test.input<float>("in", width * height);
    auto out = test.output<float>("out", width * height);
    in.rows_of(width), out.rows_of(width);
    dim3 grid(warpdeck::blocks_for(width, 16), warpdeck::blocks_for(height, 8));
    mirror<<<grid, dim3(16, 8)>>>(in.gpu(), out.gpu(), width, height);
    for (int y = 0; y < height; y++)
      for (int x = 0; x < width; x++) out[y * width + x] = in[y * width + width - 1 - x];
    test.mistake(out, "A row is width pixels long, not height.",
                 [&](int i) { return in[(i / width * height + width - 1 - i % width) % in.size]; });
    test.mistake(out, "It is upside down: mirror the column, not the row.",
                 [&](int i) { return in[(height - 1 - i / width) * width + i % width]; });
    test.expect(out);
    test.at_most("global_store_requests", grid.x * grid.y * 4,
                 "Let each thread do one element, so that all of them work at the same time.");
  }
}
