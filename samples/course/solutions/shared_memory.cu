__global__ void reverse(float* data, int n) {
  __shared__ float copy[256];
  int i = threadIdx.x;
  copy[i] = data[i];
  __syncthreads();
  data[i] = copy[n - 1 - i];
}
