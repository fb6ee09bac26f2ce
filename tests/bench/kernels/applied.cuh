// Pieces of applications: physics, images, sorting and neural networks.

KERNEL(laplace_3d, 8, 1024, 16, 16) {
  int x = blockIdx.x * 16 + threadIdx.x, y = blockIdx.y % 8 * 16 + threadIdx.y, z = blockIdx.y / 8, i = (z * 128 + y) * 128 + x;
  if (x > 0 && x < 127 && y > 0 && y < 127 && z > 0 && z < 127)
    c[i] = (a[i - 1] + a[i + 1] + a[i - 128] + a[i + 128] + a[i - 16384] + a[i + 16384]) / 6;
}

KERNEL(wide_stencil, 8192, 1, 256, 1) {
  __shared__ float line[272];
  int t = threadIdx.x, i = blockIdx.x * 256 + t;
  line[t] = a[i];
  if (t < 16) line[256 + t] = a[i + 256];
  __syncthreads();
  float sum = 0;
  for (int k = 0; k <= 16; ++k) sum += line[t + k] * b[k];
  c[i] = sum;
}

KERNEL(segmented_scan, 4096, 1, 512, 1) {
  __shared__ float sums[512];
  __shared__ int heads[512];
  int t = threadIdx.x, i = blockIdx.x * 512 + t;
  sums[t] = a[i], heads[t] = b[i] > 0.9f;
  for (int reach = 1; reach < 512; reach *= 2) {
    __syncthreads();
    float sum = sums[t];
    int head = heads[t];
    if (t >= reach && !head) sum += sums[t - reach], head = heads[t - reach];
    __syncthreads();
    sums[t] = sum, heads[t] = head;
  }
  c[i] = sums[t];
}

KERNEL(merge_ranks, 4096, 1, 128, 1) {
  __shared__ float other[128];
  int t = threadIdx.x, i = blockIdx.x * 128 + t, low = 0, high = 128;
  other[t] = (t + b[i]) / 128;
  __syncthreads();
  while (low < high) {
    int middle = (low + high) / 2;
    if (other[middle] < a[i]) low = middle + 1;
    else high = middle;
  }
  c[i] = low;
}

KERNEL(radix_split, 2048, 1, 256, 1) {
  __shared__ int ones[256];
  int t = threadIdx.x, i = blockIdx.x * 256 + t, key = (int)(a[i] * 1024), bit = key >> 3 & 1;
  ones[t] = bit;
  for (int reach = 1; reach < 256; reach *= 2) {
    __syncthreads();
    int before = t >= reach ? ones[t - reach] : 0;
    __syncthreads();
    ones[t] += before;
  }
  __syncthreads();
  c[blockIdx.x * 256 + (bit ? 256 - ones[255] + ones[t] - 1 : t - ones[t])] = key;
}

KERNEL(bilateral, 32, 32, 16, 16) {
  int x = blockIdx.x * 16 + threadIdx.x + 2, y = blockIdx.y * 16 + threadIdx.y + 2;
  float centre = a[y * 516 + x], sum = 0, weights = 0;
  for (int dy = -2; dy <= 2; ++dy)
    for (int dx = -2; dx <= 2; ++dx) {
      float value = a[(y + dy) * 516 + x + dx], weight = expf(-(dx * dx + dy * dy) / 8.f - (value - centre) * (value - centre));
      sum += weight * value, weights += weight;
    }
  c[y * 516 + x] = sum / weights;
}

KERNEL(erosion, 64, 128, 32, 8) {
  GLOBAL const unsigned char* image = (GLOBAL const unsigned char*)a;
  int x = blockIdx.x * 32 + threadIdx.x, y = blockIdx.y * 8 + threadIdx.y, least = 255;
  for (int dy = 0; dy < 3; ++dy)
    for (int dx = 0; dx < 3; ++dx) least = min(least, (int)image[(y + dy) * 2050 + x + dx] | 1);
  c[y * 2048 + x] = least;
}

KERNEL(burning_ship, 32, 32, 16, 16) {
  int x = blockIdx.x * 16 + threadIdx.x, y = blockIdx.y * 16 + threadIdx.y, turns = 0;
  float re = 0, im = 0, across = x / 160.f - 2 + a[0] / 1000, down = y / 200.f - 1.8f;
  for (; turns < 200 && re * re + im * im < 4; ++turns) {
    float next = re * re - im * im + across;
    im = 2 * fabsf(re * im) + down, re = next;
  }
  c[y * 512 + x] = turns;
}

KERNEL(newton_fractal, 40, 40, 12, 12) {
  int x = blockIdx.x * 12 + threadIdx.x, y = blockIdx.y * 12 + threadIdx.y, turns = 0;
  double re = x / 120.0 - 2.003 + a[0] / 1000, im = y / 120.0 - 2.003;
  for (double moved = 1; turns < 40 && moved > 1e-9; ++turns) {
    double size = re * re + im * im, under = 3 * size * size;
    double next_re = 2 * re / 3 + (re * re - im * im) / under, next_im = 2 * im / 3 - 2 * re * im / under;
    moved = fabs(next_re - re) + fabs(next_im - im), re = next_re, im = next_im;
  }
  c[y * 480 + x] = turns;
}

KERNEL(swish, 16384, 1, 256, 1) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float x = 8 * a[i] - 3;
  c[i] = x / (1 + expf(-x));
}

KERNEL(mish, 4096, 1, 320, 1) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float x = 4 * a[i] - 1;
  c[i] = x * tanhf(logf(1 + expf(x)));
}

KERNEL(adam_step, 8192, 1, 256, 1) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float slope = a[i] - 0.4f, mean = 0.9f * b[i] + 0.1f * slope, square = 0.99f * b[i + (1 << 21)] + 0.01f * slope * slope;
  c[i] = mean, c[i + (1 << 21)] = square, c[i + (1 << 22)] = mean / (sqrtf(square) + 1e-3f);
}

KERNEL(column_tiles, 8, 8, 512, 1) {
  __shared__ float left[64][8];
  __shared__ float right[8][64];
  int t = threadIdx.x, row = t / 64 * 8, column = t % 64;
  float sums[8] = {0};
  for (int base = 0; base < 512; base += 8) {
    left[t / 8][t % 8] = a[(blockIdx.y * 64 + t / 8) * 512 + base + t % 8];
    right[t / 64][column] = b[(base + t / 64) * 512 + blockIdx.x * 64 + column];
    __syncthreads();
    for (int k = 0; k < 8; ++k)
      for (int r = 0; r < 8; ++r) sums[r] += left[row + r][k] * right[k][column];
    __syncthreads();
  }
  for (int r = 0; r < 8; ++r) c[(blockIdx.y * 64 + row + r) * 512 + blockIdx.x * 64 + column] = sums[r];
}

KERNEL(rms_norm, 8192, 1, 32, 1) {
  SHUFFLES(32);
  int first = blockIdx.x * 384;
  float sum = 0;
  for (int i = threadIdx.x; i < 384; i += 32) sum += a[first + i] * a[first + i];
  for (int mask = 16; mask; mask /= 2) ADD_FROM_LANE(sum, mask);
  for (int i = threadIdx.x; i < 384; i += 32) c[first + i] = a[first + i] * rsqrtf(sum / 384) * b[i];
}

KERNEL(half_blend, 8192, 1, 192, 1) {
  __shared__ unsigned short halves[192];
  int t = threadIdx.x, i = blockIdx.x * 192 + t;
  STORE_HALF(a[i], t, halves);
  __syncthreads();
  c[i] = LOAD_HALF(t, halves) * 0.75f + LOAD_HALF((t + 1) % 192, halves) * 0.25f;
}

KERNEL(pair_distances, 64, 1, 128, 1) {
  __shared__ int bins[64];
  int t = threadIdx.x, i = blockIdx.x * 128 + t;
  if (t < 64) bins[t] = 0;
  __syncthreads();
  for (int j = 0; j < 256; ++j) atomicAdd(bins + (int)(fabsf(a[i] - b[j]) * 64), 1);
  __syncthreads();
  if (t < 64) c[blockIdx.x * 64 + t] = bins[t] * t;
}

KERNEL(three_nearest, 256, 1, 96, 1) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float best[3] = {9, 9, 9};
  for (int j = 0; j < 256; ++j) {
    float distance = fabsf(a[i] - b[j]) + fabsf(a[i + 1] - b[j + 256]);
    for (int k = 0; k < 3; ++k)
      if (distance < best[k]) {
        float held = best[k];
        best[k] = distance, distance = held;
      }
  }
  c[i] = best[2];
}

KERNEL(embedding, 16384, 1, 128, 1) {
  c[blockIdx.x * 128 + threadIdx.x] = b[(int)(a[blockIdx.x] * 30000) * 128 + threadIdx.x] * 2;
}

KERNEL(check_sums, 1024, 1, 256, 1) {
  unsigned i = blockIdx.x * blockDim.x + threadIdx.x, sum = ~(unsigned)(a[i] * 1024 + i);
  for (int bit = 0; bit < 32; ++bit) sum = sum >> 1 ^ (sum & 1 ? 0xedb88320u : 0);
  c[i] = sum >> 20;
}

KERNEL(trapezoids, 512, 1, 200, 1) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  double sum = 0;
  for (int k = 0; k < 64; ++k) {
    double x = (i * 64.0 + k + a[0]) / 6553600;
    sum += 4 / (1 + x * x);
  }
  c[i] = sum;
}
