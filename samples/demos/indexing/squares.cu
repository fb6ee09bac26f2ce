#include <cstdio>

__global__ void square(int* out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = i * i;
}

int main() {
  const int n = 100;
  const int threads = 32;
  const int blocks = (n + threads - 1) / threads;

  int* out;
  cudaMalloc(&out, n * sizeof(int));
  square<<<blocks, threads>>>(out, n);

  int host[n] = {};
  cudaMemcpy(host, out, sizeof host, cudaMemcpyDeviceToHost);
  printf("out[7] = %d, out[99] = %d\n", host[7], host[99]);
  cudaFree(out);
  return host[99] != 99 * 99;
}
