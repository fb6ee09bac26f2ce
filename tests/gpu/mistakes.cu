// One mistake for each argument. Those that end in "checked" are noticed by the program itself.
#include <cstdio>
#include <cstdlib>
#include <string>

__global__ void add(float* a, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) a[i] += 1;
}

template <class T>
__global__ void scale(T* a) { a[threadIdx.x] *= 2; }

__global__ void half_arrive(float* a) {
  if (threadIdx.x < 16) __syncwarp(0xffff0000);
  a[threadIdx.x] = 1;
}

int main(int argc, char** argv) {
  std::string mistake = argc > 1 ? argv[1] : "";
  float *a, *huge, host[4];
  cudaMalloc(&a, 4096);
  cudaMemset(a, 0, 4096);
  if (mistake == "threads") add<<<1, 3000>>>(a, 1000);
  if (mistake == "template") scale<<<1, 2048>>>(a);
  if (mistake == "shared") add<<<1, 32, 100000>>>(a, 32);
  if (mistake == "malloc") cudaMalloc(&huge, 1ull << 50);
  if (mistake == "copy") cudaMemcpy(host, a, 1 << 20, cudaMemcpyDeviceToHost);
  if (mistake == "null") add<<<1, 32>>>(nullptr, 32);
  if (mistake == "barrier") half_arrive<<<1, 32>>>(a);
  if (mistake == "loop") for (int i = 0; i < 100000; i++) add<<<0, 32>>>(a, 32);
  if (mistake == "malloc_checked" && cudaMalloc(&huge, 1ull << 50)) puts("no room");
  if (mistake == "threads_checked") {
    add<<<1, 3000>>>(a, 1000);
    if (cudaGetLastError()) return 3;
  }
  if (mistake == "state") {
    add<<<1, 3000>>>(a, 1000);
    for (int i = 0; i < 2; i++) puts(cudaGetErrorName(cudaGetLastError()));
  }
  if (mistake == "many") for (int i = 0; i < 30000; i++) add<<<4, 256>>>(a, 1000);
  cudaDeviceSynchronize();
  if (mistake != "leak") cudaFree(a);
}
