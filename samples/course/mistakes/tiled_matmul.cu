// Wrong: a fast warp refills the tiles while a slow one still reads them.
const int TILE = 16;

__global__ void matmul(const float* a, const float* b, float* c,
                       int m, int n, int k) {
  __shared__ float tile_a[TILE][TILE];
  __shared__ float tile_b[TILE][TILE];
  int tx = threadIdx.x, ty = threadIdx.y;
  int col = blockIdx.x * TILE + tx;
  int row = blockIdx.y * TILE + ty;
  float sum = 0;
  for (int start = 0; start < k; start += TILE) {
    tile_a[ty][tx] = row < m && start + tx < k ? a[row * k + start + tx] : 0;
    tile_b[ty][tx] = start + ty < k && col < n ? b[(start + ty) * n + col] : 0;
    __syncthreads();
    for (int i = 0; i < TILE; i++) sum += tile_a[ty][i] * tile_b[i][tx];
  }
  if (row < m && col < n) c[row * n + col] = sum;
}
