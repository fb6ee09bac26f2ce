__global__ void add_ten(const float* in, float* out, int n);

void check(warpdeck::Test& test) {
  for (int n : {100, 1, 127, 128}) {
    if (!test.begin("n = %d", n)) continue;
    auto in = test.input<float>("in", n);
    auto out = test.output<float>("out", n);
    add_ten<<<1, 128>>>(in.gpu(), out.gpu(), n);
    for (int i = 0; i < n; i++) out[i] = in[i] + 10;
    test.expect(out);
    test.at_most("global_store_requests", warpdeck::blocks_for(n, 32),
                 "Let each thread do one element, so that all of them work at the same time.");
  }
}
