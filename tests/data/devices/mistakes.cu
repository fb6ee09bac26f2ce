// Each scene makes one mistake with two devices. Its line ends with the scene's name and the finding's kind.
#include <cstdio>
#include <cublas_v2.h>
#include <string>

__global__ void fill(float* out) { out[threadIdx.x] = 1; }
__global__ void twice(float* out, const float* in) {
  out[threadIdx.x] = 2 * in[threadIdx.x];  // no_access other_device
}
__global__ void halve(float* out, const float* in) {
  out[threadIdx.x] = in[threadIdx.x] / 2;  // pool other_device
}

int main(int, char** argv) {
  std::string scene = argv[1];
  int count;
  cudaGetDeviceCount(&count);
  if (count < 2) return 0;
  float *left, *right, *pinned, one = 1;
  cudaStream_t stream;
  cublasHandle_t handle;
  cudaMallocHost(&pinned, 128);
  cudaMalloc(&left, 128);
  cudaStreamCreate(&stream);
  cublasCreate(&handle);
  fill<<<1, 32>>>(left);
  if (scene != "no_wait") cudaDeviceSynchronize();
  cudaSetDevice(1);
  cudaMalloc(&right, 128);
  cudaMemset(right, 0, 128);
  if (scene == "no_access") twice<<<1, 32>>>(right, left);
  if (scene == "wrong_stream") fill<<<1, 32, 0, stream>>>(right);  // wrong_stream launch_failed
  if (scene == "no_wait") {
    cudaDeviceEnablePeerAccess(0, 0);
    twice<<<1, 32>>>(right, left);  // no_wait race
  }
  if (scene == "other_wait") {
    cudaMemcpyAsync(pinned, right, 128, cudaMemcpyDeviceToHost);
    cudaSetDevice(0);
    cudaDeviceSynchronize();
    printf("%g\n", pinned[0]);  // other_wait missing_sync
  }
  if (scene == "pool") {
    float* pooled;
    cudaMallocAsync(&pooled, 128, stream);
    cudaDeviceEnablePeerAccess(0, 0);
    halve<<<1, 32>>>(right, pooled);
  }
  if (scene == "third") cudaSetDevice(2);  // third call_failed
  if (scene == "handle") cublasSscal(handle, 32, &one, right, 1);  // handle call_failed
  if (scene == "operand") {
    cudaSetDevice(0);
    cublasSaxpy(handle, 32, &one, right, 1, left, 1);  // operand other_device
  }
  cudaFreeHost(pinned);
  cudaFree(left);
  cudaFree(right);
}
