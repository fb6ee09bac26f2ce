#include <cstdio>
const int N = 64, T = 32;

__global__ void transpose(const float* in, float* out) {
  int tx = threadIdx.x, ty = threadIdx.y;
  int x0 = blockIdx.x * T, y0 = blockIdx.y * T;
  __shared__ float tile[T][T];
  tile[ty][tx] = in[(y0 + ty) * N + x0 + tx];
  __syncthreads();
  float value = tile[tx][ty];
  out[(x0 + ty) * N + y0 + tx] = value;
}

int main() {
  static float host[N * N];
  for (int i = 0; i < N * N; i++) host[i] = i;

  float *in, *out;
  cudaMalloc(&in, sizeof host);
  cudaMalloc(&out, sizeof host);
  cudaMemcpy(in, host, sizeof host, cudaMemcpyHostToDevice);
  transpose<<<dim3(N / T, N / T), dim3(T, T)>>>(in, out);
  cudaMemcpy(host, out, sizeof host, cudaMemcpyDeviceToHost);
  cudaFree(in);
  cudaFree(out);

  int wrong = 0;
  for (int i = 0; i < N * N; i++) wrong += host[i] != i % N * N + i / N;
  printf("%d elements are wrong\n", wrong);
  return wrong != 0;
}
