__global__ void warp_sums(const float* in, float* sums, int n);

void check(warpdeck::Test& test) {
  for (int n : {100, 1, 32, 257}) {
    if (!test.begin("n = %d", n)) continue;
    int warps = warpdeck::blocks_for(n, 32);
    auto in = test.input<float>("in", n);
    auto sums = test.output<float>("sums", warps);
    warp_sums<<<warpdeck::blocks_for(n, 64), 64>>>(in.gpu(), sums.gpu(), n);
    for (int i = 0; i < n; i++) sums[i / 32] += in[i];
    test.expect(sums);
    const char* advice = "Let each lane load one element, and combine them with shuffles.";
    test.at_most("global_load_requests", warps, advice);
    test.at_most("shared_store_requests", 0, advice);
    test.at_most("atomic_requests", 0, advice);
  }
}
