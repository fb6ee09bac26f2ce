__global__ void negate(float* data, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) data[i] = -data[i];
}

void launch(float* data, int n) {
  int threads = 256;
  int blocks = 1;  // How many are needed?
  negate<<<blocks, threads>>>(data, n);
}
