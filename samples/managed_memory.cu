// Managed memory: one pointer that works on both the CPU and the GPU, with no copies to write.
#include <cstdio>
#include <cstdlib>

// Stops the program, with the line and the cause, if a CUDA call fails.
#define CHECK(call) check((call), __LINE__)
static void check(cudaError_t error, int line) {
  if (error == cudaSuccess) return;
  fprintf(stderr, "CUDA error at line %d: %s\n", line, cudaGetErrorString(error));
  exit(1);
}

__global__ void square(int* values, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) values[i] *= values[i];
}

int main() {
  const int n = 1000;

  // The driver moves these pages to whichever processor touches them.
  int* values;
  CHECK(cudaMallocManaged(&values, n * sizeof(int)));
  for (int i = 0; i < n; i++) values[i] = i;

  const int threads = 128;
  const int blocks = (n + threads - 1) / threads;
  square<<<blocks, threads>>>(values, n);
  CHECK(cudaGetLastError());

  // A launch returns at once, and here no cudaMemcpy waits for it. Wait before reading.
  CHECK(cudaDeviceSynchronize());

  int wrong = 0;
  for (int i = 0; i < n; i++) wrong += values[i] != i * i;
  CHECK(cudaFree(values));
  printf("%s: %d of %d squares are right\n", wrong ? "FAIL" : "PASS", n - wrong, n);
  return wrong ? 1 : 0;
}
