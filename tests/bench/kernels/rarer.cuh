// Less common instructions and shapes, where one slow instruction would decide the time.

KERNEL(long_division, 4096, 1, 256, 1) {
  long i = blockIdx.x * (long)blockDim.x + threadIdx.x, big = i * 7919 * 7919 + (long)(a[i] * 1e6f), by = 3 + (long)(b[i] * 1000);
  c[i] = big % by + big / by % 7;
}

KERNEL(gamma_curve, 4096, 1, 256, 1) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  c[i] = powf(a[i] + 0.01f, 2.2f) + sinf(b[i] * 6) * cosf(a[i]);
}

KERNEL(rotations, 4096, 1, 256, 1) {
  unsigned i = blockIdx.x * blockDim.x + threadIdx.x, x = i, y = (unsigned)(a[i] * 1024);
  for (int turn = 0; turn < 16; ++turn) x += y, y = (y << 13 | y >> 19) ^ x, x = x << 16 | x >> 16;
  c[i] = x >> 20;
}

KERNEL(long_shifts, 4096, 1, 128, 1) {
  unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  unsigned long x = i + 1 + (unsigned)(a[i] * 1024);
  for (int turn = 0; turn < 16; ++turn) x ^= x << 13, x ^= x >> 7, x = x << 17 | x >> 47;
  c[i] = x >> 50;
}

KERNEL(choice_of_five, 8192, 1, 256, 1) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float x = b[i];
  switch ((int)(a[i] * 5)) {
    case 0: x = x * x + 1; break;
    case 1: x = sqrtf(x); break;
    case 2: x = 1 / (1 + x); break;
    case 3: x = a[i + 1]; break;
    default: x = 3 - x;
  }
  c[i] = x;
}

KERNEL(column_sums, 32, 1, 64, 1) {
  int column = blockIdx.x * blockDim.x + threadIdx.x;
  double sum = 0;
  for (int row = 0; row < 2000; ++row) sum += a[row * 2048 + column];
  c[column] = sum;
}

KERNEL(tiny_blocks, 300000, 1, 7, 1) {
  __shared__ float line[7];
  int t = threadIdx.x, i = blockIdx.x * 7 + t;
  line[t] = a[i];
  __syncthreads();
  c[i] = line[(t + 1) % 7] + line[6 - t];
}

KERNEL(byte_histogram, 256, 1, 256, 1) {
  __shared__ unsigned bins[256];
  bins[threadIdx.x] = 0;
  __syncthreads();
  for (int i = blockIdx.x * 256 + threadIdx.x; i < 1 << 22; i += 65536) atomicAdd(bins + ((GLOBAL const unsigned char*)a)[i], 1u);
  __syncthreads();
  c[blockIdx.x * 256 + threadIdx.x] = bins[threadIdx.x] * threadIdx.x;
}

KERNEL(edit_distance, 256, 1, 64, 1) {
  int i = blockIdx.x * blockDim.x + threadIdx.x, row[25];
  for (int k = 0; k <= 24; ++k) row[k] = k;
  int length = 16 + (int)(b[0] * 2);
  for (int m = 1; m <= length; ++m) {
    int corner = row[0]++;
    for (int k = 1; k <= length; ++k) {
      int best = min(min(row[k], row[k - 1]) + 1, corner + ((a[i + m] > 0.5f) != (b[i + k] > 0.5f)));
      corner = row[k], row[k] = best;
    }
  }
  c[i] = row[length];
}

KERNEL(pointer_chase, 1024, 1, 256, 1) {
  int i = blockIdx.x * blockDim.x + threadIdx.x, at = i % 1024;
  for (int hop = 0; hop < 32; ++hop) at = (int)(a[at + hop] * 1024);
  c[i] = at;
}

KERNEL(butterflies, 2048, 1, 256, 1) {
  __shared__ float points[512];
  int t = threadIdx.x, first = blockIdx.x * 512;
  points[t] = a[first + t], points[256 + t] = a[first + 256 + t];
  for (int reach = 1; reach <= blockDim.x; reach *= 2) {
    __syncthreads();
    int at = t / reach * 2 * reach + t % reach;
    float low = points[at], high = points[at + reach];
    points[at] = low + high, points[at + reach] = fabsf(low - high);
  }
  __syncthreads();
  c[first + t] = points[t], c[first + 256 + t] = points[256 + t];
}

KERNEL(rank_sort, 512, 1, 200, 1) {
  __shared__ float keys[200];
  int t = threadIdx.x, rank = 0;
  float key = keys[t] = a[blockIdx.x * 200 + t];
  __syncthreads();
  for (int k = 0; k < 200; ++k) rank += keys[k] < key || (keys[k] == key && k < t);
  c[blockIdx.x * 200 + rank] = key * rank;
}

KERNEL(narrow_tiles, 256, 256, 4, 4) {
  int x = blockIdx.x * 4 + threadIdx.x, y = blockIdx.y * 4 + threadIdx.y, i = (y + 1) * 1026 + x + 1;
  c[i] = a[i - 1] + a[i + 1] + a[i - 1026] + a[i + 1026];
}

KERNEL(eight_each, 4096, 1, 128, 1) {
  int first = (blockIdx.x * blockDim.x + threadIdx.x) * 8;
  float sum = 0;
  for (int k = 0; k < 8; ++k) c[first + k] = sum += a[first + k];
}

KERNEL(newton_doubles, 1024, 1, 256, 1) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  double square = 1 + 100.0 * a[i], root = square;
  while (fabs(root * root - square) > 1e-9) root = (root + square / root) / 2;
  c[i] = root + sqrt(square) + sin(square);
}
