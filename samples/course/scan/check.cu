__global__ void scan(const float* in, float* out, int n);

void check(warpdeck::Test& test) {
  for (int n : {100, 1, 33, 256}) {
    if (!test.begin("n = %d", n)) continue;
    auto in = test.input<float>("in", n);
    auto out = test.output<float>("out", n);
    scan<<<1, 256>>>(in.gpu(), out.gpu(), n);
    for (int i = 0; i < n; i++) out[i] = in[i] + (i > 0 ? out[i - 1] : 0);
    test.expect(out);
    const char* advice = "Work in rounds, in which each thread adds just one other element.";
    test.at_most("global_load_requests", 16, advice);
    test.at_most("shared_load_requests", 240, advice);
  }
}
