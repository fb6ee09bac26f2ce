// Wrong: threads that share a bin overwrite each other.
__global__ void histogram(const int* values, int* bins, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) {
    bins[values[i]]++;
  }
}
