__global__ void transpose(const float* in, float* out, int width, int height);

void check(warpdeck::Test& test) {
  for (int2 size : {int2{32, 16}, int2{1, 1}, int2{19, 37}, int2{40, 5}}) {
    int width = size.x, height = size.y;
    if (!test.begin("width = %d, height = %d", width, height)) continue;
    auto in = test.input<float>("in", width * height);
    auto out = test.output<float>("out", width * height);
    in.rows_of(width), out.rows_of(height);
    dim3 grid(warpdeck::blocks_for(width, 16), warpdeck::blocks_for(height, 16));
    transpose<<<grid, dim3(16, 16)>>>(in.gpu(), out.gpu(), width, height);
    for (int y = 0; y < height; y++)
      for (int x = 0; x < width; x++) out[x * height + y] = in[y * width + x];
    test.expect(out);
    // A row of a square is 2 sectors long, and can straddle a third.
    const char* advice = "Let threadIdx.x step along a row, both in the read and in the write.";
    test.at_most("global_load_sectors", grid.x * height * 3, advice);
    test.at_most("global_store_sectors", grid.y * width * 3, advice);
  }
}
