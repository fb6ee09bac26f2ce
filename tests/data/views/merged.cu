// The compiler makes one wide read of each thread's four.
__global__ void fours(const float* in, float* out) {
  __shared__ float row[128];
  for (int i = 0; i < 4; ++i) row[i * 32 + threadIdx.x] = in[i * 32 + threadIdx.x + 1];
  __syncthreads();
  float sum = 0;
  for (int i = 0; i < 4; ++i) sum += row[threadIdx.x * 4 + i];
  out[threadIdx.x] = sum;
}

int main() {
  float *in, *out;
  cudaMalloc(&in, 129 * sizeof(float));
  cudaMalloc(&out, 32 * sizeof(float));
  cudaMemset(in, 0, 129 * sizeof(float));
  fours<<<1, 32>>>(in, out);
  cudaFree(in);
  cudaFree(out);
}
