// Wrong: z has no guard.
__global__ void lift(const float* in, const float* offset, float* out,
                     int width, int height, int depth) {
  int x = blockIdx.x * blockDim.x + threadIdx.x;
  int y = blockIdx.y * blockDim.y + threadIdx.y;
  int z = blockIdx.z * blockDim.z + threadIdx.z;
  if (x < width && y < height) {
    int i = z * width * height + y * width + x;
    out[i] = in[i] + offset[z];
  }
}
