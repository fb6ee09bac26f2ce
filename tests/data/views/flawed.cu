// One small kernel for each thing that a picture should make stand out.
__global__ void early(int* out, int n) {
  int t = threadIdx.x;
  if (t >= n) return;
  int sum = 0;
#pragma unroll 1
  for (int k = 0; k <= t % 4; k++)
    sum += out[k + 64];
  if (t % 2 == 0)
    out[t] = sum;
}

__global__ void conflict(float* out) {
  __shared__ float tile[32][32];
  tile[threadIdx.x][0] = threadIdx.x;
  __syncthreads();
  out[threadIdx.x / 2] = tile[5][0];
}

__global__ void scale(float* image, int height, int width) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x < width && y < height) image[y * width + x] = x;
}

__global__ void unguarded(float* last) {
  last[blockIdx.x * blockDim.x + threadIdx.x] = 7;
}

int main() {
  int* numbers;
  float *few, *image, *last;
  cudaMalloc(&numbers, 68 * sizeof(int));
  cudaMalloc(&few, 16 * sizeof(float));
  cudaMalloc(&image, 12 * 20 * sizeof(float));
  cudaMalloc(&last, 50 * sizeof(float));
  cudaMemset(numbers, 0, 68 * sizeof(int));
  early<<<1, 96>>>(numbers, 40);
  conflict<<<1, 32>>>(few);
  scale<<<dim3(3, 2), dim3(8, 8)>>>(image, 12, 20);
  unguarded<<<2, 32>>>(last);
  cudaDeviceSynchronize();
}
