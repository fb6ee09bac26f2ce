// The calls about peers and pools, as far as one device can show them.
#include <cstdint>
#include <cstdio>

#define CALL(...) printf("%s -> %d\n", #__VA_ARGS__, (int)(__VA_ARGS__)), cudaGetLastError()
#define SHOW(value) printf("  %s = %lld\n", #value, (long long)(value))

int main() {
  int n = -1;
  CALL(cudaSetDevice(1));
  CALL(cudaSetDevice(-1));
  CALL(cudaGetDevice(&n)); SHOW(n);
  CALL(cudaDeviceCanAccessPeer(&n, 0, 1));
  CALL(cudaDeviceEnablePeerAccess(1, 0));
  CALL(cudaDeviceEnablePeerAccess(0, 1));
  CALL(cudaDeviceDisablePeerAccess(0));
  CALL(cudaDeviceDisablePeerAccess(1));
  CALL(cudaDeviceGetP2PAttribute(&n, cudaDevP2PAttrAccessSupported, 0, 0));
  CALL(cudaDeviceGetP2PAttribute(&n, cudaDevP2PAttrAccessSupported, 0, 1));
  char bus[16];
  CALL(cudaDeviceGetPCIBusId(bus, 16, 0));
  CALL(cudaDeviceGetByPCIBusId(&n, bus)); SHOW(n);
  CALL(cudaDeviceGetByPCIBusId(&n, "0123:45:06.0"));

  int *a, *b, numbers[8] = {1, 2, 3, 4, 5, 6, 7, 8};
  cudaMalloc(&a, sizeof numbers);
  cudaMalloc(&b, sizeof numbers);
  cudaMemcpy(a, numbers, sizeof numbers, cudaMemcpyHostToDevice);
  cudaMemset(b, 0, sizeof numbers);
  cudaMemcpy3DPeerParms volumes = {};
  volumes.srcPtr = make_cudaPitchedPtr(a, 16, 16, 2);
  volumes.dstPtr = make_cudaPitchedPtr(b, 16, 16, 2);
  volumes.srcPos = make_cudaPos(4, 0, 0);
  volumes.extent = make_cudaExtent(8, 2, 1);
  CALL(cudaMemcpy3DPeer(&volumes));
  cudaMemcpy(numbers, b, sizeof numbers, cudaMemcpyDeviceToHost);
  SHOW(numbers[1]); SHOW(numbers[2]); SHOW(numbers[4]);
  volumes.dstDevice = 1;
  CALL(cudaMemcpy3DPeer(&volumes));
  cudaFree(a);
  cudaFree(b);

  cudaMemPool_t usual, own, now;
  cudaMemPoolProps properties = {};
  properties.allocType = cudaMemAllocationTypePinned;
  properties.location = {cudaMemLocationTypeDevice, 0};
  CALL(cudaDeviceGetDefaultMemPool(&usual, 0));
  CALL(cudaDeviceGetDefaultMemPool(&own, 1));
  CALL(cudaMemPoolCreate(&own, &properties));
  CALL(cudaDeviceSetMemPool(0, own));
  CALL(cudaDeviceGetMemPool(&now, 0)); SHOW(now == own);
  uint64_t bytes = 1 << 30;
  CALL(cudaMemPoolSetAttribute(own, cudaMemPoolAttrReleaseThreshold, &bytes));
  CALL(cudaMemPoolSetAttribute(own, cudaMemPoolAttrUsedMemCurrent, &bytes));
  CALL(cudaMemPoolGetAttribute(own, cudaMemPoolAttrReleaseThreshold, &bytes)); SHOW(bytes);
  CALL(cudaMemPoolGetAttribute(own, cudaMemPoolReuseAllowOpportunistic, &n)); SHOW(n);
  CALL(cudaMallocAsync(&a, 4096, 0));
  CALL(cudaMemPoolGetAttribute(own, cudaMemPoolAttrUsedMemCurrent, &bytes)); SHOW(bytes);
  CALL(cudaMemPoolGetAttribute(usual, cudaMemPoolAttrUsedMemCurrent, &bytes)); SHOW(bytes);
  CALL(cudaFreeAsync(a, 0));
  cudaDeviceSynchronize();
  CALL(cudaMemPoolGetAttribute(own, cudaMemPoolAttrUsedMemCurrent, &bytes)); SHOW(bytes);
  CALL(cudaMemPoolGetAttribute(own, cudaMemPoolAttrUsedMemHigh, &bytes)); SHOW(bytes);
  cudaMemAccessFlags flags;
  CALL(cudaMemPoolGetAccess(&flags, own, &properties.location)); SHOW(flags);
  cudaMemAccessDesc access = {properties.location, cudaMemAccessFlagsProtReadWrite};
  CALL(cudaMemPoolSetAccess(own, &access, 1));
  access.flags = cudaMemAccessFlagsProtNone;
  CALL(cudaMemPoolSetAccess(own, &access, 1));
  access = {{cudaMemLocationTypeDevice, 1}, cudaMemAccessFlagsProtReadWrite};
  CALL(cudaMemPoolSetAccess(own, &access, 1));
  CALL(cudaMemPoolDestroy(usual));
  CALL(cudaMemPoolDestroy(own));
  CALL(cudaDeviceGetMemPool(&now, 0)); SHOW(now == usual);
}
