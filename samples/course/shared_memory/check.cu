__global__ void reverse(float* data, int n);

void check(warpdeck::Test& test) {
  for (int n : {70, 1, 33, 256}) {
    if (!test.begin("n = %d", n)) continue;
    auto data = test.input<float>("data", n);
    reverse<<<1, n>>>(data.gpu(), n);
    for (int i = 0; i < n / 2; i++) {
      float left = data[i];
      data[i] = data[n - 1 - i];
      data[n - 1 - i] = left;
    }
    test.expect(data);
    if (n > 1) test.at_least("shared_store_requests", 1, "Pass the elements through shared memory.");
  }
}
