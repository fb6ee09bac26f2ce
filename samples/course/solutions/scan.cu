__global__ void scan(const float* in, float* out, int n) {
  __shared__ float total[256];
  int t = threadIdx.x;
  total[t] = t < n ? in[t] : 0;
  __syncthreads();
  for (int d = 1; d < 256; d *= 2) {
    float left = t >= d ? total[t - d] : 0;
    __syncthreads();
    total[t] += left;
    __syncthreads();
  }
  if (t < n) out[t] = total[t];
}
