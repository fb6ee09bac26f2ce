__global__ void block_sums(const float* in, float* sums, int n);

void check(warpdeck::Test& test) {
  for (int n : {600, 1, 256, 257}) {
    if (!test.begin("n = %d", n)) continue;
    int blocks = warpdeck::blocks_for(n, 256);
    auto in = test.input<float>("in", n);
    auto sums = test.output<float>("sums", blocks);
    block_sums<<<blocks, 256>>>(in.gpu(), sums.gpu(), n);
    for (int i = 0; i < n; i++) sums[i / 256] += in[i];
    test.expect(sums);
    const char* advice = "Add in pairs, with many threads at work in each round.";
    test.at_most("global_load_requests", blocks * 16, advice);
    test.at_most("shared_load_requests", blocks * 160, advice);
    test.at_most("atomic_requests", 0, advice);
  }
}
