const int THREADS = 128;
const int RADIUS = 3;

__global__ void stencil(const float* in, float* out, int n) {
  int i = blockIdx.x * THREADS + threadIdx.x;
  float sum = 0;
  for (int j = i - RADIUS; j <= i + RADIUS; j++) {
    if (j >= 0 && j < n) sum += in[j];
  }
  if (i < n) out[i] = sum;
}
