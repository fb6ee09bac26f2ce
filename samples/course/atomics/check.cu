__global__ void histogram(const int* values, int* bins, int n);

void check(warpdeck::Test& test) {
  for (int n : {200, 1, 128, 777}) {
    if (!test.begin("n = %d", n)) continue;
    auto values = test.input<int>("values", n, 0, 15);
    auto bins = test.input<int>("bins", 16, 0, 0);
    histogram<<<warpdeck::blocks_for(n, 128), 128>>>(values.gpu(), bins.gpu(), n);
    for (int i = 0; i < n; i++) bins[values[i]]++;
    test.expect(bins);
    test.at_least("atomic_requests", 1, "Let each thread count its own value, with atomicAdd.");
  }
}
