__global__ void lift(const float* in, const float* offset, float* out,
                     int width, int height, int depth) {
  int x = blockIdx.x * blockDim.x + threadIdx.x;
  int y = blockIdx.y * blockDim.y + threadIdx.y;
  // Find z, guard all three, and work out the index.
}
