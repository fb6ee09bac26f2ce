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
    // The sum and the count of the pixels around one. `wraps` tests only the flat index.
    auto around = [&](int pixel, bool wraps = false) {
      int2 all = {0, 0};
      for (int y = pixel / width - 1; y <= pixel / width + 1; y++) {
        for (int x = pixel % width - 1; x <= pixel % width + 1; x++) {
          int i = y * width + x;
          if (i >= 0 && i < width * height && (wraps || (x >= 0 && x < width))) all.x += in[i], all.y++;
        }
      }
      return all;
    };
    auto mean = [](int2 all) { return all.x / all.y; };
    for (int i = 0; i < width * height; i++) out[i] = mean(around(i));
    test.mistake(out, "Each pixel was only copied.", [&](int i) { return in[i]; });
    test.mistake(out, "At an edge fewer than 9 pixels are inside: divide by their count.",
                 [&](int i) { return around(i).x / 9; });
    test.mistake(out, "The end of one row leaks into the next: test the column too.",
                 [&](int i) { return mean(around(i, true)); });
    test.mistake(out, "The sum went past 255: add up in an int.",
                 [&](int i) { return around(i).x % 256 / around(i).y; });
    test.mistake(out, "Round down, and not to the nearest.",
                 [&](int i) { return (around(i).x + around(i).y / 2) / around(i).y; });
    test.expect(out);
    // Each of a block's 4 warps may store in a branch for corners, one for edges and one for the rest.
    test.at_most("global_store_requests", grid.x * grid.y * 4 * 9,
                 "Let each thread do one pixel, so that all of them work at the same time.");
  }
}
