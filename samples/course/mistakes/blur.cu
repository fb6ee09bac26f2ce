// Wrong: at an edge there are fewer than 9 pixels.
__global__ void blur(const unsigned char* in, unsigned char* out,
                     int width, int height) {
  int col = blockIdx.x * blockDim.x + threadIdx.x;
  int row = blockIdx.y * blockDim.y + threadIdx.y;
  if (col >= width || row >= height) return;
  int sum = 0;
  for (int dy = -1; dy <= 1; dy++) {
    for (int dx = -1; dx <= 1; dx++) {
      int y = row + dy, x = col + dx;
      if (y >= 0 && y < height && x >= 0 && x < width) {
        sum += in[y * width + x];
      }
    }
  }
  out[row * width + col] = sum / 9;
}
