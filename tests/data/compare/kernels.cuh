__global__ void naive(const float* in, float* out, int n) {
  int x = blockIdx.x * 32 + threadIdx.x, y = blockIdx.y * 32 + threadIdx.y;
  out[x * n + y] = in[y * n + x];
}

__global__ void tiled(const float* in, float* out, int n) {
  __shared__ float tile[32][33];
  int x = threadIdx.x, y = threadIdx.y, left = blockIdx.x * 32, top = blockIdx.y * 32;
  tile[y][x] = in[(top + y) * n + left + x];
  __syncthreads();
  out[(left + y) * n + top + x] = tile[x][y];
}

__global__ void copy(const float* in, float* out, int n) {
  int x = blockIdx.x * 32 + threadIdx.x, y = blockIdx.y * 32 + threadIdx.y;
  out[y * n + x] = in[y * n + x];
}

// Run again on its own results, it has nothing left to do.
__global__ void settle(const float* in, float* out, int n) {
  int i = (blockIdx.y * 32 + threadIdx.y) * n + blockIdx.x * 32 + threadIdx.x;
  float x = out[i];
  while (x < 2000) x += 1 + in[0];
  out[i] = x;
}

__global__ void stray(const float* in, float* out, int n) { out[n * n + threadIdx.x] = in[0]; }
