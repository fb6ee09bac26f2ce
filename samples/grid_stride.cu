// Grid-stride loop: a fixed number of threads covers an array of any length.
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

__global__ void saxpy(float a, const float* x, float* y, int n) {
  // Each thread starts at its own element, then jumps over those of all the other threads.
  // So neighbouring threads always touch neighbouring elements, which memory serves fastest.
  int stride = gridDim.x * blockDim.x;
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += stride) {
    y[i] = a * x[i] + y[i];
  }
}

int main() {
  const int n = 2000;
  const size_t bytes = n * sizeof(float);
  std::vector<float> x(n), y(n, 1.0f);
  for (int i = 0; i < n; i++) x[i] = i;

  float *d_x, *d_y;
  CHECK(cudaMalloc(&d_x, bytes));
  CHECK(cudaMalloc(&d_y, bytes));
  CHECK(cudaMemcpy(d_x, x.data(), bytes, cudaMemcpyHostToDevice));
  CHECK(cudaMemcpy(d_y, y.data(), bytes, cudaMemcpyHostToDevice));

  // 512 threads for 2000 elements. Any other shape gives the same answer: try <<<1, 1>>>.
  saxpy<<<4, 128>>>(2.0f, d_x, d_y, n);
  CHECK(cudaGetLastError());

  CHECK(cudaMemcpy(y.data(), d_y, bytes, cudaMemcpyDeviceToHost));
  CHECK(cudaFree(d_x));
  CHECK(cudaFree(d_y));

  int wrong = 0;
  for (int i = 0; i < n; i++) wrong += y[i] != 2.0f * x[i] + 1.0f;
  printf("%s: %d of %d elements are right\n", wrong ? "FAIL" : "PASS", n - wrong, n);
  return wrong ? 1 : 0;
}
