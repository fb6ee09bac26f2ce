__global__ void add(const float* a, const float* b, float* c, int n) {
  int i = threadIdx.x;  // This is right only in block 0.
  if (i < n) c[i] = a[i] + b[i];
}
