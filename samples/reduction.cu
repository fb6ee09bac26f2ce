// Reduction: each block sums its part as a tree in shared memory, then adds it to the total.
#include <cstdio>
#include <cstdlib>
#include <vector>

// Stops the program, with the line and the cause, if a CUDA call fails.
#define CHECK(call) check((call), __LINE__)
static void check(cudaError_t error, int line) {
  if (error == cudaSuccess) return;
  fprintf(stderr, "CUDA error at line %d: %s\n", line, cudaGetErrorString(error));
  exit(1);
}

const int THREADS = 256;  // A power of two, so that it halves evenly.

__global__ void sum(const int* values, int* total, int n) {
  __shared__ int partial[THREADS];
  int t = threadIdx.x;
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  partial[t] = i < n ? values[i] : 0;
  __syncthreads();

  // In each round the lower half adds in the upper half: 128 sums, then 64, ... then 1.
  for (int half = THREADS / 2; half > 0; half /= 2) {
    if (t < half) partial[t] += partial[t + half];
    __syncthreads();  // Outside the if: every thread of the block must reach a barrier.
  }

  // Blocks cannot wait for each other, so they add to the total atomically.
  if (t == 0) atomicAdd(total, partial[0]);
}

int main() {
  const int n = 2000;
  std::vector<int> values(n);
  int expected = 0;
  for (int i = 0; i < n; i++) {
    values[i] = i % 10;
    expected += values[i];
  }

  int *d_values, *d_total;
  CHECK(cudaMalloc(&d_values, n * sizeof(int)));
  CHECK(cudaMalloc(&d_total, sizeof(int)));
  CHECK(cudaMemcpy(d_values, values.data(), n * sizeof(int), cudaMemcpyHostToDevice));
  CHECK(cudaMemset(d_total, 0, sizeof(int)));  // cudaMalloc does not clear memory.

  const int blocks = (n + THREADS - 1) / THREADS;
  sum<<<blocks, THREADS>>>(d_values, d_total, n);
  CHECK(cudaGetLastError());

  int total;
  CHECK(cudaMemcpy(&total, d_total, sizeof(int), cudaMemcpyDeviceToHost));
  CHECK(cudaFree(d_values));
  CHECK(cudaFree(d_total));
  printf("%s: the sum is %d, and should be %d\n", total == expected ? "PASS" : "FAIL", total, expected);
  return total == expected ? 0 : 1;
}
