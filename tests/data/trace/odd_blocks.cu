// Blocks that are no whole number of warps, which a trace without pictures runs several to a warp.
#include <cstdlib>

__global__ void mixed(const float* a, const float* b, float* c, int count) {
  __shared__ float tile[400];
  int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;
  tile[4 * t] = a[i];
  __syncthreads();
  if (i >= count) return;
  float sum = tile[4 * (blockDim.x - 1 - t)];
  for (int k = 0; k < (int)a[i] % 3; ++k) sum += b[(int)a[i + k] * 5];
  sum += (i % 3 ? a : b)[i];
  if (t % 5 < 2) c[2 * i] = sum;
}

int main() {
  const int room = 40000;
  float *host = (float*)malloc(room * sizeof(float)), *buffers[3];
  for (int i = 0; i < room; ++i) host[i] = i * 37 % 1009;
  for (float*& buffer : buffers) {
    cudaMalloc(&buffer, room * sizeof(float));
    cudaMemcpy(buffer, host, room * sizeof(float), cudaMemcpyHostToDevice);
  }
  for (int threads : {1, 7, 33, 100}) mixed<<<151, threads>>>(buffers[0], buffers[1], buffers[2], 150 * threads - 3);
  for (float* buffer : buffers) cudaFree(buffer);
  free(host);
}
