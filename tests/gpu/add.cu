// Vector add with the block size as a macro, and no error checking.
#include <cstdlib>
#include <initializer_list>

#ifndef BLOCK
#define BLOCK 256
#endif

__global__ void add(const float* a, const float* b, float* c, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) c[i] = a[i] + b[i];
}

int main(int argc, char** argv) {
  int n = argc > 1 ? atoi(argv[1]) : 1 << 24;
  float *a, *b, *c;
  for (float** buffer : {&a, &b, &c}) {
    cudaMalloc(buffer, n * sizeof(float));
    cudaMemset(*buffer, 0, n * sizeof(float));
  }
  add<<<(n + BLOCK - 1) / BLOCK, BLOCK>>>(a, b, c, n);
  cudaDeviceSynchronize();
  for (float* buffer : {a, b, c}) cudaFree(buffer);
}
