// Launches that a quick screening must give up on, each in its last blocks, and one that it passes.
#include <cstdio>
#include <cstring>
const int BLOCKS = 203, THREADS = 48, COUNT = BLOCKS * THREADS;

__global__ void sum_and_flag(const int* in, int* total, int* flag) {
  __shared__ int part[THREADS];
  part[threadIdx.x] = in[blockIdx.x * THREADS + threadIdx.x];
  __syncthreads();
  atomicAdd(total, part[THREADS - 1 - threadIdx.x]);
  if (blockIdx.x >= BLOCKS - 2) *flag = 1;
}

__global__ void neighbours(const int* in, int* out, int odd_block) {
  __shared__ int part[THREADS];
  int i = blockIdx.x * THREADS + threadIdx.x;
  part[threadIdx.x] = in[i];
  __syncthreads();
  out[i - (blockIdx.x == odd_block)] = part[THREADS - 1 - threadIdx.x] + i;  // OVERLAPS
}

__global__ void hasty(const int* in, int* out) {
  __shared__ int part[THREADS];
  int i = blockIdx.x * THREADS + threadIdx.x;
  part[threadIdx.x] = in[i] + i;
  if (blockIdx.x != BLOCKS - 1) __syncthreads();
  out[i] = part[THREADS - 1 - threadIdx.x];  // HASTY
}

__global__ void half_filled(const int* in, int* out) {
  __shared__ int part[THREADS];
  int i = blockIdx.x * THREADS + threadIdx.x;
  if (blockIdx.x != BLOCKS - 2 || threadIdx.x > 0) part[threadIdx.x] = in[i];
  __syncthreads();
  out[i] = part[THREADS - 1 - threadIdx.x];  // HALF_FILLED
}

// The keys choose one thread of each pair, in other pairs in every block. In the odd block they choose both.
__global__ void payload(int* out, int odd_block) {
  __shared__ int keys[THREADS], values[THREADS];
  int t = threadIdx.x, i = blockIdx.x * THREADS + t;
  keys[t] = blockIdx.x == odd_block ? 0 : i * i * 2654435761u, values[t] = i;
  __syncthreads();
  if (keys[t] >= keys[t ^ 1]) values[t] = values[t ^ 1] + 1;  // PAYLOAD
  __syncthreads();
  out[i] = values[t];
}

__global__ void increment(const int* in, long long distance, int* out) {
  int i = blockIdx.x * THREADS + threadIdx.x;
  out[i] = in[distance + i] + 1;
}

int main(int, char** argv) {
  static int ones[COUNT];
  for (int& it : ones) it = 1;
  int *in, *out, *total, *many, results[2];
  cudaMalloc(&many, 20 * sizeof ones);
  cudaMalloc(&in, sizeof ones), cudaMalloc(&out, sizeof ones), cudaMalloc(&total, sizeof(int));
  cudaMemcpy(in, ones, sizeof ones, cudaMemcpyHostToDevice);
  cudaMemset(out, 0, sizeof ones), cudaMemset(total, 0, sizeof(int));
  if (!strcmp(argv[1], "overlap")) neighbours<<<BLOCKS, THREADS>>>(in, out, BLOCKS - 2);
  if (!strcmp(argv[1], "hasty")) hasty<<<BLOCKS, THREADS>>>(in, out);
  if (!strcmp(argv[1], "half_filled")) half_filled<<<BLOCKS, THREADS>>>(in, out);
  if (!strcmp(argv[1], "payload")) payload<<<20 * BLOCKS, THREADS>>>(many, 20 * BLOCKS - 2);
  if (!strcmp(argv[1], "results")) {
    payload<<<20 * BLOCKS, THREADS>>>(many, -1);
    neighbours<<<BLOCKS, THREADS>>>(in, out, -1);
    sum_and_flag<<<BLOCKS, THREADS>>>(in, total, out + 1);
    increment<<<BLOCKS, THREADS>>>(in, out - in, out);
    cudaMemcpy(&results[0], total, sizeof(int), cudaMemcpyDeviceToHost);
    cudaMemcpy(&results[1], out, sizeof(int), cudaMemcpyDeviceToHost);
    printf("%d %d\n", results[0], results[1]);
  }
  cudaFree(in), cudaFree(out), cudaFree(total), cudaFree(many);
}
