__global__ void blur(const unsigned char* in, unsigned char* out,
                     int width, int height) {
  int col = blockIdx.x * blockDim.x + threadIdx.x;
  int row = blockIdx.y * blockDim.y + threadIdx.y;
  if (col >= width || row >= height) return;
  out[row * width + col] = in[row * width + col];  // This only copies.
}
