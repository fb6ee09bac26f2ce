// Stencils, scans, sorts, filters, fractals, activations and tiles, as textbooks have them.

KERNEL(star_stencil, 32, 128, 32, 8) {
  int x = blockIdx.x * 32 + threadIdx.x, y = blockIdx.y * 8 + threadIdx.y, i = y * 1024 + x;
  if (x < 3 || y < 3 || x > 1020 || y > 1020) return;
  float sum = -2.7f * a[i];
  for (int k = 1; k <= 3; ++k) sum += b[k] * (a[i - k] + a[i + k] + a[i - 1024 * k] + a[i + 1024 * k]);
  c[i] = sum;
}

KERNEL(planes_in_turn, 4, 16, 32, 8) {
  int i = (blockIdx.y * 8 + threadIdx.y + 1) * 130 + blockIdx.x * 32 + threadIdx.x + 1, plane = 130 * 130;
  float below = a[i], here = a[i + plane];
  for (int z = 1; z <= 128; ++z) {
    i += plane;
    float above = a[i + plane];
    c[i] = 0.4f * here + 0.1f * (below + above + a[i - 1] + a[i + 1] + a[i - 130] + a[i + 130]);
    below = here, here = above;
  }
}

KERNEL(two_buffer_scan, 4096, 1, 192, 1) {
  __shared__ int sums[2][192];
  int t = threadIdx.x, from = 0;
  sums[0][t] = a[blockIdx.x * 192 + t] * 10;
  for (int reach = 1; reach < 192; reach *= 2, from = 1 - from) {
    __syncthreads();
    sums[1 - from][t] = t < reach ? sums[from][t] : sums[from][t] + sums[from][t - reach];
  }
  c[blockIdx.x * 192 + t] = sums[from][t];
}

KERNEL(decaying_scan, 32, 1, 128, 1) {
  int column = blockIdx.x * blockDim.x + threadIdx.x;
  double state = 0;
  for (int step = 0; step < 512; ++step) c[step * 4096 + column] = state = state * a[step * 4096 + column] + b[step];
}

KERNEL(pairs_bitonic, 1024, 1, 128, 1) {
  __shared__ float keys[256];
  unsigned t = threadIdx.x, first = blockIdx.x * 256;
  keys[t] = a[first + t], keys[128 + t] = a[first + 128 + t];
  for (unsigned size = 2; size <= 256; size *= 2)
    for (unsigned reach = size / 2; reach; reach /= 2) {
      __syncthreads();
      unsigned at = 2 * t - (t & (reach - 1));
      float low = keys[at], high = keys[at + reach];
      if ((low > high) == ((at & size) == 0)) keys[at] = high, keys[at + reach] = low;
    }
  __syncthreads();
  c[first + t] = keys[t] * t, c[first + 128 + t] = keys[128 + t];
}

KERNEL(top_four, 512, 1, 96, 1) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float best[4] = {0, 0, 0, 0};
  for (int k = 0; k < 64; ++k) {
    float value = a[k * 49152 + i];
    for (int place = 0; place < 4; ++place)
      if (value > best[place]) { float held = best[place]; best[place] = value, value = held; }
  }
  c[i] = best[0] + 2 * best[3];
}

KERNEL(shell_sort, 256, 1, 128, 1) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float keys[20];
  for (int k = 0; k < 20; ++k) keys[k] = b[k * 32768 + i];
  for (int gap = 4; gap; gap /= 4)
    for (int k = gap; k < 20; ++k) {
      float key = keys[k];
      int place = k;
      for (; place >= gap && keys[place - gap] > key; place -= gap) keys[place] = keys[place - gap];
      keys[place] = key;
    }
  c[i] = keys[5] + 2 * keys[15];
}

KERNEL(box_of_bytes, 64, 64, 20, 12) {
  GLOBAL const unsigned char* image = (GLOBAL const unsigned char*)a;
  int x = blockIdx.x * 20 + threadIdx.x, y = blockIdx.y * 12 + threadIdx.y, sum = 0;
  for (int j = 0; j < 5; ++j)
    for (int i = 0; i < 5; ++i) sum += image[(y + j) * 1284 + x + i];
  c[y * 1280 + x] = sum / 25;
}

KERNEL(edge_angles, 64, 64, 16, 16) {
  int x = blockIdx.x * 16 + threadIdx.x, y = blockIdx.y * 16 + threadIdx.y, i = (y + 1) * 1026 + x + 1;
  float across = a[i + 1] - a[i - 1], down = a[i + 1026] - a[i - 1026], size = sqrtf(across * across + down * down);
  int step = fabsf(across) > 2 * fabsf(down) ? 1 : fabsf(down) > 2 * fabsf(across) ? 1026 : 1027;
  c[y * 1024 + x] = b[i] > b[i - step] && b[i] > b[i + step] ? size : 0;
}

KERNEL(biquads, 16, 1, 250, 1) {
  int channel = blockIdx.x * 250 + threadIdx.x;
  float first = 0, second = 0;
  for (int k = 0; k < 500; ++k) {
    float in = a[k * 4000 + channel], out = 0.2f * in + first;
    first = 0.4f * in + 0.3f * out + second, second = 0.2f * in - 0.1f * out;
    c[k * 4000 + channel] = out;
  }
}

KERNEL(phoenix, 40, 40, 16, 16) {
  int x = blockIdx.x * 16 + threadIdx.x, y = blockIdx.y * 16 + threadIdx.y, steps = 0;
  float u = y / 256.f - 1.25f, v = x / 256.f - 1.25f, p = 0, q = 0, shift = 0.5667f + a[0] * 1e-4f;
  for (; steps < 100 && u * u + v * v < 4; ++steps) {
    float next = u * u - v * v + shift - 0.5f * p, other = 2 * u * v - 0.5f * q;
    p = u, q = v, u = next, v = other;
  }
  c[y * 640 + x] = steps;
}

KERNEL(lyapunov, 32, 32, 8, 8) {
  int x = blockIdx.x * 8 + threadIdx.x, y = blockIdx.y * 8 + threadIdx.y;
  float value = 0.4f + a[0] * 0.01f, sum = 0;
  for (int k = 0; k < 60; ++k) {
    float rate = 2.2f + (k % 2 ? x : y) / 256.f;
    value *= rate * (1 - value), sum += logf(fabsf(rate * (1 - 2 * value)) + 1e-3f);
  }
  c[y * 256 + x] = sum;
}

KERNEL(exact_gelu, 8192, 1, 384, 1) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float x = 4 * a[i] - 1;
  if (i < 3000000) c[i] = 0.5f * x * (1 + erff(x * 0.70710678f));
}

KERNEL(lstm_gates, 4, 512, 256, 1) {
  int unit = blockIdx.x * 256 + threadIdx.x, i = blockIdx.y * 1024 + unit;
  GLOBAL const float* gates = a + blockIdx.y * 4096 + unit;
  float cell = b[i] / (1 + expf(-gates[0])) + tanhf(gates[1024]) / (1 + expf(-gates[2048]));
  c[i] = tanhf(cell) / (1 + expf(-gates[3072]));
}

KERNEL(scaled_halves, 8192, 1, 160, 1) {
  __shared__ short halves[160];
  int t = threadIdx.x, i = blockIdx.x * 160 + t;
  STORE_HALF(a[i] * b[t], t, halves);
  __syncthreads();
  c[i] = fmaxf(LOAD_HALF(t, halves), LOAD_HALF(t ^ 1, halves));
}

KERNEL(tiles_of_eight, 4, 4, 16, 16) {
  __shared__ float left[8][128], right[8][128];
  int x = threadIdx.x, y = threadIdx.y, t = y * 16 + x;
  float sums[8][8] = {{0}};
  for (int k = 0; k < 256; k += 8) {
    for (int i = t; i < 1024; i += 256) {
      left[i % 8][i / 8] = a[(blockIdx.y * 128 + i / 8) * 256 + k + i % 8];
      right[i / 128][i % 128] = b[(k + i / 128) * 512 + blockIdx.x * 128 + i % 128];
    }
    __syncthreads();
    for (int m = 0; m < 8; ++m)
      for (int j = 0; j < 8; ++j)
        for (int i = 0; i < 8; ++i) sums[j][i] += left[m][y + 16 * j] * right[m][x + 16 * i];
    __syncthreads();
  }
  for (int j = 0; j < 8; ++j)
    for (int i = 0; i < 8; ++i) c[(blockIdx.y * 128 + y + 16 * j) * 512 + blockIdx.x * 128 + x + 16 * i] = sums[j][i];
}

KERNEL(integer_tiles, 8, 32, 32, 2) {
  int column = blockIdx.x * 32 + threadIdx.x, row = (blockIdx.y * 2 + threadIdx.y) * 4, sums[4] = {0, 0, 0, 0};
  GLOBAL const short *left = (GLOBAL const short*)a, *right = (GLOBAL const short*)b;
  for (int k = 0; k < 384; ++k)
    for (int j = 0; j < 4; ++j) sums[j] += (left[(row + j) * 384 + k] >> 8) * (right[k * 256 + column] >> 8);
  for (int j = 0; j < 4; ++j) c[(row + j) * 256 + column] = sums[j];
}

KERNEL(cosines_by_warps, 2048, 1, 128, 1) {
  SHUFFLES(128);
  int row = blockIdx.x * 4 + threadIdx.x / 32;
  float both = 0, own = 0;
  for (int k = threadIdx.x % 32; k < 300; k += 32) both += a[row * 300 + k] * b[k], own += a[row * 300 + k] * a[row * 300 + k];
  for (int mask = 16; mask; mask /= 2) { ADD_FROM_LANE(both, mask); ADD_FROM_LANE(own, mask); }
  if (threadIdx.x % 32 == 0) c[row] = both * rsqrtf(own);
}

KERNEL(votes_for_lines, 64, 1, 200, 1) {
  __shared__ int votes[200];
  int t = threadIdx.x;
  votes[t] = 0;
  __syncthreads();
  float x = a[blockIdx.x * 200 + t], y = b[blockIdx.x * 200 + t];
  for (int k = 0; k < 128; ++k) atomicAdd(&votes[(int)((x * k + y * (128 - k)) * 1.5f)], 1);
  __syncthreads();
  c[blockIdx.x * 200 + t] = votes[t];
}

KERNEL(decision_trees, 1024, 1, 256, 1) {
  int i = blockIdx.x * blockDim.x + threadIdx.x, node = 1;
  while (node < 256) node = 2 * node + (a[i * 16 + (int)(b[node] * 16)] > b[256 + node]);
  c[i] = b[512 + node];
}
