// Wrong: the last round is missing.
__global__ void warp_sums(const float* in, float* sums, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float value = i < n ? in[i] : 0;
  for (int d = 16; d > 1; d /= 2) {
    value += __shfl_down_sync(0xffffffff, value, d);
  }
  if (i % 32 == 0 && i < n) sums[i / 32] = value;
}
