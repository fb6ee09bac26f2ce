// Device info: ask the runtime which GPUs there are, and what limits a launch on each.
#include <cstdio>
#include <cstdlib>

// Stops the program, with the line and the cause, if a CUDA call fails.
#define CHECK(call) check((call), __LINE__)
static void check(cudaError_t error, int line) {
  if (error == cudaSuccess) return;
  fprintf(stderr, "CUDA error at line %d: %s\n", line, cudaGetErrorString(error));
  exit(1);
}

int main() {
  int count = 0;
  CHECK(cudaGetDeviceCount(&count));

  for (int device = 0; device < count; device++) {
    cudaDeviceProp p;
    CHECK(cudaGetDeviceProperties(&p, device));
    printf("GPU %d: %s\n", device, p.name);
    printf("  compute capability     %d.%d\n", p.major, p.minor);
    printf("  memory                 %zu MiB\n", p.totalGlobalMem >> 20);
    // Blocks are handed out to the multiprocessors, and each block stays on one.
    printf("  multiprocessors        %d\n", p.multiProcessorCount);
    // A block's threads run in groups called warps.
    printf("  threads a warp         %d\n", p.warpSize);
    // A launch past any of these limits fails, and its kernel never runs.
    printf("  threads a block        %d\n", p.maxThreadsPerBlock);
    printf("  largest block          %d x %d x %d\n", p.maxThreadsDim[0], p.maxThreadsDim[1], p.maxThreadsDim[2]);
    printf("  largest grid           %d x %d x %d\n", p.maxGridSize[0], p.maxGridSize[1], p.maxGridSize[2]);
    printf("  shared memory a block  %zu KiB\n", p.sharedMemPerBlock >> 10);
  }

  printf("%s: found %d GPU%s\n", count > 0 ? "PASS" : "FAIL", count, count == 1 ? "" : "s");
  return count > 0 ? 0 : 1;
}
