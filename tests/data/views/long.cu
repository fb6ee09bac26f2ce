// A launch too large to keep whole, and then a program that never ends.
#include <cstdlib>

__global__ void number(int* out) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  out[i] = 3 * i;
}

int main(int argc, char** argv) {
  const int blocks = argc > 1 ? atoi(argv[1]) : 1;
  int* out;
  cudaMalloc(&out, blocks * 256 * sizeof(int));
  do {
    number<<<blocks, 256>>>(out);
    cudaDeviceSynchronize();
  } while (argc == 1);
}
