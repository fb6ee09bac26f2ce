// A correct program that uses much of the runtime. It echoes its input and its argument.
#include <cooperative_groups.h>

#include <cassert>
#include <cstdio>
#include <cstdlib>
#include <thread>
#include <vector>

#define OK(call) assert((call) == cudaSuccess)

__managed__ int counter = 5;
__constant__ int factor;
__device__ int results[4];
int daylight = 42;  // The C library has one too.

__global__ void count() { atomicAdd(&counter, 1); }
__global__ void scale() { results[threadIdx.x] = factor * threadIdx.x; }
__global__ void greet() { printf("device\n"); }
template <class T>
__global__ void add(T* values, T amount) { values[threadIdx.x] += amount; }

__global__ void rotate(int* values) {
  auto grid = cooperative_groups::this_grid();
  int next = values[(grid.thread_rank() + 1) % grid.size()];
  grid.sync();
  values[grid.thread_rank()] = next;
}

// Allocates before main starts, and frees after it returns.
static struct Early {
  int* values;
  Early() { OK(cudaMallocManaged(&values, 64 * sizeof(int))); }
  ~Early() { OK(cudaFree(values)); }
} early;

static void variables() {
  counter += 1;
  count<<<2, 2>>>();
  OK(cudaDeviceSynchronize());
  assert(counter == 10);
  int three = 3, copy[4];
  OK(cudaMemcpyToSymbol(factor, &three, sizeof three));
  scale<<<1, 4>>>();
  OK(cudaMemcpyFromSymbol(copy, results, sizeof copy));
  assert(copy[3] == 9);
}

static void properties() {
  cudaDeviceProp p;
  int version, value;
  OK(cudaGetDeviceProperties(&p, 0));
  OK(cudaRuntimeGetVersion(&version));
  assert(version / 1000 == CUDART_VERSION / 1000);
#define SAME(field, attribute)                             \
  OK(cudaDeviceGetAttribute(&value, cudaDevAttr##attribute, 0)); \
  assert(value > 0 && value == (int)p.field)
  SAME(warpSize, WarpSize);
  SAME(maxGridSize[2], MaxGridDimZ);
  SAME(totalConstMem, TotalConstantMemory);
  SAME(major, ComputeCapabilityMajor);
  SAME(multiProcessorCount, MultiProcessorCount);
  SAME(canMapHostMemory, CanMapHostMemory);
  SAME(surfaceAlignment, SurfaceAlignment);
  SAME(l2CacheSize, L2CacheSize);
  SAME(maxThreadsPerMultiProcessor, MaxThreadsPerMultiProcessor);
  SAME(regsPerMultiprocessor, MaxRegistersPerMultiprocessor);
  SAME(cooperativeLaunch, CooperativeLaunch);
  SAME(sharedMemPerBlockOptin, MaxSharedMemoryPerBlockOptin);
  SAME(reservedSharedMemPerBlock, ReservedSharedMemoryPerBlock);
#if CUDART_VERSION >= 12000
  SAME(memoryPoolsSupported, MemoryPoolsSupported);
#endif
  int blocks, threads;
  OK(cudaOccupancyMaxPotentialBlockSize(&blocks, &threads, scale));
  assert(threads == 1024 && blocks == 2 * p.multiProcessorCount);
}

static void cooperative() {
  for (int i = 0; i < 64; i++) early.values[i] = i;
  void* args[] = {&early.values};
  OK(cudaLaunchCooperativeKernel((void*)rotate, 4, 16, args));
  OK(cudaDeviceSynchronize());
  for (int i = 0; i < 64; i++) assert(early.values[i] == (i + 1) % 64);
}

static void in_a_stream(int amount) {
  cudaStream_t stream;
  long *device, *pinned;
  OK(cudaStreamCreate(&stream));
  OK(cudaMallocHost(&pinned, 8 * sizeof(long)));
  OK(cudaMallocAsync(&device, 8 * sizeof(long), stream));
  OK(cudaMemsetAsync(device, 0, 8 * sizeof(long), stream));
  for (int i = 0; i < 10; i++) add<long><<<1, 8, 0, stream>>>(device, amount);
  OK(cudaMemcpyAsync(pinned, device, 8 * sizeof(long), cudaMemcpyDeviceToHost, stream));
  OK(cudaLaunchHostFunc(stream, [](void* values) { ++*(long*)values; }, pinned));
  OK(cudaFreeAsync(device, stream));
  OK(cudaStreamSynchronize(stream));
  assert(pinned[0] == 10 * amount + 1 && pinned[7] == 10 * amount);
  OK(cudaFreeHost(pinned));
  OK(cudaStreamDestroy(stream));
}

int main(int, char** argv) {
  variables();
  properties();
  cooperative();
  std::vector<std::thread> threads;
  for (int i = 0; i < 4; i++) threads.emplace_back(in_a_stream, i);
  for (auto& thread : threads) thread.join();
  assert(daylight == 42);

  greet<<<1, 1>>>();
  printf("host\n");
  OK(cudaDeviceSynchronize());
  for (int c; (c = getchar()) != EOF;) putchar(c);
  printf("%s\n", argv[1]);
  return 3;
}
