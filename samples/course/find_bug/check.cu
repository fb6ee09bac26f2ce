__global__ void spread(const int* temps, int* out, int cities, int days);

void check(warpdeck::Test& test) {
  for (int2 size : {int2{5, 6}, int2{1, 1}, int2{40, 2}, int2{70, 31}}) {
    int cities = size.x, days = size.y;
    if (!test.begin("cities = %d, days = %d", cities, days)) continue;
    auto temps = test.input<int>("temps", cities * days, 10, 29);
    auto out = test.output<int>("out", cities);
    for (int city = 0; city < cities; city++) {
      int* row = &temps[city * days];
      // In every five cities the extremes come first and last, and one is below zero throughout.
      if (city % 5 == 0 || city % 5 == 3) row[0] = test.random(30, 39);
      if (city % 5 == 1) row[0] = 20, row[days - 1] = test.random(1, 9);
      if (city % 5 == 2) row[0] = test.random(1, 9);
      if (city % 5 == 4) row[0] = 29, row[days - 1] = test.random(30, 39), row[days / 2] = 9;
      for (int day = 0; day < days && city % 5 == 3; day++) row[day] -= 45;
    }
    // Of the days from `first` on, with the extremes begun at `low` and `high`.
    auto spread_of = [&](int city, int first, int low, int high) {
      for (int i = city * days + first; i < (city + 1) * days; i++) low = min(low, temps[i]), high = max(high, temps[i]);
      return high - low;
    };
    for (int city = 0; city < cities; city++) out[city] = spread_of(city, 0, 1000, -1000);
    test.mistake(out, "A city may be below zero on every day.", [&](int city) { return spread_of(city, 0, 1000, 0); });
    test.mistake(out, "A city may be above zero on every day.", [&](int city) { return spread_of(city, 0, 0, -1000); });
    test.mistake(out, "The first day is left out.", [&](int city) { return spread_of(city, 1, 1000, -1000); });
    test.mistake(out, "The order of the two tests is not the cause: one day may pass both.", [&](int city) {
      int low = 1000, high = -1000;
      for (int i = city * days; i < (city + 1) * days; i++) temps[i] < low ? low = temps[i] : high = max(high, temps[i]);
      return high - low;
    });
    temps.upload();
    temps.rows_of(days);
    spread<<<warpdeck::blocks_for(cities, 32), 32>>>(temps.gpu(), out.gpu(), cities, days);
    test.expect(out);
  }
}
