// Kernels that check themselves. The tests run them on the emulator, and `main` runs them on a GPU.
#include <cassert>
#include <cstdio>

// Each kernel gets a count of the checks that passed, and 64 KiB of zeroed memory.
#define CHECK(condition) (assert(condition), atomicAdd(passed, 1))
#define CASE(name, blocks, threads)                              \
  extern "C" __global__ void name(int* passed, int* memory);     \
  static int name##_index = add(#name, name, blocks, threads);   \
  extern "C" __global__ void name(int* passed, int* memory)

struct Case {
  const char* name;
  void (*kernel)(int*, int*);
  int blocks, threads;
};
static Case cases[64];
static int case_count;

static int add(const char* name, void (*kernel)(int*, int*), int blocks, int threads) {
  cases[case_count] = {name, kernel, blocks, threads};
  return case_count++;
}

int main() {
  for (int i = 0; i < case_count; ++i) {
    int *passed, *memory, count = 0;
    cudaMalloc(&passed, 4), cudaMemset(passed, 0, 4);
    cudaMalloc(&memory, 65536), cudaMemset(memory, 0, 65536);
    void* arguments[] = {&passed, &memory};
    cudaLaunchCooperativeKernel(cases[i].kernel, cases[i].blocks, cases[i].threads, arguments, 1024);
    cudaError_t status = cudaMemcpy(&count, passed, 4, cudaMemcpyDeviceToHost);
    printf("%s: %s, %d checks\n", cases[i].name, cudaGetErrorName(status), count);
    if (status != cudaSuccess || count == 0) return 1;
  }
}
