// Hello: a first kernel, in which every thread says who it is.
#include <cstdio>
#include <cstdlib>

// Stops the program, with the line and the cause, if a CUDA call fails.
#define CHECK(call) check((call), __LINE__)
static void check(cudaError_t error, int line) {
  if (error == cudaSuccess) return;
  fprintf(stderr, "CUDA error at line %d: %s\n", line, cudaGetErrorString(error));
  exit(1);
}

// __global__ marks a kernel: the CPU launches it, and every thread on the GPU runs it once.
__global__ void hello(int* present) {
  // threadIdx.x starts again at 0 in each block, so skip the threads of the blocks before.
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  printf("Hello from block %d, thread %d: I am number %d\n", blockIdx.x, threadIdx.x, i);
  present[i] = 1;
}

int main() {
  const int blocks = 2;
  const int threads = 4;
  int present[blocks * threads];

  // The GPU has its own memory. The d_ prefix is a reminder that only kernels may use it.
  int* d_present;
  CHECK(cudaMalloc(&d_present, sizeof present));
  CHECK(cudaMemset(d_present, 0, sizeof present));

  hello<<<blocks, threads>>>(d_present);  // Blocks may run in any order.
  CHECK(cudaGetLastError());              // Did the launch start?
  CHECK(cudaDeviceSynchronize());         // Wait for it. Did it finish?

  CHECK(cudaMemcpy(present, d_present, sizeof present, cudaMemcpyDeviceToHost));
  CHECK(cudaFree(d_present));

  int ran = 0;
  for (int flag : present) ran += flag;
  printf("%s: %d of %d threads ran\n", ran == blocks * threads ? "PASS" : "FAIL", ran, blocks * threads);
  return ran == blocks * threads ? 0 : 1;
}
