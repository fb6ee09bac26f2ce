// The rules for several devices, as NVIDIA's programming guide and runtime reference give them. It needs three.
#include <cstdio>
#include <thread>

#define HOLDS(...) ((__VA_ARGS__) ? held++ : printf("line %d: not so\n", __LINE__))
#define FAILS(call, error) (HOLDS((call) == (error)), cudaGetLastError())
int held;

__device__ int counter = 5;
__constant__ int factor = 1;
__managed__ int total;

__global__ void fill(int* out, int value) { out[threadIdx.x] = value * factor + counter; }
__global__ void copy(int* out, const int* in) { out[threadIdx.x] = in[threadIdx.x]; }
__global__ void count() { total += ++counter; }

int first(const int* buffer) {
  int value = -1;
  cudaMemcpy(&value, buffer, 4, cudaMemcpyDeviceToHost);
  return value;
}

int main() {
  int n, *on[3];
  size_t free[3], all;
  cudaStream_t stream[3];
  cudaEvent_t event[3];
  HOLDS(cudaGetDeviceCount(&n) == cudaSuccess && n == 3);
  for (int d = 0; d < 3; d++) {
    cudaSetDevice(d);
    cudaMalloc(&on[d], (d + 1) << 20);
    cudaMemGetInfo(&free[d], &all);
    cudaStreamCreate(&stream[d]);
    cudaEventCreate(&event[d]);
    cudaPointerAttributes of;
    HOLDS(cudaPointerGetAttributes(&of, on[d]) == cudaSuccess && of.device == d);
  }
  HOLDS(free[1] - free[2] == 1 << 20);
  FAILS(cudaSetDevice(3), cudaErrorInvalidDevice);
  HOLDS(cudaGetDevice(&n) == cudaSuccess && n == 2);
  std::thread([] { int own; HOLDS(cudaGetDevice(&own) == cudaSuccess && own == 0); }).join();

  // Each device has its own variables, and all share a managed one.
  for (int d = 0; d < 3; d++) {
    cudaSetDevice(d);
    cudaMemcpyToSymbol(factor, &d, 4);
    count<<<1, 1>>>();
    fill<<<1, 32>>>(on[d], 100);
    HOLDS(first(on[d]) == 100 * d + 6);
  }
  HOLDS(total == 18);

  // A launch needs a stream of the current device, and a copy does not.
  cudaSetDevice(0);
  fill<<<1, 32, 0, stream[1]>>>(on[0], 1);
  HOLDS(cudaGetLastError() == cudaErrorInvalidResourceHandle);
  HOLDS(cudaMemcpyAsync(on[1], on[2], 128, cudaMemcpyDefault, stream[1]) == cudaSuccess);
  FAILS(cudaEventRecord(event[0], stream[1]), cudaErrorInvalidResourceHandle);
  HOLDS(cudaEventRecord(event[1], stream[1]) == cudaSuccess);
  HOLDS(cudaDeviceSynchronize() == cudaSuccess && cudaEventQuery(event[1]) == cudaErrorNotReady);
  HOLDS(cudaStreamWaitEvent(stream[0], event[1]) == cudaSuccess);
  cudaEventRecord(event[0], stream[0]);
  HOLDS(cudaEventSynchronize(event[0]) == cudaSuccess && first(on[1]) == 206);
  float ms;
  FAILS(cudaEventElapsedTime(&ms, event[1], event[0]), cudaErrorInvalidResourceHandle);

  // A peer copy in the default stream comes between the work of both devices.
  cudaSetDevice(1);
  fill<<<1, 32>>>(on[1], 1);
  cudaSetDevice(0);
  cudaMemcpyPeer(on[2], 2, on[1], 1, 128);
  cudaSetDevice(2);
  HOLDS(first(on[2]) == 7);

  // Access goes one way.
  HOLDS(cudaDeviceCanAccessPeer(&n, 2, 0) == cudaSuccess && n == 1);
  FAILS(cudaDeviceDisablePeerAccess(0), cudaErrorPeerAccessNotEnabled);
  HOLDS(cudaDeviceEnablePeerAccess(0, 0) == cudaSuccess);
  FAILS(cudaDeviceEnablePeerAccess(0, 0), cudaErrorPeerAccessAlreadyEnabled);
  copy<<<1, 32>>>(on[2], on[0]);
  HOLDS(cudaDeviceDisablePeerAccess(0) == cudaSuccess && first(on[2]) == 6);

  // A pool has access of its own.
  int* pooled;
  cudaMemPool_t pool;
  cudaMemAccessDesc access = {{cudaMemLocationTypeDevice, 2}, cudaMemAccessFlagsProtReadWrite};
  cudaMallocAsync(&pooled, 128, stream[1]);
  cudaStreamSynchronize(stream[1]);
  cudaDeviceGetDefaultMemPool(&pool, 1);
  HOLDS(cudaMemPoolSetAccess(pool, &access, 1) == cudaSuccess);
  fill<<<1, 32>>>(pooled, 2);
  HOLDS(first(pooled) == 10);
  cudaFree(pooled);

  // A reset is of one device.
  cudaSetDevice(1);
  cudaDeviceReset();
  HOLDS(cudaMemcpyFromSymbol(&n, counter, 4) == cudaSuccess && n == 5);
  FAILS(cudaStreamSynchronize(stream[1]), cudaErrorInvalidResourceHandle);
  cudaSetDevice(0);
  HOLDS(cudaMemcpyFromSymbol(&n, counter, 4) == cudaSuccess && n == 6);
  HOLDS(cudaStreamSynchronize(stream[0]) == cudaSuccess && first(on[0]) == 6 && total == 18);
  cudaFree(on[0]);
  cudaFree(on[2]);
  printf("%d held\n", held);
}
