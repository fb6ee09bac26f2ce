__global__ void square(const float* in, float* out);

void check(warpdeck::Test& test) {
  for (int n : {8, 1, 33, 200}) {
    if (!test.begin("n = %d", n)) continue;
    auto in = test.input<float>("in", n);
    auto out = test.output<float>("out", n);
    square<<<1, n>>>(in.gpu(), out.gpu());
    for (int i = 0; i < n; i++) out[i] = in[i] * in[i];
    test.expect(out);
    test.at_most("global_store_requests", warpdeck::blocks_for(n, 32),
                 "Let each thread do one element, so that all of them work at the same time.");
  }
}
