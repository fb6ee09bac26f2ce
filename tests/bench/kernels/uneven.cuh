// Neighbouring threads have very different amounts of work. A hash decides how much, so no order helps.

#define INDEX (blockIdx.x * blockDim.x + threadIdx.x)
#define STIR(state) (state = (state ^ state >> 15) * 2654435761u + 12345u)
#define UNIT(state) ((STIR(state) >> 8) * (1.f / (1 << 24)))

KERNEL(rejection_sampling, 2048, 1, 256, 1) {
  unsigned state = INDEX * 747796405u;
  float x, y;
  do x = UNIT(state), y = UNIT(state);
  while (y > x * x * x * x * x * x * x);
  c[INDEX] = x;
}

KERNEL(absorbed_photons, 1024, 1, 256, 1) {
  unsigned state = INDEX * 747796405u;
  float depth = 0, weight = a[INDEX];
  while (UNIT(state) > 0.1f) depth += weight * (UNIT(state) - 0.3f), weight *= 0.9f;
  c[INDEX] = depth;
}

KERNEL(trial_division, 256, 1, 128, 1) {
  unsigned number = 1000003 + 2 * INDEX, by = 3;
  while (by * by <= number && number % by != 0) by += 2;
  c[INDEX] = by * by > number;
}

KERNEL(rare_refinement, 4096, 1, 256, 1) {
  unsigned state = INDEX * 747796405u;
  float value = a[INDEX];
  if (UNIT(state) < 0.04f)
    for (int step = 0; step < 60; ++step) value = 0.5f * (value + (2 + step * 0.01f) / (value + 1));
  c[INDEX] = value;
}

KERNEL(skewed_rows, 1024, 1, 128, 1) {
  unsigned state = INDEX * 747796405u;
  int start = INDEX * 32, count = (int)(1 / (UNIT(state) + 0.004f));
  float sum = 0;
  for (int at = start; at < start + count; ++at) sum += a[at] * b[(int)(a[at] * 50000)];
  c[INDEX] = sum;
}

KERNEL(hash_probes, 4096, 1, 256, 1) {
  unsigned state = INDEX * 747796405u, slot = STIR(state) >> 16, probes = 1;
  while (a[slot] > 0.25f) slot = (slot + probes * probes * 7) & 65535, ++probes;
  c[INDEX] = probes;
}

KERNEL(list_lengths, 1024, 1, 256, 1) {
  unsigned state = INDEX * 747796405u, node = STIR(state) >> 18;
  float total = 0;
  for (int hops = 0; hops < 200 && b[node] > 0.08f; ++hops) total += a[node], node = (node * 31 + hops + (int)(a[node] * 1024)) & 16383;
  c[INDEX] = total;
}

KERNEL(random_frontier, 4096, 1, 256, 1) {
  unsigned state = INDEX * 747796405u;
  if (UNIT(state) > 0.1f) return;
  for (int edge = INDEX * 4, end = edge + (STIR(state) >> 28); edge < end; ++edge) c[(INDEX + (int)(b[edge] * 4096)) & (1 << 20) - 1] = 1;
}

KERNEL(ray_marching, 32, 32, 16, 16) {
  int x = blockIdx.x * 16 + threadIdx.x, y = blockIdx.y * 16 + threadIdx.y, steps = 0;
  float u = (x - 255.7f) / 401.3f, v = (y - 256.2f) / 398.9f, far = 0, gap = 1;
  for (; steps < 96 && gap > 0.01f && far < 30; ++steps) {
    float p = u * far - floorf(u * far) - 0.5f, q = v * far - floorf(v * far) - 0.5f, r = far - floorf(far) - 0.5f;
    gap = sqrtf(p * p + q * q + r * r) - 0.2f, far += gap;
  }
  c[y * 512 + x] = steps;
}

KERNEL(series_until_small, 1024, 1, 256, 1) {
  unsigned state = INDEX * 747796405u;
  double ratio = 0.99 * UNIT(state), term = 1, sum = 0;
  while (term > 1e-4) sum += term, term *= ratio;
  c[INDEX] = sum;
}
