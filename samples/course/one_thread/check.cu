__global__ void twice(const float* in, float* out, int n);

void check(warpdeck::Test& test) {
  for (int n : {5, 1, 37}) {
    if (!test.begin("n = %d", n)) continue;
    auto in = test.input<float>("in", n);
    auto out = test.output<float>("out", n);
    twice<<<1, 1>>>(in.gpu(), out.gpu(), n);
    for (int i = 0; i < n; i++) out[i] = 2 * in[i];
    test.expect(out);
  }
}
