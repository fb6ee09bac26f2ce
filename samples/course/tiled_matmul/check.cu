__global__ void matmul(const float* a, const float* b, float* c,
                       int m, int n, int k);

void check(warpdeck::Test& test) {
  for (int3 size : {int3{16, 16, 32}, int3{1, 1, 1}, int3{19, 21, 35}, int3{33, 5, 7}}) {
    int m = size.x, n = size.y, k = size.z;
    if (!test.begin("m = %d, n = %d, k = %d", m, n, k)) continue;
    auto a = test.input<float>("a", m * k, 1, 9);
    auto b = test.input<float>("b", k * n, 1, 9);
    auto c = test.output<float>("c", m * n);
    a.rows_of(k), b.rows_of(n), c.rows_of(n);
    dim3 grid(warpdeck::blocks_for(n, 16), warpdeck::blocks_for(m, 16));
    matmul<<<grid, dim3(16, 16)>>>(a.gpu(), b.gpu(), c.gpu(), m, n, k);
    for (int row = 0; row < m; row++)
      for (int col = 0; col < n; col++)
        for (int i = 0; i < k; i++) c[row * n + col] += a[row * k + i] * b[i * n + col];
    test.expect(c);
    // Two tiles a step, of 16 rows that each touch at most 3 sectors.
    int steps = grid.x * grid.y * warpdeck::blocks_for(k, 16);
    test.at_most("global_load_sectors", steps * 2 * 16 * 3,
                 "Copy each tile into shared memory once, and multiply from there.");
  }
}
