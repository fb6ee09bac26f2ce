void square_all(const float* in, float* out, float* device, int n);

void check(warpdeck::Test& test) {
  for (int n : {102, 100, 1024, 2049}) {
    if (!test.begin("n = %d", n)) continue;
    auto in = test.pinned_input<float>("in", n, 1, 30);
    auto out = test.pinned_output<float>("out", n);
    auto device = test.output<float>("device", n);
    square_all(in.pinned(), out.pinned(), device.gpu(), n);
    for (int i = 0; i < n; i++) out[i] = in[i] * in[i];
    test.mistake(out, "The last elements are in no chunk: n / 4 rounds down.",
                 [&](int i) { return i < n / 4 * 4 ? out[i] : NAN; });
    test.expect(out);
    test.at_least("overlapping_launches", 4,
                  "Queue each chunk in a stream of its own, and wait only once all are queued.");
  }
}
