__global__ void row_sums(const float* in, float* sums, int rows);

void check(warpdeck::Test& test) {
  for (int rows : {32, 1, 45, 97}) {
    if (!test.begin("rows = %d", rows)) continue;
    auto in = test.input<float>("in", rows * 32);
    auto sums = test.output<float>("sums", rows);
    in.rows_of(32);
    row_sums<<<warpdeck::blocks_for(rows, 32), 32>>>(in.gpu(), sums.gpu(), rows);
    for (int i = 0; i < rows * 32; i++) sums[i / 32] += in[i];
    test.expect(sums);
    test.at_most("bank_conflicts", 0, "Lay the tile out so that a column covers all 32 banks.");
    test.at_least("shared_load_requests", 1, "Keep the tile in shared memory.");
    test.at_most("global_load_sectors", rows * 4, "Keep copying whole rows into the tile.");
  }
}
