// Histogram: many threads count into a few bins, so they need atomics.
#include <cstdio>
#include <cstdlib>
#include <string>
#include <vector>

// Stops the program, with the line and the cause, if a CUDA call fails.
#define CHECK(call) check((call), __LINE__)
static void check(cudaError_t error, int line) {
  if (error == cudaSuccess) return;
  fprintf(stderr, "CUDA error at line %d: %s\n", line, cudaGetErrorString(error));
  exit(1);
}

const int BINS = 11;  // Two dice add up to between 2 and 12.

__global__ void histogram(const int* rolls, int* bins, int n) {
  // Each block counts in its own copy first, where atomics are fast and few threads compete.
  __shared__ int block_bins[BINS];
  if (threadIdx.x < BINS) block_bins[threadIdx.x] = 0;
  __syncthreads();

  int i = blockIdx.x * blockDim.x + threadIdx.x;
  // With a plain ++, two threads could read the same count, and one roll would be lost.
  if (i < n) atomicAdd(&block_bins[rolls[i] - 2], 1);
  __syncthreads();

  if (threadIdx.x < BINS) atomicAdd(&bins[threadIdx.x], block_bins[threadIdx.x]);
}

int main() {
  const int n = 4000;
  std::vector<int> rolls(n);
  int expected[BINS] = {};
  for (int& roll : rolls) {
    roll = rand() % 6 + rand() % 6 + 2;
    expected[roll - 2]++;
  }

  int *d_rolls, *d_bins;
  CHECK(cudaMalloc(&d_rolls, n * sizeof(int)));
  CHECK(cudaMalloc(&d_bins, sizeof expected));
  CHECK(cudaMemcpy(d_rolls, rolls.data(), n * sizeof(int), cudaMemcpyHostToDevice));
  CHECK(cudaMemset(d_bins, 0, sizeof expected));

  const int threads = 256;
  const int blocks = (n + threads - 1) / threads;
  histogram<<<blocks, threads>>>(d_rolls, d_bins, n);
  CHECK(cudaGetLastError());

  int bins[BINS];
  CHECK(cudaMemcpy(bins, d_bins, sizeof bins, cudaMemcpyDeviceToHost));
  CHECK(cudaFree(d_rolls));
  CHECK(cudaFree(d_bins));

  int wrong = 0;
  for (int bin = 0; bin < BINS; bin++) {
    printf("%2d %4d %s\n", bin + 2, bins[bin], std::string(bins[bin] / 20, '#').c_str());
    wrong += bins[bin] != expected[bin];
  }
  printf("%s: %d of %d bins are right\n", wrong ? "FAIL" : "PASS", BINS - wrong, BINS);
  return wrong ? 1 : 0;
}
