__global__ void matmul(const float* a, const float* b, float* c,
                       int m, int n, int k) {
  int col = blockIdx.x * blockDim.x + threadIdx.x;
  int row = blockIdx.y * blockDim.y + threadIdx.y;
  // Compute the element of c at this row and column.
}
