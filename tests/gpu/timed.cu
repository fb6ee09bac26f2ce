// timed LAUNCHES ROUNDS: launches a kernel, and prints what CUDA events make of each launch.
// With no ROUNDS, the kernel is empty and nothing is timed.
#include <cstdio>
#include <cstdlib>

__global__ void spin(float* out, int rounds) {
  float x = threadIdx.x;
  for (int i = 0; i < rounds; i++) x = x * 0.999f + 1;
  if (rounds) out[threadIdx.x] = x;
}

int main(int argc, char** argv) {
  int launches = atoi(argv[1]), rounds = argc > 2 ? atoi(argv[2]) : 0;
  float* out;
  cudaMalloc(&out, 1024);
  cudaEvent_t start, stop;
  cudaEventCreate(&start);
  cudaEventCreate(&stop);
  spin<<<1, 32>>>(out, 0);
  for (int i = 0; i < launches; i++) {
    if (rounds) {
      // On an idle GPU the events would also time the host's making of the launch.
      spin<<<1, 32>>>(out, rounds);
      cudaEventRecord(start);
    }
    spin<<<1, 32>>>(out, rounds);
    if (!rounds) continue;
    cudaEventRecord(stop);
    cudaEventSynchronize(stop);
    float milliseconds;
    cudaEventElapsedTime(&milliseconds, start, stop);
    printf("%f\n", milliseconds);
  }
  return cudaFree(out);
}
