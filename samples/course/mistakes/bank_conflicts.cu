// Wrong: an extra row moves nothing. It is each row that must be longer.
__global__ void row_sums(const float* in, float* sums, int rows) {
  __shared__ float tile[33][32];
  int t = threadIdx.x, first = blockIdx.x * 32;
  // The warp copies one row at a time, which is coalesced.
  for (int r = 0; r < 32 && first + r < rows; r++) {
    tile[r][t] = in[(first + r) * 32 + t];
  }
  __syncthreads();
  if (first + t >= rows) return;
  // Each thread adds up one row.
  float sum = 0;
  for (int c = 0; c < 32; c++) sum += tile[t][c];
  sums[first + t] = sum;
}
