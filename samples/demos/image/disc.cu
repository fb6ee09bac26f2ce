#include <cstdio>

__global__ void draw(unsigned char* image, int width, int height) {
  int col = blockIdx.x * blockDim.x + threadIdx.x;
  int row = blockIdx.y * blockDim.y + threadIdx.y;
  int dx = 2 * col - width + 1, dy = 2 * row - height + 1;
  int shade = dx * dx + dy * dy < 30 ? 255 : 60;
  if (col < width && row < height) image[row * width + col] = shade;
}

int main() {
  const int width = 10, height = 7;
  unsigned char* image;
  cudaMalloc(&image, width * height);

  dim3 block(4, 4);
  dim3 grid((width + 3) / 4, (height + 3) / 4);
  draw<<<grid, block>>>(image, width, height);

  unsigned char host[height][width];
  cudaMemcpy(host, image, sizeof host, cudaMemcpyDeviceToHost);
  cudaFree(image);
  for (auto& row : host) {
    for (unsigned char shade : row) printf(shade == 255 ? "##" : "..");
    printf("\n");
  }
}
