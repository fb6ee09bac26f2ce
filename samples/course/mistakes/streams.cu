// Wrong: nothing waits for the streams, and destroying one does not.
__global__ void square(float* data, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) data[i] *= data[i];
}

// in and out are pinned memory of the CPU. device has room for n floats.
void square_all(const float* in, float* out, float* device, int n) {
  cudaStream_t streams[4];
  int chunk = (n + 3) / 4;
  for (int s = 0; s < 4; s++) {
    cudaStreamCreate(&streams[s]);
    int first = s * chunk, count = min(chunk, n - first);
    size_t bytes = count * sizeof(float);
    cudaMemcpyAsync(device + first, in + first, bytes, cudaMemcpyHostToDevice, streams[s]);
    square<<<(count + 255) / 256, 256, 0, streams[s]>>>(device + first, count);
    cudaMemcpyAsync(out + first, device + first, bytes, cudaMemcpyDeviceToHost, streams[s]);
  }
  for (int s = 0; s < 4; s++) {
    cudaStreamDestroy(streams[s]);
  }
}
