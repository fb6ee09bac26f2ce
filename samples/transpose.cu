// Transpose: the same result two ways, to show coalescing and shared-memory banks.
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

const int TILE = 32;

// A warp reads along a row, which is fast, but writes down a column: 32 scattered pieces.
__global__ void transpose_naive(const float* in, float* out, int n) {
  int x = blockIdx.x * blockDim.x + threadIdx.x;
  int y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x < n && y < n) out[x * n + y] = in[y * n + x];
}

// The block turns its tile over in shared memory, so it both reads and writes along rows.
__global__ void transpose_tiled(const float* in, float* out, int n) {
  // The spare column puts the 32 elements of a column in 32 different banks.
  __shared__ float tile[TILE][TILE + 1];

  int x = blockIdx.x * TILE + threadIdx.x;
  int y = blockIdx.y * TILE + threadIdx.y;
  if (x < n && y < n) tile[threadIdx.y][threadIdx.x] = in[y * n + x];

  __syncthreads();  // Each thread is about to read what another one wrote.

  int out_x = blockIdx.y * TILE + threadIdx.x;
  int out_y = blockIdx.x * TILE + threadIdx.y;
  if (out_x < n && out_y < n) out[out_y * n + out_x] = tile[threadIdx.x][threadIdx.y];
}

static int count_wrong(const std::vector<float>& in, const float* d_out, int n) {
  std::vector<float> out(n * n);
  CHECK(cudaMemcpy(out.data(), d_out, n * n * sizeof(float), cudaMemcpyDeviceToHost));
  int wrong = 0;
  for (int y = 0; y < n; y++)
    for (int x = 0; x < n; x++) wrong += out[x * n + y] != in[y * n + x];
  return wrong;
}

int main() {
  const int n = 128;
  const size_t bytes = n * n * sizeof(float);
  std::vector<float> in(n * n);
  for (int i = 0; i < n * n; i++) in[i] = i;

  float *d_in, *d_out;
  CHECK(cudaMalloc(&d_in, bytes));
  CHECK(cudaMalloc(&d_out, bytes));
  CHECK(cudaMemcpy(d_in, in.data(), bytes, cudaMemcpyHostToDevice));

  dim3 block(TILE, TILE);
  dim3 grid((n + TILE - 1) / TILE, (n + TILE - 1) / TILE);

  transpose_naive<<<grid, block>>>(d_in, d_out, n);
  CHECK(cudaGetLastError());
  int wrong = count_wrong(in, d_out, n);

  CHECK(cudaMemset(d_out, 0, bytes));  // The second kernel must not pass on the first one's work.
  transpose_tiled<<<grid, block>>>(d_in, d_out, n);
  CHECK(cudaGetLastError());
  wrong += count_wrong(in, d_out, n);

  CHECK(cudaFree(d_in));
  CHECK(cudaFree(d_out));
  printf("%s: %d wrong elements in two transposes of %d x %d\n", wrong ? "FAIL" : "PASS", wrong, n, n);
  return wrong ? 1 : 0;
}
