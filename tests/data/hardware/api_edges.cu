// What the runtime answers at the edges of its interface. Nothing printed depends on the GPU's model.
// With an argument (null, misaligned, trap, assert): what still works after that kernel fault.
#include <cassert>
#include <cstdio>
#include <cstring>
#include <string>
#include <thread>

#define SHOW(...) (printf("%s -> %d\n", #__VA_ARGS__, (int)(__VA_ARGS__)), (void)0)
// Also shows whether the call left a last error.
#define CALL(...) do { int e = (__VA_ARGS__); printf("%s -> %d, last %d\n", #__VA_ARGS__, e, cudaGetLastError()); } while (0)
#define LAUNCH(...) do { __VA_ARGS__; printf("%s -> last %d\n", #__VA_ARGS__, cudaGetLastError()); } while (0)

__device__ int table[4] = {1, 2, 3, 4};
__constant__ int weights[4];
__global__ void store(int* p) { p[threadIdx.x] = 1; }
__global__ void __launch_bounds__(64) bounded(int* p) { *p = 1; }
__global__ void tiled(int* p) {
  __shared__ int tile[1024];
  tile[threadIdx.x] = *p;
  __syncthreads();
  *p = tile[0];
}
__global__ void traps() { __trap(); }
__global__ void asserts() { assert(threadIdx.x == 1); }
static void not_a_kernel() {}

const auto H2D = cudaMemcpyHostToDevice, D2H = cudaMemcpyDeviceToHost, D2D = cudaMemcpyDeviceToDevice,
           H2H = cudaMemcpyHostToHost, ANY = cudaMemcpyDefault;
static int *d, *d2, *pinned, host[64], host2[64], n;
static void* p;
static size_t size;

static void memory() {
  p = host;
  CALL(cudaMalloc(&p, 0));
  SHOW(p == nullptr);
  p = host;
  CALL(cudaMalloc(&p, size_t(-1)));
  SHOW(p == nullptr);
  CALL(cudaMalloc((void**)nullptr, 4));
  CALL(cudaMallocHost(&p, 0));
  CALL(cudaHostAlloc(&p, 4, 0x100));
  SHOW((size_t)d % 256);
  CALL(cudaFree(d + 1));
  CALL(cudaFree(pinned));
  CALL(cudaFreeHost(d));
  CALL(cudaFreeHost(host));
  CALL(cudaFreeHost(nullptr));
  CALL(cudaMalloc(&p, 4));
  CALL(cudaFree(p));
  CALL(cudaFree(p));
  CALL(cudaMemset(d, 0, 257));
  CALL(cudaMemset(host, 0, 4));
  CALL(cudaMemset(pinned, 0, 4));
  CALL(cudaMemset(nullptr, 0, 0));
  CALL(cudaMemset(nullptr, 0, 4));
  CALL(cudaMallocAsync(&p, 0, 0));
  CALL(cudaMallocAsync(&p, 16, 0));
  CALL(cudaFreeAsync(p, 0));
  CALL(cudaFreeAsync(nullptr, 0));
}

static void copies() {
  const cudaMemcpyKind kinds[] = {H2H, H2D, D2H, D2D, ANY};
  const char* names[] = {"host", "pinned", "device"};
  void *to[] = {host, pinned, d}, *from[] = {host2, pinned + 32, d2};
  for (int t = 0; t < 3; t++)
    for (int f = 0; f < 3; f++) {
      printf("copy to %s from %s, kinds 0 to 4:", names[t], names[f]);
      for (auto kind : kinds) printf(" %d", cudaMemcpy(to[t], from[f], 16, kind));
      printf("\n");
    }
  cudaGetLastError();
  CALL(cudaMemcpy(d, host, 4, (cudaMemcpyKind)7));
  CALL(cudaMemcpy(nullptr, nullptr, 0, H2D));
  CALL(cudaMemcpy(nullptr, host, 4, H2D));
  CALL(cudaMemcpy(d, nullptr, 4, H2D));
  CALL(cudaMemcpy(nullptr, d, 4, D2H));
  CALL(cudaMemcpy(d + 1, d2, 256, D2D));
  CALL(cudaMemcpy(pinned + 1, d, 256, D2H));
  CALL(cudaMemcpyPeer(d, 0, d2, 0, 4));
  CALL(cudaMemcpyPeer(d, 9, d2, 0, 4));
}

static void pitched() {
  CALL(cudaMallocPitch(&p, &size, 0, 4));
  SHOW(size);
  CALL(cudaMallocPitch(&p, &size, 513, 4));
  SHOW(size);
  CALL(cudaMemcpy2D(p, size, host, 8, 16, 2, H2D));
  CALL(cudaMemcpy2D(p, size, host, 16, 16, 5, H2D));
  CALL(cudaMemcpy2D(p, size, host, 16, 16, 0, H2D));
  CALL(cudaMemset2D(p, 8, 0, 16, 2));
  CALL(cudaMemset2D(p, size, 0, 16, 5));
  CALL(cudaFree(p));
  cudaPitchedPtr volume;
  CALL(cudaMalloc3D(&volume, make_cudaExtent(8, 3, 2)));
  printf("pitch %zu, xsize %zu, ysize %zu\n", volume.pitch, volume.xsize, volume.ysize);
  CALL(cudaMemset3D(volume, 1, make_cudaExtent(8, 3, 2)));
  for (int i = 0; i < 64; i++) host[i] = i;
  cudaMemcpy3DParms copy = {};
  copy.srcPtr = make_cudaPitchedPtr(host, 16, 16, 4);
  copy.srcPos = make_cudaPos(4, 1, 1);
  copy.dstPtr = volume;
  copy.dstPos = make_cudaPos(4, 1, 0);
  copy.extent = make_cudaExtent(4, 2, 2);
  copy.kind = H2D;
  CALL(cudaMemcpy3D(&copy));
  CALL(cudaMemcpy2D(host2, 8, volume.ptr, volume.pitch, 8, 6, D2H));
  for (int i = 0; i < 12; i++) printf("%x%c", host2[i], i < 11 ? ' ' : '\n');
  CALL(cudaFree(volume.ptr));
}

static void symbols() {
  CALL(cudaMemcpyToSymbol(weights, host, 17));
  CALL(cudaMemcpyToSymbol(weights, host, 8, 12));
  CALL(cudaMemcpyToSymbol(weights, host, 4, 0, D2H));
  CALL(cudaMemcpyToSymbol(weights, d, 4, 0, D2D));
  CALL(cudaMemcpyToSymbol("weights", host, 4));
  CALL(cudaMemcpyFromSymbol(host, table, 4, 0, H2D));
  CALL(cudaMemcpyFromSymbol(&n, table, 4, 8));
  SHOW(n);
  CALL(cudaGetSymbolSize(&size, table));
  SHOW(size);
  CALL(cudaGetSymbolAddress(&p, host));
  CALL(cudaGetSymbolAddress(&p, table));
  CALL(cudaMemset(p, 0, 16));
  CALL(cudaFree(p));
}

static void pointers() {
  static int registered[2048];
  CALL(cudaHostRegister(registered, sizeof registered, 0));
  CALL(cudaHostRegister(registered, sizeof registered, 0));
  for (int* pointer : {(int*)nullptr, (int*)host, d + 1, pinned + 1, (int*)registered}) {
    cudaPointerAttributes a;
    int e = cudaPointerGetAttributes(&a, pointer);
    printf("attributes -> %d: type %d, device %d, on device %d, on host %d\n", e, a.type, a.device,
           a.devicePointer != nullptr, a.hostPointer != nullptr);
  }
  CALL(cudaHostUnregister(registered));
  CALL(cudaHostUnregister(registered));
  CALL(cudaHostUnregister(pinned));
  CALL(cudaHostRegister(registered, 0, 0));
  CALL(cudaHostGetDevicePointer(&p, host, 0));
  CALL(cudaHostGetDevicePointer(&p, pinned, 0));
  SHOW(p == pinned);
}

static void streams_and_events() {
  cudaStream_t s;
  unsigned flags;
  int least, greatest;
  CALL(cudaStreamCreateWithFlags(&s, 7));
  CALL(cudaDeviceGetStreamPriorityRange(&least, &greatest));
  printf("priorities %d to %d\n", least, greatest);
  CALL(cudaStreamCreateWithPriority(&s, cudaStreamNonBlocking, -99));
  CALL(cudaStreamGetPriority(s, &n));
  SHOW(n);
  CALL(cudaStreamGetFlags(s, &flags));
  SHOW(flags);
  CALL(cudaStreamQuery(s));
  CALL(cudaStreamSynchronize(cudaStreamPerThread));
  CALL(cudaStreamDestroy(0));
  cudaEvent_t a, b, untimed;
  float ms;
  CALL(cudaEventCreateWithFlags(&a, 0x100));
  cudaEventCreate(&a);
  cudaEventCreate(&b);
  cudaEventCreateWithFlags(&untimed, cudaEventDisableTiming);
  CALL(cudaEventQuery(a));
  CALL(cudaEventSynchronize(a));
  CALL(cudaStreamWaitEvent(s, a));
  CALL(cudaEventElapsedTime(&ms, a, b));
  cudaEventRecord(a);
  cudaEventRecord(untimed);
  cudaDeviceSynchronize();
  CALL(cudaEventElapsedTime(&ms, a, untimed));
  CALL(cudaEventElapsedTime(nullptr, a, a));
  CALL(cudaEventRecord(nullptr));
  CALL(cudaEventDestroy(nullptr));
  CALL(cudaStreamDestroy(s));
}

static void functions() {
  cudaFuncAttributes a;
  CALL(cudaFuncGetAttributes(&a, (void*)not_a_kernel));
  CALL(cudaFuncGetAttributes(&a, tiled));
  printf("shared %zu, threads %d, dynamic %d, carveout %d\n", a.sharedSizeBytes, a.maxThreadsPerBlock,
         a.maxDynamicSharedSizeBytes, a.preferredShmemCarveout);
  CALL(cudaFuncGetAttributes(&a, bounded));
  SHOW(a.maxThreadsPerBlock);
  void* args[] = {&d};
  CALL(cudaLaunchKernel((void*)not_a_kernel, 1, 1, args, 0, 0));
  CALL(cudaLaunchKernel((void*)store, 1, 2000, args, 0, 0));
  CALL(cudaLaunchCooperativeKernel((void*)store, 100000, 32, args, 0, 0));
  LAUNCH(bounded<<<1, 65>>>(d));
  LAUNCH(store<<<1, 0>>>(d));
  LAUNCH(tiled<<<1, 1, 44 * 1024>>>(d));
  LAUNCH(tiled<<<1, 1, 44 * 1024 + 1>>>(d));
  CALL(cudaFuncSetAttribute(tiled, cudaFuncAttributeMaxDynamicSharedMemorySize, 1 << 20));
  CALL(cudaFuncSetAttribute(tiled, cudaFuncAttributeMaxDynamicSharedMemorySize, 60000));
  LAUNCH(tiled<<<1, 1, 60000>>>(d));
  LAUNCH(tiled<<<1, 1, 60001>>>(d));
  CALL(cudaFuncSetAttribute(tiled, cudaFuncAttributePreferredSharedMemoryCarveout, 101));
  CALL(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&n, store, 0, 0));
  for (int threads : {32, 256, 1000, 2000}) {
    CALL(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&n, store, threads, 0));
    SHOW(n);
  }
  CALL(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&n, bounded, 128, 0));
  SHOW(n);
}

static void device() {
  cudaDeviceProp properties;
  unsigned flags;
  CALL(cudaGetDeviceProperties(&properties, 9));
  CALL(cudaGetDeviceCount(nullptr));
  CALL(cudaSetDevice(-1));
  CALL(cudaDeviceGetAttribute(&n, (cudaDeviceAttr)9999, 0));
  CALL(cudaDeviceGetAttribute(&n, cudaDevAttrWarpSize, 9));
  CALL(cudaDeviceCanAccessPeer(&n, 0, 0));
  SHOW(n);
  CALL(cudaDeviceEnablePeerAccess(0, 0));
  CALL(cudaGetDeviceFlags(&flags));
  SHOW(flags);
  CALL(cudaSetDeviceFlags(cudaDeviceScheduleBlockingSync));
  CALL(cudaGetDeviceFlags(&flags));
  SHOW(flags);
  for (cudaLimit limit : {cudaLimitStackSize, cudaLimitMallocHeapSize, cudaLimitMaxL2FetchGranularity}) {
    CALL(cudaDeviceGetLimit(&size, limit));
    SHOW(size);
  }
  CALL(cudaDeviceGetLimit(&size, (cudaLimit)99));
  printf("%s, %s\n", cudaGetErrorName((cudaError_t)12345), cudaGetErrorString((cudaError_t)12345));
  cudaSetDevice(99);
  std::thread([] { SHOW(cudaPeekAtLastError()); }).join();
  SHOW(cudaDeviceSynchronize());
  SHOW(cudaPeekAtLastError());
  CALL(cudaDeviceReset());
  CALL(cudaMemcpyFromSymbol(&n, table, 4, 8));
  SHOW(n);
}

static void after_a_fault(const std::string& fault) {
  cudaEvent_t event;
  cudaStream_t stream;
  cudaDeviceProp properties;
  cudaEventCreate(&event);
  if (fault == "null") store<<<1, 1>>>(nullptr);
  if (fault == "misaligned") store<<<1, 1>>>((int*)((char*)d + 1));
  if (fault == "trap") traps<<<1, 1>>>();
  if (fault == "assert") asserts<<<1, 1>>>();
  SHOW(cudaGetLastError());
  CALL(cudaDeviceSynchronize());
  SHOW(cudaGetLastError());
  SHOW(cudaPeekAtLastError());
  if (fault != "null") return;
  LAUNCH(store<<<1, 1>>>(d));
  CALL(cudaMemcpy(host, d, 4, D2H));
  CALL(cudaFree(d));
  CALL(cudaFree(nullptr));
  CALL(cudaFreeHost(pinned));
  CALL(cudaEventRecord(event));
  CALL(cudaEventDestroy(event));
  CALL(cudaStreamCreate(&stream));
  CALL(cudaGetDevice(&n));
  CALL(cudaGetDeviceCount(&n));
  CALL(cudaSetDevice(0));
  CALL(cudaGetDeviceProperties(&properties, 0));
  CALL(cudaDeviceGetAttribute(&n, cudaDevAttrWarpSize, 0));
  CALL(cudaDeviceReset());
  CALL(cudaMalloc(&p, 4));
}

int main(int argc, char** argv) {
  setvbuf(stdout, nullptr, _IOLBF, 0);
  cudaMalloc(&d, 256);
  cudaMalloc(&d2, 256);
  cudaMallocHost(&pinned, 256);
  if (argc > 1) {
    after_a_fault(argv[1]);
    return 0;
  }
  for (auto part : {memory, pitched, symbols, pointers, streams_and_events, functions, copies, device}) part();
}
