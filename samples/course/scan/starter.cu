__global__ void scan(const float* in, float* out, int n) {
  __shared__ float total[256];
  int t = threadIdx.x;
  total[t] = t < n ? in[t] : 0;
  __syncthreads();
  // The rounds go here.
  if (t < n) out[t] = total[t];
}
