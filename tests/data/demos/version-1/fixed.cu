#include <cstdio>
const int N = 64;

__global__ void sum(const int* in, int* total) {
  __shared__ int part[N];
  int t = threadIdx.x;
  part[t] = in[t];
  for (int step = N / 2; step > 0; step /= 2) {
    __syncthreads();
    if (t < step) part[t] += part[t + step];
  }
  if (t == 0) *total = part[0];
}

int main() {
  int host[N];
  for (int i = 0; i < N; i++) host[i] = i + 1;

  int *in, *total, result = 0;
  cudaMalloc(&in, sizeof host);
  cudaMalloc(&total, sizeof result);
  cudaMemcpy(in, host, sizeof host, cudaMemcpyHostToDevice);
  sum<<<1, N>>>(in, total);
  cudaMemcpy(&result, total, sizeof result, cudaMemcpyDeviceToHost);
  cudaFree(in);
  cudaFree(total);

  printf("1 + ... + %d = %d, and should be %d\n", N, result, N * (N + 1) / 2);
  return result != N * (N + 1) / 2;
}
