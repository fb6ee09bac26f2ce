__global__ void blur(const unsigned char* in, unsigned char* out, int width, int height);

void check(warpdeck::Test& test) {
  for (int2 size : {int2{5, 4}, int2{1, 1}, int2{16, 8}, int2{3, 21}, int2{37, 19}}) {
    int width = size.x, height = size.y;
    if (!test.begin("width = %d, height = %d", width, height)) continue;
    // The first case has short numbers, for the table of a failure.
    auto in = test.input<unsigned char>("in", width * height, 10, width == 5 ? 99 : 250);
    auto out = test.output<unsigned char>("out", width * height);
    in.rows_of(width), out.rows_of(width);
    dim3 grid(warpdeck::blocks_for(width, 16), warpdeck::blocks_for(height, 8));
    blur<<<grid, dim3(16, 8)>>>(in.gpu(), out.gpu(), width, height);
    for (int row = 0; row < height; row++) {
      for (int col = 0; col < width; col++) {
        int sum = 0, count = 0;
        for (int y = max(row - 1, 0); y <= min(row + 1, height - 1); y++)
          for (int x = max(col - 1, 0); x <= min(col + 1, width - 1); x++) sum += in[y * width + x], count++;
        out[row * width + col] = sum / count;
      }
    }
    test.expect(out);
    // Each of a block's 4 warps may store in a branch for corners, one for edges and one for the rest.
    test.at_most("global_store_requests", grid.x * grid.y * 4 * 9,
                 "Let each thread do one pixel, so that all of them work at the same time.");
  }
}
