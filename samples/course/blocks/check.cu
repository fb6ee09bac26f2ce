__global__ void add(const float* a, const float* b, float* c, int n);

void check(warpdeck::Test& test) {
  for (int2 size : {int2{100, 32}, int2{1, 64}, int2{256, 128}, int2{577, 96}}) {
    int n = size.x, threads = size.y;
    if (!test.begin("n = %d, blocks of %d", n, threads)) continue;
    auto a = test.input<float>("a", n);
    auto b = test.input<float>("b", n);
    auto c = test.output<float>("c", n);
    add<<<warpdeck::blocks_for(n, threads), threads>>>(a.gpu(), b.gpu(), c.gpu(), n);
    for (int i = 0; i < n; i++) c[i] = a[i] + b[i];
    test.expect(c);
    test.at_most("global_store_requests", warpdeck::blocks_for(n, 32),
                 "Let each thread do one element, so that all of them work at the same time.");
  }
}
