// The commonest kernels of a first course.

KERNEL(saxpy, 32768, 1, 256, 1) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < 8000000) c[i] = 2.5f * a[i] + b[i];
}

KERNEL(tree_sum, 32768, 1, 256, 1) {
  __shared__ float part[256];
  int t = threadIdx.x;
  part[t] = a[blockIdx.x * 256 + t];
  for (int step = 128; step; step /= 2) {
    __syncthreads();
    if (t < step) part[t] += part[t + step];
  }
  if (t == 0) c[blockIdx.x] = part[0];
}

KERNEL(naive_matmul, 16, 64, 32, 8) {
  int col = blockIdx.x * 32 + threadIdx.x, row = blockIdx.y * 8 + threadIdx.y;
  float sum = 0;
  for (int k = 0; k < 512; ++k) sum += a[row * 512 + k] * b[k * 512 + col];
  c[row * 512 + col] = sum;
}

KERNEL(tiled_matmul, 32, 32, 16, 16) {
  __shared__ float left[16][16];
  __shared__ float right[16][16];
  int x = threadIdx.x, y = threadIdx.y, col = blockIdx.x * 16 + x, row = blockIdx.y * 16 + y;
  float sum = 0;
  for (int base = 0; base < 512; base += 16) {
    left[y][x] = a[row * 512 + base + x];
    right[y][x] = b[(base + y) * 512 + col];
    __syncthreads();
    for (int k = 0; k < 16; ++k) sum += left[y][k] * right[k][x];
    __syncthreads();
  }
  c[row * 512 + col] = sum;
}

KERNEL(blur, 64, 128, 32, 8) {
  int x = blockIdx.x * 32 + threadIdx.x, y = blockIdx.y * 8 + threadIdx.y, count = 0;
  float sum = 0;
  for (int dy = -2; dy <= 2; ++dy)
    for (int dx = -2; dx <= 2; ++dx)
      if (x + dx >= 0 && x + dx < 2048 && y + dy >= 0 && y + dy < 1024) sum += a[(y + dy) * 2048 + x + dx], ++count;
  c[y * 2048 + x] = sum / count;
}

KERNEL(transpose, 64, 64, 32, 8) {
  __shared__ float tile[32][33];
  int x = threadIdx.x, y = threadIdx.y;
  for (int j = y; j < 32; j += 8) tile[j][x] = a[(blockIdx.y * 32 + j) * 2048 + blockIdx.x * 32 + x];
  __syncthreads();
  for (int j = y; j < 32; j += 8) c[(blockIdx.x * 32 + j) * 2048 + blockIdx.y * 32 + x] = tile[x][j];
}

KERNEL(gravity, 32, 1, 128, 1) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float pull = 0;
  for (int j = 0; j < 4096; ++j) {
    float dx = a[j] - a[i], dy = b[j] - b[i], inverse = rsqrtf(dx * dx + dy * dy + 0.01f);
    pull += inverse * inverse * inverse;
  }
  c[i] = pull;
}

KERNEL(softmax, 4096, 1, 128, 1) {
  __shared__ float part[128];
  int t = threadIdx.x, row = blockIdx.x * 1024;
  float sum = 0;
  for (int i = t; i < 1024; i += 128) sum += expf(a[row + i]);
  part[t] = sum;
  for (int step = 64; step; step /= 2) {
    __syncthreads();
    if (t < step) part[t] += part[t + step];
  }
  __syncthreads();
  for (int i = t; i < 1024; i += 128) c[row + i] = expf(a[row + i]) / part[0];
}
