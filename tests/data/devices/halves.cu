// Each of two devices fills a matrix, and cuBLAS multiplies them on the second.
#include <cublas_v2.h>

__global__ void fill(float* out, float first) { out[threadIdx.x] = first + threadIdx.x; }

__global__ void halve(float* out, const float* in) {
  float value = in[threadIdx.x];
  out[threadIdx.x] = value / 2;
}

int main() {
  float *far, *left, *right, *product, one = 1, zero = 0;
  cublasHandle_t handle;
  cudaMalloc(&far, 256);
  fill<<<1, 64>>>(far, 0);
  cudaSetDevice(1);
  cudaMalloc(&left, 256);
  cudaMalloc(&right, 256);
  cudaMalloc(&product, 256);
  fill<<<1, 64>>>(right, 1);
  cudaMemcpyPeer(left, 1, far, 0, 256);
  cublasCreate(&handle);
  cublasSgemm(handle, CUBLAS_OP_N, CUBLAS_OP_N, 6, 8, 4, &one, left, 8, right, 8, &zero, product, 8);
  halve<<<1, 6>>>(left, product);
  cudaDeviceSynchronize();
}
