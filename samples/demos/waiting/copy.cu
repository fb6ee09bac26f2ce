#include <cstdio>

__global__ void answer(int* out) { *out = 42; }

int main() {
  int *device, *host;
  cudaMalloc(&device, sizeof(int));
  cudaMallocHost(&host, sizeof(int));
  *host = 0;
  cudaStream_t stream;
  cudaStreamCreate(&stream);

  answer<<<1, 1, 0, stream>>>(device);
  cudaMemcpyAsync(host, device, sizeof(int), cudaMemcpyDefault, stream);
  printf("The answer is %d\n", *host);

  cudaStreamDestroy(stream);
  cudaFree(device);
  cudaFreeHost(host);
}
