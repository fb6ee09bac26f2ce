void launch(float* data, int n);

void check(warpdeck::Test& test) {
  for (int n : {300, 1, 256, 1025}) {
    if (!test.begin("n = %d", n)) continue;
    auto data = test.input<float>("data", n);
    launch(data.gpu(), n);
    for (int i = 0; i < n; i++) data[i] = -data[i];
    test.expect(data);
  }
}
