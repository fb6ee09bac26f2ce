__global__ void square(float* data, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) data[i] *= data[i];
}

// in and out are pinned memory of the CPU. device has room for n floats.
void square_all(const float* in, float* out, float* device, int n) {
  size_t bytes = n * sizeof(float);
  cudaMemcpy(device, in, bytes, cudaMemcpyHostToDevice);
  square<<<(n + 255) / 256, 256>>>(device, n);
  cudaMemcpy(out, device, bytes, cudaMemcpyDeviceToHost);
}
