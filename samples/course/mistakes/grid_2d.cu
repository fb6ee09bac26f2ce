// Wrong: a row is width pixels long, not height.
__global__ void mirror(const float* in, float* out, int width, int height) {
  int x = blockIdx.x * blockDim.x + threadIdx.x;
  int y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x < width && y < height) {
    out[y * width + x] = in[y * height + (width - 1 - x)];
  }
}
