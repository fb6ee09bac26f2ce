// One or two of each kind, with branches, bytes and threads that walk their own rows.

KERNEL(nine_points, 128, 64, 16, 16) {
  int x = blockIdx.x * 16 + threadIdx.x, y = blockIdx.y * 16 + threadIdx.y, i = y * 2048 + x;
  if (x == 0 || y == 0 || x == 2047 || y == 1023) { c[i] = a[i]; return; }
  float sides = a[i - 1] + a[i + 1] + a[i - 2048] + a[i + 2048];
  c[i] = (4 * sides + a[i - 2049] + a[i - 2047] + a[i + 2047] + a[i + 2049] - 20 * a[i]) / 6 + b[i];
}
KERNEL(upwind, 16384, 1, 256, 1) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < 1 || i > (1 << 22) - 2) return;
  float speed = b[i] - 0.5f;
  if (speed > 0) c[i] = a[i] - 0.2f * speed * (a[i] - a[i - 1]);
  else c[i] = a[i] - 0.2f * speed * (a[i + 1] - a[i]);
}
KERNEL(columns_of_cells, 8, 32, 32, 8) {
  int i = (blockIdx.y * 8 + threadIdx.y + 1) * 258 + blockIdx.x * 32 + threadIdx.x + 1, plane = 258 * 258;
  float below = a[i], here = a[i + plane];
  for (int z = 1; z < 48; ++z) {
    i += plane;
    float above = a[i + plane];
    c[i] = 0.4f * here + 0.1f * (below + above + a[i - 1] + a[i + 1] + a[i - 258] + a[i + 258]);
    below = here, here = above;
  }
}
KERNEL(scan_by_fours, 2048, 1, 256, 1) {
  __shared__ float sums[2][256];
  int t = threadIdx.x, i = 4 * (blockIdx.x * 256 + t), from = 0;
  float p = a[i], q = p + a[i + 1], r = q + a[i + 2], s = r + a[i + 3];
  sums[0][t] = s;
  for (int reach = 1; reach < 256; reach *= 2, from ^= 1) {
    __syncthreads();
    sums[from ^ 1][t] = sums[from][t] + (t >= reach ? sums[from][t - reach] : 0);
  }
  float before = sums[from][t] - s;
  c[i] = before + p, c[i + 1] = before + q, c[i + 2] = before + r, c[i + 3] = before + s;
}
KERNEL(summed_columns, 16, 1, 128, 1) {
  int x = blockIdx.x * blockDim.x + threadIdx.x;
  float sum = 0;
  for (int y = 0; y < 2048; ++y) c[y * 2048 + x] = sum += a[y * 2048 + x];
}
KERNEL(merge_step, 8192, 1, 256, 1) {
  int t = blockIdx.x * blockDim.x + threadIdx.x, low = t / 64 * 128 + t % 64;
  float p = a[low], q = a[low + 64];
  if ((p > q) == ((low & 1024) == 0)) c[low] = 2 * q, c[low + 64] = p;
  else c[low] = 2 * p, c[low + 64] = q;
}
KERNEL(selection_sort, 1024, 1, 96, 1) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float keys[10];
  for (int k = 0; k < 10; ++k) keys[k] = a[i + k * 98304];
  for (int k = 0; k < 9; ++k) {
    int least = k;
    for (int other = k + 1; other < 10; ++other) if (keys[other] < keys[least]) least = other;
    float key = keys[least];
    keys[least] = keys[k], keys[k] = key;
  }
  c[i] = keys[2] + 2 * keys[7];
}
KERNEL(gaussian_rows, 8, 1024, 256, 1) {
  __shared__ float line[256 + 8];
  int t = threadIdx.x, x = blockIdx.x * 256 + t, row = blockIdx.y * 2048;
  line[t + 4] = a[row + x];
  if (t < 4) line[t] = a[row + max(x - 4, 0)], line[t + 260] = a[row + min(x + 256, 2047)];
  __syncthreads();
  float sum = 0;
  for (int k = 0; k < 9; ++k) sum += b[k] * line[t + k];
  c[row + x] = sum;
}
KERNEL(emboss_bytes, 80, 90, 24, 12) {
  GLOBAL const unsigned char* image = (GLOBAL const unsigned char*)a;
  int x = blockIdx.x * 24 + threadIdx.x, y = blockIdx.y * 12 + threadIdx.y, i = (y + 1) * 1922 + x + 1;
  int value = 128 + 2 * (image[i + 1923] - image[i - 1923]) + image[i + 1] - image[i - 1] + image[i + 1922] - image[i - 1922];
  c[y * 1920 + x] = min(max(value, 0), 255);
}
KERNEL(middle_of_five, 8192, 1, 256, 1) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float p = a[i], q = a[i + 1], r = a[i + 2], s = a[i + 3], t = a[i + 4];
  float low = fmaxf(fminf(p, q), fminf(r, s)), high = fminf(fmaxf(p, q), fmaxf(r, s));
  c[i] = fmaxf(fminf(t, low), fminf(high, fmaxf(t, low)));
}
KERNEL(cubic_julia, 32, 32, 24, 24) {
  int x = blockIdx.x * 24 + threadIdx.x, y = blockIdx.y * 24 + threadIdx.y, steps = 0;
  float u = x / 300.f - 1.28f, v = y / 300.f - 1.28f, shift = 0.4f + a[0] * 1e-4f;
  while (steps < 100 && u * u + v * v < 4) {
    float next = u * (u * u - 3 * v * v) + shift;
    v = v * (3 * u * u - v * v), u = next, ++steps;
  }
  c[y * 768 + x] = steps;
}
KERNEL(carpet, 81, 81, 18, 18) {
  int x = blockIdx.x * 18 + threadIdx.x, y = blockIdx.y * 18 + threadIdx.y, i = y * 1458 + x, is_filled = 1;
  for (; x > 0 && y > 0 && is_filled; x /= 3, y /= 3) is_filled = x % 3 != 1 || y % 3 != 1;
  c[i] = is_filled * a[i];
}
KERNEL(scaled_tanh, 16384, 1, 256, 1) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  c[i] = 1.7f * tanhf(3 * a[i] - 1 + b[i & 511]);
}
KERNEL(gated_unit, 4096, 1, 512, 1) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  c[i] = a[2 * i] / (1 + expf(2 - 4 * a[2 * i + 1]));
}
KERNEL(relu_slopes, 16384, 1, 256, 1) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  c[i] = a[i] > 0.5f ? b[i] : 0;
}
KERNEL(tiles_of_two_by_four, 8, 16, 16, 16) {
  __shared__ float left[32][17], right[16][64];
  int x = threadIdx.x, y = threadIdx.y, row = blockIdx.y * 32 + y, column = blockIdx.x * 64 + x;
  float sums[2][4] = {{0}};
  for (int first = 0; first < 512; first += 16) {
    for (int r = 0; r < 2; ++r) left[y + 16 * r][x] = a[(row + 16 * r) * 512 + first + x];
    for (int s = 0; s < 4; ++s) right[y][x + 16 * s] = b[(first + y) * 512 + column + 16 * s];
    __syncthreads();
    for (int k = 0; k < 16; ++k)
      for (int r = 0; r < 2; ++r)
        for (int s = 0; s < 4; ++s) sums[r][s] += left[y + 16 * r][k] * right[k][x + 16 * s];
    __syncthreads();
  }
  for (int r = 0; r < 2; ++r)
    for (int s = 0; s < 4; ++s) c[(row + 16 * r) * 512 + column + 16 * s] = sums[r][s];
}
KERNEL(small_matrices, 1024, 1, 128, 1) {
  int first = 9 * (blockIdx.x * blockDim.x + threadIdx.x);
  float p[9], q[9];
  for (int k = 0; k < 9; ++k) p[k] = a[first + k], q[k] = b[first + k];
  for (int k = 0; k < 9; ++k) c[first + k] = p[k / 3 * 3] * q[k % 3] + p[k / 3 * 3 + 1] * q[3 + k % 3] + p[k / 3 * 3 + 2] * q[6 + k % 3];
}
KERNEL(compensated_sums, 512, 1, 160, 1) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  double sum = 0, lost = 0;
  for (int k = 0; k < 50; ++k) {
    double term = (double)a[i + k * 81920] * b[k] - lost, next = sum + term;
    lost = next - sum - term, sum = next;
  }
  c[i] = sum;
}
KERNEL(tone_curve, 8192, 1, 256, 1) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float place = a[i] * 255;
  int knot = (int)place;
  c[i] = b[knot] + (place - knot) * (b[knot + 1] - b[knot]);
}
KERNEL(warp_variances, 8192, 1, 256, 1) {
  SHUFFLES(256);
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float sum = a[i], squares = sum * sum;
  for (int mask = 16; mask; mask /= 2) { ADD_FROM_LANE(sum, mask); ADD_FROM_LANE(squares, mask); }
  if (i % 32 == 0) c[i / 32] = squares / 32 - sum * sum / 1024;
}
