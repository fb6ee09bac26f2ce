#include <cstdio>
#include <vector>
#define COUNT 64
__constant__ int step;
template <class T> __global__ void fill(T* data) {
  T value = threadIdx.x * step;
  data[threadIdx.x] = value;
}
__global__ void shift(const int* data, int* out) {
  int i = threadIdx.x;
  out[i] = data[i] + 1;
}
int main() {
  FILE* runs = fopen("runs", "a");
  fputc('x', runs);
  fclose(runs);
  std::vector<int> steps{3};
  cudaMemcpyToSymbol(step, steps.data(), sizeof(int));
  int *data, *out;
  cudaMalloc(&data, COUNT * sizeof(int));
  cudaMalloc(&out, COUNT * sizeof(int));
  fill<<<1, COUNT>>>(data);
  shift<<<1, COUNT>>>(data, out);
  return cudaDeviceSynchronize();
}
