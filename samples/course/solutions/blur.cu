__global__ void blur(const unsigned char* in, unsigned char* out,
                     int width, int height) {
  int col = blockIdx.x * blockDim.x + threadIdx.x;
  int row = blockIdx.y * blockDim.y + threadIdx.y;
  if (col >= width || row >= height) return;
  int sum = 0, count = 0;
  for (int dy = -1; dy <= 1; dy++) {
    for (int dx = -1; dx <= 1; dx++) {
      int y = row + dy, x = col + dx;
      if (y >= 0 && y < height && x >= 0 && x < width) {
        sum += in[y * width + x];
        count++;
      }
    }
  }
  out[row * width + col] = sum / count;
}
