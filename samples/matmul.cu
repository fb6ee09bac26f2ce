// Tiled matrix product: a block loads each tile once into shared memory, and uses it many times.
// Give it a number of seconds as an argument to keep the GPU busy for that long.
#include <chrono>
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

__global__ void matmul(const float* a, const float* b, float* c, int n) {
  __shared__ float a_tile[TILE][TILE];
  __shared__ float b_tile[TILE][TILE];
  int row = blockIdx.y * TILE + threadIdx.y;
  int col = blockIdx.x * TILE + threadIdx.x;

  float sum = 0;
  for (int start = 0; start < n; start += TILE) {
    // Each thread loads one element of each tile, or 0 past the matrix's edge.
    int a_col = start + threadIdx.x;
    int b_row = start + threadIdx.y;
    a_tile[threadIdx.y][threadIdx.x] = row < n && a_col < n ? a[row * n + a_col] : 0;
    b_tile[threadIdx.y][threadIdx.x] = b_row < n && col < n ? b[b_row * n + col] : 0;
    __syncthreads();  // The tiles are whole before anyone reads them.

    for (int k = 0; k < TILE; k++) sum += a_tile[threadIdx.y][k] * b_tile[k][threadIdx.x];
    __syncthreads();  // Everyone has finished before the tiles are overwritten.
  }
  if (row < n && col < n) c[row * n + col] = sum;
}

// Multiplies large matrices again and again. Watch memory and utilization rise in the GPU pane.
static void keep_busy(double seconds) {
  const int n = 4096;
  const size_t bytes = 3 * n * n * sizeof(float);
  float* d_all;
  CHECK(cudaMalloc(&d_all, bytes));
  CHECK(cudaMemset(d_all, 0, bytes));

  int products = 0;
  auto end = std::chrono::steady_clock::now() + std::chrono::duration<double>(seconds);
  for (; std::chrono::steady_clock::now() < end; products++) {
    matmul<<<dim3(n / TILE, n / TILE), dim3(TILE, TILE)>>>(d_all, d_all + n * n, d_all + 2 * n * n, n);
    CHECK(cudaGetLastError());
    CHECK(cudaDeviceSynchronize());
  }
  CHECK(cudaFree(d_all));
  printf("%d products of %d x %d matrices\n", products, n, n);
}

int main(int argc, char** argv) {
  const int n = 60;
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

  dim3 block(TILE, TILE);
  dim3 grid((n + TILE - 1) / TILE, (n + TILE - 1) / TILE);
  matmul<<<grid, block>>>(d_a, d_b, d_c, n);
  CHECK(cudaGetLastError());

  CHECK(cudaMemcpy(c.data(), d_c, bytes, cudaMemcpyDeviceToHost));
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

  if (argc > 1) keep_busy(atof(argv[1]));
  return wrong ? 1 : 0;
}
