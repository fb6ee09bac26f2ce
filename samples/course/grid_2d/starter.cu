__global__ void mirror(const float* in, float* out, int width, int height) {
  int x = blockIdx.x * blockDim.x + threadIdx.x;
  // Find y, guard both, and copy one pixel.
}
