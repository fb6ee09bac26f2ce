// Two or three of each common kind, with a histogram in global memory.

KERNEL(anisotropic_step, 43, 86, 24, 12) {
  int x = blockIdx.x * 24 + threadIdx.x, y = blockIdx.y * 12 + threadIdx.y, i = y * 1024 + x;
  if (x < 1 || y < 1 || x > 1022 || y > 1022) return;
  float here = a[i], flow = 0;
  for (int side = 0; side < 4; ++side) {
    float slope = a[i + (side < 2 ? 2 * side - 1 : (2 * side - 5) * 1024)] - here;
    flow += slope / (1 + 25 * slope * slope);
  }
  c[i] = here + 0.2f * flow;
}

KERNEL(curl_of_a_field, 4, 4096, 32, 4) {
  int x = blockIdx.x * 32 + threadIdx.x, row = blockIdx.y * 4 + threadIdx.y, i = row * 128 + x;
  if (x < 127 && row % 128 < 127) c[i] = 1 + (a[i + 128] - a[i]) - (b[i + 1] - b[i]) + 0.5f * (a[i + 16384] - b[i + 16384]);
}

KERNEL(biharmonic_doubles, 32, 128, 32, 8) {
  int i = (blockIdx.y * 8 + threadIdx.y + 2) * 1028 + blockIdx.x * 32 + threadIdx.x + 2;
  double near = (double)a[i - 1] + a[i + 1] + a[i - 1028] + a[i + 1028], corners = (double)a[i - 1029] + a[i - 1027] + a[i + 1027] + a[i + 1029];
  c[i] = 21.0 * a[i] - 8 * near + 2 * corners + a[i - 2] + a[i + 2] + a[i - 2056] + a[i + 2056];
}

KERNEL(scan_of_rows_of_48, 4096, 1, 48, 4) {
  __shared__ float sums[4][48];
  int x = threadIdx.x, y = threadIdx.y, i = (blockIdx.x * 4 + y) * 48 + x;
  sums[y][x] = a[i];
  for (int reach = 1; reach < 48; reach *= 2) {
    __syncthreads();
    float before = x >= reach ? sums[y][x - reach] : 0;
    __syncthreads();
    sums[y][x] += before;
  }
  c[i] = sums[y][x];
}

KERNEL(scan_in_three_phases, 1024, 1, 128, 1) {
  __shared__ int values[1024], totals[128];
  int t = threadIdx.x, first = blockIdx.x * 1024, sum = 0;
  for (int k = t; k < 1024; k += 128) values[k] = a[first + k] * 4;
  __syncthreads();
  for (int k = 0; k < 8; ++k) values[t * 8 + k] = sum += values[t * 8 + k];
  totals[t] = sum;
  for (int reach = 1; reach < 128; reach *= 2) {
    __syncthreads();
    int before = t >= reach ? totals[t - reach] : 0;
    __syncthreads();
    totals[t] += before;
  }
  __syncthreads();
  for (int k = t; k < 1024; k += 128) c[first + k] = values[k] + (k >= 8 ? totals[k / 8 - 1] : 0);
}

KERNEL(bitonic_by_pairs, 1024, 1, 256, 1) {
  __shared__ int keys[512];
  int t = threadIdx.x, first = blockIdx.x * 512;
  keys[t] = a[first + t] * 1024, keys[t + 256] = b[first + t] * 1024;
  for (int size = 2; size <= 512; size *= 2)
    for (int reach = size / 2; reach > 0; reach /= 2) {
      __syncthreads();
      int low = 2 * t - (t & (reach - 1)), x = keys[low], y = keys[low + reach];
      bool rises = (low & size) == 0;
      keys[low] = rises ? min(x, y) : max(x, y), keys[low + reach] = rises ? max(x, y) : min(x, y);
    }
  __syncthreads();
  c[first + t] = keys[t] % 7, c[first + t + 256] = keys[t + 256];
}

KERNEL(trimmed_mean, 1024, 1, 100, 1) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float keys[9];
  for (int k = 0; k < 9; ++k) {
    float key = a[i + k * k * 5];
    int place = k;
    while (place > 0 && keys[place - 1] > key) keys[place] = keys[place - 1], --place;
    keys[place] = key;
  }
  c[i] = (keys[2] + keys[3] + keys[4] + keys[5] + keys[6]) / 5;
}

KERNEL(buckets_of_a_block, 2048, 1, 256, 1) {
  __shared__ int counts[16], starts[16];
  __shared__ float sorted[256];
  int t = threadIdx.x, i = blockIdx.x * 256 + t, bucket = a[i] * 16;
  if (t < 16) counts[t] = 0;
  __syncthreads();
  int rank = atomicAdd(&counts[bucket], 1);
  __syncthreads();
  if (t < 16) {
    int start = 0;
    for (int k = 0; k < t; ++k) start += counts[k];
    starts[t] = start;
  }
  __syncthreads();
  sorted[starts[bucket] + rank] = bucket;
  __syncthreads();
  c[i] = sorted[t] * t;
}

KERNEL(motion_blur, 64, 48, 16, 16) {
  int x = blockIdx.x * 16 + threadIdx.x, y = blockIdx.y * 16 + threadIdx.y;
  float sum = 0;
  for (int k = -5; k <= 5; ++k) sum += a[min(max(y + k / 2, 0), 767) * 1024 + min(max(x + k, 0), 1023)];
  c[y * 1024 + x] = sum / 11;
}

KERNEL(laplacian_of_shorts, 60, 90, 32, 12) {
  GLOBAL const short* image = (GLOBAL const short*)a;
  int x = blockIdx.x * 32 + threadIdx.x, y = blockIdx.y * 12 + threadIdx.y, i = (y + 1) * 1922 + x + 1;
  int value = 4 * image[i] - image[i - 1] - image[i + 1] - image[i - 1922] - image[i + 1922];
  c[y * 1920 + x] = (value < 0 ? -value : value) >> 4;
}

KERNEL(most_common_neighbour, 32, 32, 16, 16) {
  int x = blockIdx.x * 16 + threadIdx.x, y = blockIdx.y * 16 + threadIdx.y, votes[8] = {0}, best = 0;
  for (int k = 0; k < 25; ++k) ++votes[(int)(a[(y + k / 5) * 516 + x + k % 5] * 8)];
  for (int k = 1; k < 8; ++k)
    if (votes[k] > votes[best]) best = k;
  c[y * 512 + x] = best;
}

KERNEL(quartic_multibrot, 32, 32, 18, 14) {
  int x = blockIdx.x * 18 + threadIdx.x, y = blockIdx.y * 14 + threadIdx.y, turns = 0;
  float p = x / 200.f - 1.5f, q = y / 160.f - 1.4f, u = 0, v = 0;
  while (turns < 150 && u * u + v * v < 4) {
    float s = u * u - v * v, t = 2 * u * v;
    u = s * s - t * t + p, v = 2 * s * t + q, ++turns;
  }
  c[y * 576 + x] = turns;
}

KERNEL(menger_slices, 81, 81, 9, 9) {
  int x = blockIdx.x * 9 + threadIdx.x, y = blockIdx.y * 9 + threadIdx.y, solid = 0;
  for (int z = 0; z < 4; ++z) {
    int p = x, q = y, r = z * 100;
    while ((p | q | r) != 0 && (p % 3 == 1) + (q % 3 == 1) + (r % 3 == 1) < 2) p /= 3, q /= 3, r /= 3;
    solid += (p | q | r) == 0;
  }
  c[y * 729 + x] = solid;
}

KERNEL(celu_in_halves, 8192, 1, 160, 1) {
  __shared__ unsigned short kept[160];
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float x = 4 * a[i] - 1;
  STORE_HALF(x > 0 ? x : 1.5f * (expf(x / 1.5f) - 1), threadIdx.x, kept);
  c[i] = LOAD_HALF(threadIdx.x, kept);
}

KERNEL(hard_shrink, 16000, 1, 250, 1) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float x = 3 * a[i] - 1;
  c[i] = fabsf(x) > 0.5f ? x : 0;
}

KERNEL(gelu_slopes, 2048, 1, 512, 1) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float x = 4 * a[i] - 2, t = tanhf(0.7978846f * (x + 0.044715f * x * x * x));
  c[i] = b[i] * (0.5f * (1 + t) + 0.3989423f * x * (1 - t * t) * (1 + 0.134145f * x * x));
}

KERNEL(tiles_of_four_untiled, 8, 8, 16, 16) {
  int x = (blockIdx.x * 16 + threadIdx.x) * 4, y = (blockIdx.y * 16 + threadIdx.y) * 4;
  float sums[4][4] = {{0}};
  for (int k = 0; k < 256; ++k)
    for (int i = 0; i < 4; ++i)
      for (int j = 0; j < 4; ++j) sums[i][j] += a[(y + i) * 256 + k] * b[k * 512 + x + j];
  for (int i = 0; i < 4; ++i)
    for (int j = 0; j < 4; ++j) c[(y + i) * 512 + x + j] = sums[i][j];
}

KERNEL(correlation_by_sixes, 1024, 1, 96, 1) {
  int first = (blockIdx.x * 96 + threadIdx.x) * 6;
  float sums[6] = {0};
  for (int tap = 0; tap < 16; ++tap)
    for (int k = 0; k < 6; ++k) sums[k] += b[tap] * a[first + k + tap];
  for (int k = 0; k < 6; ++k) c[first + k] = sums[k];
}

KERNEL(norms_by_warps, 4096, 1, 128, 1) {
  SHUFFLES(128);
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float sum = 0;
  for (int k = 0; k < 4; ++k) sum += a[i / 32 * 128 + k * 32 + i % 32] * a[i / 32 * 128 + k * 32 + i % 32];
  for (int mask = 16; mask > 0; mask /= 2) ADD_FROM_LANE(sum, mask);
  if (i % 32 == 0) c[i / 32] = sqrtf(sum);
}

KERNEL(sums_by_label, 8192, 1, 128, 1) {
  int i = blockIdx.x * blockDim.x + threadIdx.x, label = (int)(a[i] * 1000) + (int)(b[i] * 4) * 1000;
  atomicAdd((GLOBAL int*)c + label, 1 + i % 3);
}
