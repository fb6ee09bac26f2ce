// 3D indexing: a 3D grid of 3D blocks fills a volume that is stored as one flat array.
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

// Labels each cell with its own coordinates: x = 3, y = 2, z = 1 holds 10203.
__global__ void label(int* volume, int width, int height, int depth) {
  int x = blockIdx.x * blockDim.x + threadIdx.x;
  int y = blockIdx.y * blockDim.y + threadIdx.y;
  int z = blockIdx.z * blockDim.z + threadIdx.z;
  if (x < width && y < height && z < depth) {
    // Skip z whole slices, then y whole rows, then x cells.
    int i = (z * height + y) * width + x;
    volume[i] = z * 10000 + y * 100 + x;
  }
}

int main() {
  const int width = 20;
  const int height = 10;
  const int depth = 6;
  const int n = width * height * depth;
  std::vector<int> volume(n);

  int* d_volume;
  CHECK(cudaMalloc(&d_volume, n * sizeof(int)));

  // The limit of 1024 threads a block is on the product: this block has 8 * 4 * 4 = 128.
  dim3 block(8, 4, 4);
  dim3 grid((width + block.x - 1) / block.x, (height + block.y - 1) / block.y, (depth + block.z - 1) / block.z);
  label<<<grid, block>>>(d_volume, width, height, depth);
  CHECK(cudaGetLastError());

  CHECK(cudaMemcpy(volume.data(), d_volume, n * sizeof(int), cudaMemcpyDeviceToHost));
  CHECK(cudaFree(d_volume));

  int wrong = 0;
  for (int i = 0; i < n; i++) {
    int x = i % width, y = i / width % height, z = i / (width * height);
    wrong += volume[i] != z * 10000 + y * 100 + x;
  }
  printf("%s: %d of %d cells are right\n", wrong ? "FAIL" : "PASS", n - wrong, n);
  return wrong ? 1 : 0;
}
