// Kernels as students write them: flat indexes, remainders, structures, and blocks of any size.

KERNEL(life, 8192, 1, 256, 1) {
  int i = blockIdx.x * blockDim.x + threadIdx.x, width = gridDim.x / 4 - 48, x = i % width, y = i / width, around = 0;
  if (y >= 1000) return;
  for (int dy = -1; dy <= 1; ++dy)
    for (int dx = -1; dx <= 1; ++dx)
      if (dx || dy) around += a[(y + dy + 1000) % 1000 * width + (x + dx + width) % width] > 0.5f;
  c[i] = around == 3 || (around == 2 && a[i] > 0.5f);
}

KERNEL(remainder_sum, 8192, 1, 256, 1) {
  __shared__ float part[256];
  unsigned t = threadIdx.x;
  part[t] = a[blockIdx.x * blockDim.x + t];
  __syncthreads();
  for (unsigned stride = 1; stride < blockDim.x; stride *= 2) {
    if (t % (2 * stride) == 0) part[t] += part[t + stride];
    __syncthreads();
  }
  if (t == 0) c[blockIdx.x] = part[0];
}

KERNEL(matrix_by_vector, 16, 1, 128, 1) {
  int row = blockIdx.x * blockDim.x + threadIdx.x;
  float sum = 0;
  for (int k = 0; k < 2000; ++k) sum += a[row * 2000 + k] * b[k];
  c[row] = sum;
}

KERNEL(plain_transpose, 125, 125, 16, 16) {
  int x = blockIdx.x * 16 + threadIdx.x, y = blockIdx.y * 16 + threadIdx.y;
  c[x * 2000 + y] = a[y * 2000 + x];
}

KERNEL(grey, 60, 68, 32, 16) {
  GLOBAL const unsigned char* rgb = (GLOBAL const unsigned char*)a;
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y, i = y * 1920 + x;
  if (y < 1080) c[i] = (unsigned char)(0.21f * rgb[3 * i] + 0.71f * rgb[3 * i + 1] + 0.07f * rgb[3 * i + 2]);
}

KERNEL(particles, 4096, 1, 250, 1) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  for (int axis = 0; axis < 3; ++axis) {
    float place = a[6 * i + axis] + 0.1f * a[6 * i + 3 + axis];
    c[3 * i + axis] = place > 1 ? 2 - place : place;
  }
}

KERNEL(convolution, 100, 100, 10, 10) {
  int x = blockIdx.x * 10 + threadIdx.x, y = blockIdx.y * 10 + threadIdx.y;
  float sum = 0;
  for (int dy = 0; dy < 7; ++dy)
    for (int dx = 0; dx < 7; ++dx) sum += a[(y + dy) * 1006 + x + dx] * b[dy * 7 + dx];
  c[y * 1000 + x] = sum;
}

KERNEL(max_pool, 64, 64, 16, 16) {
  int x = blockIdx.x * 16 + threadIdx.x, y = blockIdx.y * 16 + threadIdx.y, i = 2 * y * 2048 + 2 * x;
  c[y * 1024 + x] = fmaxf(fmaxf(a[i], a[i + 1]), fmaxf(a[i + 2048], a[i + 2049]));
}

KERNEL(layer_norm, 4096, 1, 64, 1) {
  __shared__ float sums[64];
  __shared__ float squares[64];
  int t = threadIdx.x, row = blockIdx.x * 768;
  float sum = 0, square = 0;
  for (int i = t; i < 768; i += blockDim.x) sum += a[row + i], square += a[row + i] * a[row + i];
  sums[t] = sum, squares[t] = square;
  __syncthreads();
  if (t == 0)
    for (int i = 1; i < blockDim.x; ++i) sums[0] += sums[i], squares[0] += squares[i];
  __syncthreads();
  float mean = sums[0] / 768, scale = rsqrtf(squares[0] / 768 - mean * mean + 1e-5f);
  for (int i = t; i < 768; i += blockDim.x) c[row + i] = (a[row + i] - mean) * scale * b[i] + 1;
}

KERNEL(collatz, 1024, 1, 128, 1) {
  unsigned i = blockIdx.x * blockDim.x + threadIdx.x, steps = 0;
  for (unsigned long n = i + 1 + (unsigned)(a[0] * 100); n != 1; ++steps) n = n % 2 ? 3 * n + 1 : n / 2;
  c[i] = steps;
}

KERNEL(darts, 256, 1, 256, 1) {
  unsigned i = blockIdx.x * blockDim.x + threadIdx.x, hits = 0;
  unsigned long state = i * 2654435761ul + (unsigned)(a[i] * 1024);
  for (int dart = 0; dart < 200; ++dart) {
    state = state * 6364136223846793005ul + 1;
    double x = (state >> 40) / 16777216.0, y = (state >> 16 & 0xffffff) / 16777216.0;
    hits += x * x + y * y < 1;
  }
  c[i] = hits;
}

KERNEL(fourier, 8, 1, 256, 1) {
  int k = blockIdx.x * blockDim.x + threadIdx.x;
  float re = 0, im = 0;
  for (int n = 0; n < 512; ++n) {
    float angle = 6.2831853f * (k * n % 2048) / 2048;
    re += a[n] * cosf(angle), im -= a[n] * sinf(angle);
  }
  c[k] = sqrtf(re * re + im * im);
}

KERNEL(nearest_centre, 2048, 1, 192, 1) {
  int i = blockIdx.x * blockDim.x + threadIdx.x, best = 0;
  float least = 1e30f;
  for (int centre = 0; centre < 32; ++centre) {
    float dx = a[2 * i] - b[2 * centre], dy = a[2 * i + 1] - b[2 * centre + 1];
    if (dx * dx + dy * dy < least) least = dx * dx + dy * dy, best = centre;
  }
  c[i] = best;
}

KERNEL(odd_even_sort, 1024, 1, 64, 1) {
  __shared__ float keys[128];
  int t = threadIdx.x, first = blockIdx.x * 128;
  keys[t] = a[first + t], keys[64 + t] = a[first + 64 + t];
  for (int phase = 0; phase < 128; ++phase) {
    __syncthreads();
    int at = 2 * t + phase % 2;
    if (at < 127 && keys[at] > keys[at + 1]) {
      float held = keys[at];
      keys[at] = keys[at + 1], keys[at + 1] = held;
    }
  }
  __syncthreads();
  c[first + t] = keys[t] * t, c[first + 64 + t] = keys[64 + t];
}

KERNEL(compaction, 8192, 1, 256, 1) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (a[i] > 0.7f) c[1 + atomicAdd((GLOBAL int*)c, 1)] = a[i];
}

KERNEL(one_thread_blocks, 1000000, 1, 1, 1) {
  c[blockIdx.x] = a[blockIdx.x] + b[blockIdx.x];
}

KERNEL(daxpy, 8192, 1, 512, 1) {
  long i = blockIdx.x * (long)blockDim.x + threadIdx.x;
  ((GLOBAL double*)c)[i] = (double)(int)(a[i] * 16) * 2 + (int)(b[i] * 16);
}

KERNEL(local_counts, 1024, 1, 128, 1) {
  int i = blockIdx.x * blockDim.x + threadIdx.x, counts[16] = {0}, most = 0;
  for (int k = 0; k < 32; ++k) ++counts[(int)(a[k * 131072 + i] * 16)];
  for (int k = 0; k < 16; ++k) most = max(most, counts[k]);
  c[i] = most;
}
