
extern "C" __global__ void gather(const float* const* rows, int count, int n, float* out) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  float sum = 0;
  for (int row = 0; row < count; row++) sum += rows[row][i] * (row + 1);
  out[i] = sum;
}
