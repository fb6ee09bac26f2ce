// Stencils, scans, sorts, filters, fractals, activations and register tiles, in many types and shapes.

KERNEL(heat_3d, 8, 1024, 32, 4) {
  int x = blockIdx.x * 32 + threadIdx.x, row = blockIdx.y * 4 + threadIdx.y, y = row % 128, z = row / 128;
  int i = row * 256 + x;
  if (x > 0 && x < 255 && y > 0 && y < 127 && z > 0 && z < 31)
    c[i] = 0.4f * a[i] + 0.1f * (a[i - 1] + a[i + 1] + a[i - 256] + a[i + 256] + a[i - 32768] + a[i + 32768]);
}

KERNEL(halo_stencil, 16384, 1, 256, 1) {
  __shared__ float line[256 + 6];
  int t = threadIdx.x, i = blockIdx.x * 256 + t + 3;
  line[t + 3] = a[i];
  if (t < 3) line[t] = a[i - 3], line[t + 259] = a[i + 256];
  __syncthreads();
  float sum = 0;
  for (int k = -3; k <= 3; ++k) sum += line[t + 3 + k];
  c[i] = sum;
}

KERNEL(doubling_scan, 4096, 1, 512, 1) {
  __shared__ float sums[512];
  int t = threadIdx.x;
  sums[t] = a[blockIdx.x * 512 + t];
  for (int reach = 1; reach < blockDim.x; reach *= 2) {
    __syncthreads();
    float before = t >= reach ? sums[t - reach] : 0;
    __syncthreads();
    sums[t] += before;
  }
  c[blockIdx.x * 512 + t] = sums[t];
}

KERNEL(tree_scan, 4096, 1, 256, 1) {
  __shared__ float sums[512];
  int t = threadIdx.x, first = blockIdx.x * 512;
  sums[2 * t] = a[first + 2 * t], sums[2 * t + 1] = a[first + 2 * t + 1];
  for (int stride = 1; stride <= blockDim.x; stride *= 2) {
    __syncthreads();
    int at = (t + 1) * 2 * stride - 1;
    if (at < 512) sums[at] += sums[at - stride];
  }
  for (int stride = blockDim.x / 2; stride; stride /= 2) {
    __syncthreads();
    int at = (t + 1) * 2 * stride - 1;
    if (at + stride < 512) sums[at + stride] += sums[at];
  }
  __syncthreads();
  c[first + t] = sums[t], c[first + 256 + t] = sums[256 + t];
}

KERNEL(bitonic_sort, 2048, 1, 256, 1) {
  __shared__ float keys[256];
  unsigned t = threadIdx.x;
  keys[t] = a[blockIdx.x * 256 + t];
  for (unsigned size = 2; size <= blockDim.x; size *= 2)
    for (unsigned reach = size / 2; reach; reach /= 2) {
      __syncthreads();
      unsigned other = t ^ reach;
      if (other > t) {
        float low = keys[t], high = keys[other];
        if ((low > high) == ((t & size) == 0)) keys[t] = high, keys[other] = low;
      }
    }
  __syncthreads();
  c[blockIdx.x * 256 + t] = keys[t] * t;
}

KERNEL(median_filter, 64, 32, 16, 16) {
  int x = blockIdx.x * 16 + threadIdx.x, y = blockIdx.y * 16 + threadIdx.y;
  float window[9];
  for (int k = 0; k < 9; ++k) {
    float value = a[min(max(y + k / 3 - 1, 0), 511) * 1024 + min(max(x + k % 3 - 1, 0), 1023)];
    int place = k;
    for (; place > 0 && window[place - 1] > value; --place) window[place] = window[place - 1];
    window[place] = value;
  }
  c[y * 1024 + x] = window[4];
}

KERNEL(sobel_bytes, 100, 50, 20, 20) {
  GLOBAL const unsigned char* image = (GLOBAL const unsigned char*)a;
  int x = blockIdx.x * 20 + threadIdx.x, y = blockIdx.y * 20 + threadIdx.y, i = y * 2000 + x;
  if (x == 0 || y == 0 || x == 1999 || y == 999) return;
  int across = image[i - 1999] + 2 * image[i + 1] + image[i + 2001] - image[i - 2001] - 2 * image[i - 1] - image[i + 1999];
  int down = image[i + 1999] + 2 * image[i + 2000] + image[i + 2001] - image[i - 2001] - 2 * image[i - 2000] - image[i - 1999];
  c[i] = fminf(sqrtf((float)(across * across + down * down)), 255.f);
}

KERNEL(mandelbrot, 64, 48, 16, 16) {
  int x = blockIdx.x * 16 + threadIdx.x, y = blockIdx.y * 16 + threadIdx.y, steps = 0;
  float re = x / 340.f - 2.1f + a[0] * 1e-3f, im = y / 340.f - 1.1f, u = 0, v = 0;
  for (; steps < 128 && u * u + v * v < 4; ++steps) {
    float next = u * u - v * v + re;
    v = 2 * u * v + im, u = next;
  }
  c[y * 1024 + x] = steps;
}

KERNEL(julia_doubles, 64, 64, 8, 8) {
  int x = blockIdx.x * 8 + threadIdx.x, y = blockIdx.y * 8 + threadIdx.y, steps = 0;
  double u = x / 170.0 - 1.5, v = y / 170.0 - 1.5, im = 0.156 + a[0] * 1e-3;
  while (steps < 200 && u * u + v * v < 4) {
    double next = u * u - v * v - 0.8;
    v = 2 * u * v + im, u = next, ++steps;
  }
  c[y * 512 + x] = steps;
}

KERNEL(gelu, 4096, 1, 1024, 1) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float x = 6 * a[i] - 3;
  c[i] = 0.5f * x * (1 + tanhf(0.7978846f * (x + 0.044715f * x * x * x)));
}

KERNEL(sigmoid_strided, 256, 1, 128, 1) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < 4000000; i += gridDim.x * blockDim.x)
    c[i] = 1 / (1 + expf(b[i] - a[i]));
}

KERNEL(relu_by_fours, 8192, 1, 256, 1) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float4 v = ((GLOBAL const float4*)a)[i];
  v.x = fmaxf(v.x - 0.5f, 0.f), v.y = fmaxf(v.y - 0.5f, 0.f), v.z = fmaxf(v.z - 0.5f, 0.f), v.w = fmaxf(v.w - 0.5f, 0.f);
  ((GLOBAL float4*)c)[i] = v;
}

KERNEL(register_tiles, 8, 8, 16, 16) {
  __shared__ float left[64][8];
  __shared__ float right[8][64];
  int x = threadIdx.x, y = threadIdx.y, t = y * 16 + x;
  float sums[4][4] = {{0}};
  for (int base = 0; base < 512; base += 8) {
    for (int n = t; n < 512; n += 256) {
      left[n / 8][n % 8] = a[(blockIdx.y * 64 + n / 8) * 512 + base + n % 8];
      right[n / 64][n % 64] = b[(base + n / 64) * 512 + blockIdx.x * 64 + n % 64];
    }
    __syncthreads();
    for (int k = 0; k < 8; ++k)
      for (int i = 0; i < 4; ++i)
        for (int j = 0; j < 4; ++j) sums[i][j] += left[y * 4 + i][k] * right[k][x * 4 + j];
    __syncthreads();
  }
  for (int i = 0; i < 4; ++i)
    for (int j = 0; j < 4; ++j) c[(blockIdx.y * 64 + y * 4 + i) * 512 + blockIdx.x * 64 + x * 4 + j] = sums[i][j];
}

KERNEL(halves, 16384, 1, 256, 1) {
  __shared__ unsigned short staged[256];
  int t = threadIdx.x, i = blockIdx.x * 256 + t;
  STORE_HALF(a[i] * b[i], t, staged);
  __syncthreads();
  c[i] = LOAD_HALF(255 - t, staged) + LOAD_HALF(t, staged);
}

KERNEL(histogram, 16384, 1, 256, 1) {
  atomicAdd((GLOBAL int*)c + (int)(a[blockIdx.x * blockDim.x + threadIdx.x] * 256), 1);
}

KERNEL(private_histogram, 128, 1, 256, 1) {
  __shared__ int bins[256];
  bins[threadIdx.x] = 0;
  __syncthreads();
  for (int i = blockIdx.x * 256 + threadIdx.x; i < 1 << 22; i += 128 * 256) atomicAdd(bins + (int)(a[i] * 256), 1);
  __syncthreads();
  c[blockIdx.x * 256 + threadIdx.x] = bins[threadIdx.x] * threadIdx.x;
}

KERNEL(shuffled_dot, 16384, 1, 128, 1) {
  SHUFFLES(128);
  int i = blockIdx.x * 128 + threadIdx.x;
  float sum = a[i] * b[i];
  for (int reach = 16; reach; reach /= 2) ADD_FROM_LANE(sum, reach);
  if (threadIdx.x % 32 == 0) c[i / 32] = sum;
}

KERNEL(sparse_rows, 2048, 1, 96, 1) {
  int row = blockIdx.x * 96 + threadIdx.x, end = row * 24 + (int)(b[row] * 24);
  float sum = 0;
  for (int at = row * 24; at < end; ++at) sum += a[at] * b[(int)(a[at] * 50000)];
  c[row] = sum;
}

KERNEL(hashes, 32768, 1, 64, 1) {
  unsigned i = blockIdx.x * blockDim.x + threadIdx.x, state = i + (unsigned)(a[i] * 1024);
  for (int turn = 0; turn < 8; ++turn) state = (state ^ state >> 15) * 0x2c1b3c6du + turn;
  c[i] = state % 1000;
}

KERNEL(binary_search, 8192, 1, 100, 1) {
  int i = blockIdx.x * blockDim.x + threadIdx.x, low = 0, high = 1 << 16;
  while (low < high) {
    int middle = (low + high) / 2;
    if (middle + b[middle] < a[i] * 65536) low = middle + 1;
    else high = middle;
  }
  c[i] = low;
}

KERNEL(add_by_warps, 131072, 1, 32, 1) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  c[i] = a[i] + b[i];
}

KERNEL(black_scholes, 8192, 1, 128, 1) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float price = 10 + 20 * a[i], years = 0.25f + b[i], spread = 0.3f * sqrtf(years);
  float d = (logf(price / 20) + 0.065f * years) / spread;
  c[i] = price * 0.5f * (1 + erff(d * 0.70710678f)) - 20 * expf(-0.02f * years) * 0.5f * (1 + erff((d - spread) * 0.70710678f));
}
