// Two launches of 16 million threads, for debugger.py. The second's blocks all add to the same bins.
__device__ float weigh(float value, int k) {
  float weighed = value / (k + 1);
  return weighed;
}

__global__ void smooth(const float* in, float* out, int n) {
  __shared__ float tile[1024];
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  tile[threadIdx.x] = in[i] + i;
  __syncthreads();
  float sum = 0;
  for (int k = 0; k < 16; k++) {
    sum += weigh(tile[(threadIdx.x + k) % 1024], k);
  }
  out[i] = sum;
}

__global__ void histogram(const float* in, int* bins, int* ranks) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  int bin = (int)in[i] % 256;
  int rank = atomicAdd(&bins[bin], 1);
  ranks[i] = rank;
}

int main() {
  const int n = 1 << 24;
  float *in, *out;
  int* bins;
  cudaMalloc(&in, n * sizeof(float));
  cudaMalloc(&out, n * sizeof(float));
  cudaMalloc(&bins, 256 * sizeof(int));
  cudaMemset(in, 0, n * sizeof(float));
  cudaMemset(bins, 0, 256 * sizeof(int));
  smooth<<<n / 1024, 1024>>>(in, out, n);
  histogram<<<n / 1024, 1024>>>(out, bins, (int*)in);
  return cudaDeviceSynchronize();
}
