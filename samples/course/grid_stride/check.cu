__global__ void saxpy(float a, const float* x, float* y, int n);

void check(warpdeck::Test& test) {
  for (int3 size : {int3{150, 2, 32}, int3{5, 2, 64}, int3{384, 3, 64}, int3{1001, 1, 96}}) {
    int n = size.x, blocks = size.y, threads = size.z;
    if (!test.begin("n = %d, <<<%d, %d>>>", n, blocks, threads)) continue;
    float a = test.random(2, 9);
    auto x = test.input<float>("x", n);
    auto y = test.input<float>("y", n);
    saxpy<<<blocks, threads>>>(a, x.gpu(), y.gpu(), n);
    for (int i = 0; i < n; i++) y[i] += a * x[i];
    test.expect(y);
    test.at_most("global_store_sectors", warpdeck::blocks_for(n, 8),
                 "Let neighbouring threads take neighbouring elements, then jump a whole grid.");
  }
}
