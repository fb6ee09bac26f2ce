// More of the common kinds, with other shapes of block.

KERNEL(wave_step, 64, 128, 32, 8) {
  int x = blockIdx.x * 32 + threadIdx.x, y = blockIdx.y * 8 + threadIdx.y, i = y * 2048 + x;
  if (x < 2 || y < 2 || x > 2045 || y > 1021) return;
  float near = a[i - 1] + a[i + 1] + a[i - 2048] + a[i + 2048], far = a[i - 2] + a[i + 2] + a[i - 4096] + a[i + 4096];
  c[i] = 2 * a[i] - 0.5f * b[i] + 0.1f * (16 * near - far - 60 * a[i]) / 12;
}

KERNEL(grey_scott, 64, 64, 16, 16) {
  int x = blockIdx.x * 16 + threadIdx.x, y = blockIdx.y * 16 + threadIdx.y, i = y * 1024 + x;
  int left = y * 1024 + (x + 1023) % 1024, right = y * 1024 + (x + 1) % 1024, up = (y + 1023) % 1024 * 1024 + x, down = (y + 1) % 1024 * 1024 + x;
  float u = a[i], v = b[i], reaction = u * v * v;
  c[i] = u + 0.16f * (a[left] + a[right] + a[up] + a[down] - 4 * u) - reaction + 0.035f * (1 - u);
  c[i + (1 << 20)] = v + 0.08f * (b[left] + b[right] + b[up] + b[down] - 4 * v) + reaction - 0.1f * v;
}

KERNEL(running_maximum, 4096, 1, 256, 1) {
  __shared__ float rows[2][256];
  int t = threadIdx.x, i = blockIdx.x * 256 + t, side = 0;
  rows[0][t] = a[i];
  __syncthreads();
  for (int step = 1; step < 256; step *= 2, side ^= 1) {
    rows[side ^ 1][t] = t >= step ? fmaxf(rows[side][t], rows[side][t - step]) : rows[side][t];
    __syncthreads();
  }
  c[i] = rows[side][t];
}

KERNEL(sorting_network, 2048, 1, 128, 1) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float keys[8];
  for (int k = 0; k < 8; ++k) keys[k] = a[i + k * (1 << 18)];
#pragma unroll
  for (int pass = 0; pass < 8; ++pass)
#pragma unroll
    for (int k = pass % 2; k < 7; k += 2) {
      float low = fminf(keys[k], keys[k + 1]);
      keys[k + 1] = fmaxf(keys[k], keys[k + 1]), keys[k] = low;
    }
  for (int k = 0; k < 8; ++k) c[i + k * (1 << 18)] = keys[k] * k;
}

KERNEL(counting_sort, 2048, 1, 192, 1) {
  __shared__ int counts[16], starts[16];
  int t = threadIdx.x, key = (int)(a[blockIdx.x * 192 + t] * 16);
  if (t < 16) counts[t] = 0;
  __syncthreads();
  int rank = atomicAdd(&counts[key], 1);
  __syncthreads();
  if (t == 0) for (int k = 0, sum = 0; k < 16; sum += counts[k++]) starts[k] = sum;
  __syncthreads();
  c[blockIdx.x * 192 + starts[key] + rank] = key;
}

KERNEL(unsharp_mask, 60, 135, 32, 8) {
  int x = blockIdx.x * 32 + threadIdx.x, y = blockIdx.y * 8 + threadIdx.y;
  float sum = 0;
  for (int dy = -1; dy <= 1; ++dy)
    for (int dx = -1; dx <= 1; ++dx) sum += a[min(max(y + dy, 0), 1079) * 1920 + min(max(x + dx, 0), 1919)];
  c[y * 1920 + x] = fminf(fmaxf(2 * a[y * 1920 + x] - sum / 9, 0.f), 1.f);
}

KERNEL(fir_filter, 4000, 1, 200, 1) {
  __shared__ float window[232], taps[32];
  int t = threadIdx.x, i = blockIdx.x * 200 + t;
  window[t] = a[i];
  if (t < 32) window[200 + t] = a[i + 200], taps[t] = b[t];
  __syncthreads();
  float sum = 0;
  for (int k = 0; k < 32; ++k) sum += taps[k] * window[t + k];
  c[i] = sum;
}

KERNEL(tricorn, 40, 40, 16, 16) {
  int column = blockIdx.x * 16 + threadIdx.x, row = blockIdx.y * 16 + threadIdx.y, turns = 0;
  float p = column / 160.f - 2 + a[0] * 1e-6f, q = row / 160.f - 2, x = 0, y = 0;
  for (; turns < 200 && x * x + y * y < 4; ++turns) {
    float next = x * x - y * y + p;
    y = q - 2 * x * y, x = next;
  }
  c[row * 640 + column] = turns;
}

KERNEL(logistic_map, 512, 1, 128, 1) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  double rate = 2.5 + 0.9 * a[i], x = 0.3, sum = 0;
  for (int turn = 0; turn < 300; ++turn) x = rate * x * (1 - x), sum += x;
  c[i] = sum;
}

KERNEL(elu, 16384, 1, 256, 1) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float x = 4 * a[i] - 1;
  c[i] = x > 0 ? x : expf(x) - 1;
}

KERNEL(hard_swish, 8192, 1, 512, 1) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float x = 8 * a[i] - 3;
  c[i] = x * fminf(fmaxf(x + 3, 0.f), 6.f) / 6;
}

KERNEL(cross_entropy, 4096, 1, 64, 1) {
  SHUFFLES(64);
  int row = blockIdx.x * 2 + threadIdx.x / 32, lane = threadIdx.x % 32;
  float sum = 0;
  for (int k = lane; k < 256; k += 32) sum += expf(a[row * 256 + k]);
  for (int mask = 16; mask > 0; mask /= 2) ADD_FROM_LANE(sum, mask);
  if (lane == 0) c[row] = logf(sum) - a[row * 256 + (int)(b[row] * 255)];
}

KERNEL(outer_products, 8, 8, 16, 16) {
  int x = blockIdx.x * 48 + threadIdx.x, y = blockIdx.y * 48 + threadIdx.y;
  float sums[3][3] = {{0}};
  for (int k = 0; k < 256; ++k)
    for (int m = 0; m < 3; ++m)
      for (int n = 0; n < 3; ++n) sums[m][n] += a[k * 384 + y + 16 * m] * b[k * 384 + x + 16 * n];
  for (int m = 0; m < 3; ++m)
    for (int n = 0; n < 3; ++n) c[(y + 16 * m) * 384 + x + 16 * n] = sums[m][n];
}

KERNEL(half_averages, 8192, 1, 128, 1) {
  __shared__ unsigned short kept[128];
  int t = threadIdx.x, i = blockIdx.x * 128 + t;
  STORE_HALF(a[i], t, kept);
  __syncthreads();
  c[i] = (LOAD_HALF(t, kept) + LOAD_HALF(127 - t, kept) + LOAD_HALF(t ^ 1, kept)) / 3;
}

KERNEL(horner, 8192, 1, 256, 1) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float x = a[i], sum = 0;
  for (int power = 16; power > 0; --power) sum = sum * x + 1.f / power;
  c[i] = sum;
}

KERNEL(morton_codes, 8192, 1, 256, 1) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  unsigned code = 0;
  for (int axis = 0; axis < 2; ++axis) {
    unsigned v = (unsigned)((axis ? b[i] : a[i]) * 1024);
    v = (v | v << 8) & 0x00ff00ff, v = (v | v << 4) & 0x0f0f0f0f, v = (v | v << 2) & 0x33333333, v = (v | v << 1) & 0x55555555;
    code |= v << axis;
  }
  c[i] = code;
}

KERNEL(digit_sums, 4096, 1, 100, 1) {
  int i = blockIdx.x * blockDim.x + threadIdx.x, sum = 0;
  for (int n = i * (int)(a[i] * 1024); n > 0; n /= 10) sum += n % 10;
  c[i] = sum;
}

KERNEL(neighbour_forces, 1024, 1, 128, 1) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float force = 0;
  for (int k = 0; k < 12; ++k) {
    float apart = a[i + 1 + (int)(b[k * 131072 + i] * 500)] - a[i];
    force += fabsf(apart) * rsqrtf(apart * apart + 0.01f);
  }
  c[i] = force;
}

KERNEL(downsample, 32, 64, 32, 8) {
  int x = blockIdx.x * 32 + threadIdx.x, y = blockIdx.y * 8 + threadIdx.y;
  float sum = 0;
  for (int k = 0; k < 9; ++k) sum += a[(3 * y + k / 3) * 3072 + 3 * x + k % 3];
  c[y * 1024 + x] = sum / 9;
}

KERNEL(triad, 512, 1, 256, 1) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < 6000000; i += gridDim.x * blockDim.x) c[i] = a[i] + 3 * b[i];
}
