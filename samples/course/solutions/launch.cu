__global__ void negate(float* data, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) data[i] = -data[i];
}

void launch(float* data, int n) {
  int threads = 256;
  int blocks = (n + threads - 1) / threads;
  negate<<<blocks, threads>>>(data, n);
}
