#include <cstdio>
const int N = 12, T = 4;

__global__ void naive(const float* a, const float* b, float* c) {
  int row = blockIdx.y * T + threadIdx.y;
  int col = blockIdx.x * T + threadIdx.x;
  float sum = 0;
  for (int k = 0; k < N; k++) sum += a[row * N + k] * b[k * N + col];
  c[row * N + col] = sum;
}

__global__ void tiled(const float* a, const float* b, float* c) {
  __shared__ float as[T][T], bs[T][T];
  int tx = threadIdx.x, ty = threadIdx.y;
  int row = blockIdx.y * T + ty, col = blockIdx.x * T + tx;
  float sum = 0;
  for (int start = 0; start < N; start += T) {
    as[ty][tx] = a[row * N + start + tx];
    bs[ty][tx] = b[(start + ty) * N + col];
    __syncthreads();  // both tiles are whole
    for (int k = 0; k < T; k++) sum += as[ty][k] * bs[k][tx];
    __syncthreads();  // nobody needs them any more
  }
  c[row * N + col] = sum;
}

int main() {
  float host[N * N], one[N * N], other[N * N];
  for (int i = 0; i < N * N; i++) host[i] = i % 5;

  float *a, *b, *c;
  cudaMalloc(&a, sizeof host);
  cudaMalloc(&b, sizeof host);
  cudaMalloc(&c, sizeof host);
  cudaMemcpy(a, host, sizeof host, cudaMemcpyHostToDevice);
  cudaMemcpy(b, host, sizeof host, cudaMemcpyHostToDevice);
  dim3 grid(N / T, N / T), block(T, T);
  naive<<<grid, block>>>(a, b, c);
  cudaMemcpy(one, c, sizeof one, cudaMemcpyDeviceToHost);
  tiled<<<grid, block>>>(a, b, c);
  cudaMemcpy(other, c, sizeof other, cudaMemcpyDeviceToHost);
  cudaFree(a);
  cudaFree(b);
  cudaFree(c);

  int differ = 0;
  for (int i = 0; i < N * N; i++) differ += one[i] != other[i];
  printf("The two products differ in %d elements\n", differ);
  return differ != 0;
}
