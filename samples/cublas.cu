// cuBLAS: a matrix product from NVIDIA's library, with no kernel of our own.
#include <cublas_v2.h>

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

// cuBLAS has its own type of result.
static void check(cublasStatus_t status, int line) {
  if (status == CUBLAS_STATUS_SUCCESS) return;
  fprintf(stderr, "cuBLAS error at line %d: %s\n", line, cublasGetStatusString(status));
  exit(1);
}

int main() {
  const int n = 64;
  const size_t bytes = n * n * sizeof(float);
  // Small whole numbers keep every sum exact, so the check can use ==.
  std::vector<float> a(n * n), b(n * n), c(n * n);
  for (int i = 0; i < n * n; i++) {
    a[i] = i % 7;
    b[i] = i % 11;
  }

  float *d_a, *d_b, *d_c;
  CHECK(cudaMalloc(&d_a, bytes));
  CHECK(cudaMalloc(&d_b, bytes));
  CHECK(cudaMalloc(&d_c, bytes));
  CHECK(cudaMemcpy(d_a, a.data(), bytes, cudaMemcpyHostToDevice));
  CHECK(cudaMemcpy(d_b, b.data(), bytes, cudaMemcpyHostToDevice));

  cublasHandle_t handle;
  CHECK(cublasCreate(&handle));

  // cuBLAS stores matrices by column, so it sees our row-major ones transposed.
  // Asking it for b * a therefore leaves a * b in c, by row.
  const float alpha = 1, beta = 0;
  CHECK(cublasSgemm(handle, CUBLAS_OP_N, CUBLAS_OP_N, n, n, n, &alpha, d_b, n, d_a, n, &beta, d_c, n));

  CHECK(cudaMemcpy(c.data(), d_c, bytes, cudaMemcpyDeviceToHost));
  CHECK(cublasDestroy(handle));
  CHECK(cudaFree(d_a));
  CHECK(cudaFree(d_b));
  CHECK(cudaFree(d_c));

  int wrong = 0;
  for (int row = 0; row < n; row++) {
    for (int col = 0; col < n; col++) {
      float sum = 0;
      for (int k = 0; k < n; k++) sum += a[row * n + k] * b[k * n + col];
      wrong += c[row * n + col] != sum;
    }
  }
  printf("%s: %d of %d elements are right\n", wrong ? "FAIL" : "PASS", n * n - wrong, n * n);
  return wrong ? 1 : 0;
}
