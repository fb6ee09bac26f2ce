__global__ void warp_sums(const float* in, float* sums, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float value = i < n ? in[i] : 0;
  // The shuffles go here.
  if (i % 32 == 0 && i < n) sums[i / 32] = value;
}
