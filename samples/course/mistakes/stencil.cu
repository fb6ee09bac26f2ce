// Wrong: the end of the tile is never filled.
const int THREADS = 128;
const int RADIUS = 3;

__global__ void stencil(const float* in, float* out, int n) {
  __shared__ float tile[THREADS + 2 * RADIUS];
  int start = blockIdx.x * THREADS;
  for (int k = threadIdx.x; k < THREADS; k += THREADS) {
    int j = start - RADIUS + k;
    tile[k] = j >= 0 && j < n ? in[j] : 0;
  }
  __syncthreads();
  float sum = 0;
  for (int k = 0; k <= 2 * RADIUS; k++) sum += tile[threadIdx.x + k];
  int i = start + threadIdx.x;
  if (i < n) out[i] = sum;
}
