// Tensor cores: each warp makes one 16 × 16 tile of a matrix product, from halves.
#include <cuda_fp16.h>
#include <mma.h>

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

const int TILE = 16;

// A block is one warp. A fragment is a tile that is spread over the warp's 32 lanes.
__global__ void multiply(const half* a, const half* b, float* c, int n) {
  using namespace nvcuda::wmma;
  int row = blockIdx.y * TILE, col = blockIdx.x * TILE;
  fragment<matrix_a, TILE, TILE, TILE, half, row_major> left;
  fragment<matrix_b, TILE, TILE, TILE, half, row_major> right;
  fragment<accumulator, TILE, TILE, TILE, float> sum;
  fill_fragment(sum, 0);
  for (int k = 0; k < n; k += TILE) {
    load_matrix_sync(left, a + row * n + k, n);
    load_matrix_sync(right, b + k * n + col, n);
    mma_sync(sum, left, right, sum);
  }
  store_matrix_sync(c + row * n + col, sum, n, mem_row_major);
}

int main() {
  const int n = 4 * TILE;
  // Small whole numbers keep every sum exact, so the check can use ==.
  std::vector<half> a(n * n), b(n * n);
  std::vector<float> c(n * n);
  for (int i = 0; i < n * n; i++) {
    a[i] = i % 7;
    b[i] = i % 11;
  }

  half *d_a, *d_b;
  float* d_c;
  CHECK(cudaMalloc(&d_a, n * n * sizeof(half)));
  CHECK(cudaMalloc(&d_b, n * n * sizeof(half)));
  CHECK(cudaMalloc(&d_c, n * n * sizeof(float)));
  CHECK(cudaMemcpy(d_a, a.data(), n * n * sizeof(half), cudaMemcpyHostToDevice));
  CHECK(cudaMemcpy(d_b, b.data(), n * n * sizeof(half), cudaMemcpyHostToDevice));

  multiply<<<dim3(n / TILE, n / TILE), 32>>>(d_a, d_b, d_c, n);
  CHECK(cudaGetLastError());

  CHECK(cudaMemcpy(c.data(), d_c, n * n * sizeof(float), cudaMemcpyDeviceToHost));
  CHECK(cudaFree(d_a));
  CHECK(cudaFree(d_b));
  CHECK(cudaFree(d_c));

  int wrong = 0;
  for (int row = 0; row < n; row++) {
    for (int col = 0; col < n; col++) {
      float sum = 0;
      for (int k = 0; k < n; k++) sum += float(a[row * n + k]) * float(b[k * n + col]);
      wrong += c[row * n + col] != sum;
    }
  }
  printf("%s: %d of %d elements are right\n", wrong ? "FAIL" : "PASS", n * n - wrong, n * n);
  return wrong ? 1 : 0;
}
