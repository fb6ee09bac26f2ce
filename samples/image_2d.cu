// A 2D image: a 2D grid of 2D blocks draws a ring, with one thread for each pixel.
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

// __host__ __device__ compiles a function for both sides, so the CPU can check the GPU.
__host__ __device__ char shade(int x, int y, int width, int height) {
  int dx = x - width / 2;
  int dy = 2 * (y - height / 2);  // A character is about twice as tall as it is wide.
  int squared = dx * dx + dy * dy;
  return squared < 64 ? '+' : squared < 256 ? '#' : '.';
}

__global__ void draw(char* image, int width, int height) {
  int x = blockIdx.x * blockDim.x + threadIdx.x;
  int y = blockIdx.y * blockDim.y + threadIdx.y;
  // The grid overhangs the image on the right and at the bottom, so check both.
  if (x < width && y < height) {
    image[y * width + x] = shade(x, y, width, height);  // Rows lie one after another.
  }
}

int main() {
  const int width = 60;
  const int height = 19;
  std::vector<char> image(width * height);

  char* d_image;
  CHECK(cudaMalloc(&d_image, image.size()));

  dim3 block(16, 8);
  dim3 grid((width + block.x - 1) / block.x, (height + block.y - 1) / block.y);
  draw<<<grid, block>>>(d_image, width, height);
  CHECK(cudaGetLastError());

  CHECK(cudaMemcpy(image.data(), d_image, image.size(), cudaMemcpyDeviceToHost));
  CHECK(cudaFree(d_image));

  int wrong = 0;
  for (int y = 0; y < height; y++) {
    printf("%.*s\n", width, &image[y * width]);
    for (int x = 0; x < width; x++) wrong += image[y * width + x] != shade(x, y, width, height);
  }
  printf("%s: %d of %d pixels are right\n", wrong ? "FAIL" : "PASS", width * height - wrong, width * height);
  return wrong ? 1 : 0;
}
