__global__ void block_sums(const float* in, float* sums, int n) {
  __shared__ float part[256];
  int t = threadIdx.x, i = blockIdx.x * 256 + t;
  part[t] = i < n ? in[i] : 0;
  __syncthreads();
  // The rounds go here.
  if (t == 0) sums[blockIdx.x] = part[0];
}
