// Vector add: c = a + b, with one thread for each element.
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

__global__ void add(const float* a, const float* b, float* c, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  // The last block has more threads than there are elements left. They must do nothing.
  if (i < n) c[i] = a[i] + b[i];
}

int main() {
  const int n = 1000;
  const size_t bytes = n * sizeof(float);
  std::vector<float> a(n), b(n), c(n);
  for (int i = 0; i < n; i++) {
    a[i] = i;
    b[i] = 2 * i;
  }

  // 1. Make room on the GPU, and copy the inputs there.
  float *d_a, *d_b, *d_c;
  CHECK(cudaMalloc(&d_a, bytes));
  CHECK(cudaMalloc(&d_b, bytes));
  CHECK(cudaMalloc(&d_c, bytes));
  CHECK(cudaMemcpy(d_a, a.data(), bytes, cudaMemcpyHostToDevice));
  CHECK(cudaMemcpy(d_b, b.data(), bytes, cudaMemcpyHostToDevice));

  // 2. Launch enough blocks to cover n: the division rounds up.
  const int threads = 256;
  const int blocks = (n + threads - 1) / threads;
  add<<<blocks, threads>>>(d_a, d_b, d_c, n);
  CHECK(cudaGetLastError());

  // 3. Copy the result back. The copy waits for the kernel.
  CHECK(cudaMemcpy(c.data(), d_c, bytes, cudaMemcpyDeviceToHost));
  CHECK(cudaFree(d_a));
  CHECK(cudaFree(d_b));
  CHECK(cudaFree(d_c));

  int wrong = 0;
  for (int i = 0; i < n; i++) wrong += c[i] != a[i] + b[i];
  printf("%s: %d of %d sums are right\n", wrong ? "FAIL" : "PASS", n - wrong, n);
  return wrong ? 1 : 0;
}
