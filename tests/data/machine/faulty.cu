// One fault in each kernel. A comment in capitals marks the line where it must be found.
#include <cassert>
#include <cstdlib>

#define KERNEL extern "C" __global__ void

KERNEL writes(int* out) { out[blockIdx.x * blockDim.x + threadIdx.x] = 1; }  // WRITES

KERNEL reads_wide(int4* in, int4* out) { *out = *in; }  // WIDE

KERNEL adds(int* out) {
  atomicAdd(out + threadIdx.x, 1);  // INLINED
}

KERNEL overruns_shared(int* out) {
  __shared__ int first[64], second[64];
  second[threadIdx.x] = 1;
  first[threadIdx.x + 1] = 2;  // SHARED
  __syncthreads();
  out[0] = first[out[1]] + second[out[2]];
}

KERNEL overruns_local(int* out) {
  int local[8] = {};
  local[out[0]] = 1;
  out[1] = local[threadIdx.x * 100];  // LOCAL
}

__constant__ int table[4];
KERNEL writes_constant(int** out) {
  *out = table;
  **(int* volatile*)out = 1;  // CONSTANT
}

KERNEL uses_freed_heap() {
  volatile int* block = (int*)malloc(8);
  *block = 1;
  free((void*)block);
  *block = 2;  // HEAP
}

KERNEL frees(void* pointer) { free(pointer); }  // FREES

KERNEL asserts() { assert(threadIdx.x % 40 != 3); }  // ASSERTS

KERNEL traps() { __trap(); }  // TRAPS

KERNEL calls(void (*function)()) { function(); }  // CALLS

__device__ __noinline__ int descend(int n) { return n < 0 ? n : descend(n + 1) ^ descend(n + 2); }  // DESCENDS
KERNEL recurses(int* out) { *out = descend(*out); }

KERNEL fetches(cudaTextureObject_t texture, float* out) {
  if (texture) asm("txq.width.b32 %0, [%1];" : "=r"(*(int*)out) : "l"(texture));  // TEXTURE
}

KERNEL misses_a_warp_sync() {
  if (threadIdx.x < 16) __syncwarp();  // WARP
  __syncthreads();
}

KERNEL waits_at_two_barriers() {
  if (threadIdx.x < 32) asm volatile("bar.sync 1;");  // BARRIER
  else asm volatile("bar.sync 2;");
}

KERNEL never_unlocks(int* lock) {
  while (atomicCAS(lock, 0, 1)) {}  // SPINS
}

KERNEL waits_for_a_dead_thread(volatile int* flag, int* null) {
  if (blockIdx.x == 1) *flag = *null;  // DIES
  while (!*flag) {}
}

KERNEL never_ends(int* out) {
  for (;;) atomicAdd(out, 1);  // ENDLESS
}

KERNEL is_watched(float* in, float* out) {
  __shared__ float pad[3], tile[64];
  pad[threadIdx.x % 3] = 0;
  tile[threadIdx.x] = in[threadIdx.x];  // STAGES
  __syncthreads();
  if (threadIdx.x % 4 == 0)
    atomicAdd(out + blockIdx.x, tile[63 - threadIdx.x] + pad[(int)in[0]]);  // SUMS
  __syncwarp();
  __threadfence();
}
