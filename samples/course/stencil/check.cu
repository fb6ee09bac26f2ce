__global__ void stencil(const float* in, float* out, int n);

void check(warpdeck::Test& test) {
  for (int n : {300, 2, 128, 385}) {
    if (!test.begin("n = %d", n)) continue;
    auto in = test.input<float>("in", n);
    auto out = test.output<float>("out", n);
    int blocks = warpdeck::blocks_for(n, 128);
    stencil<<<blocks, 128>>>(in.gpu(), out.gpu(), n);
    for (int i = 0; i < n; i++)
      for (int j = i - 3; j <= i + 3; j++) out[i] += j >= 0 && j < n ? in[j] : 0;
    test.expect(out);
    test.at_most("global_load_sectors", blocks * 32,
                 "Copy each element into shared memory once, and read the neighbours from there.");
  }
}
