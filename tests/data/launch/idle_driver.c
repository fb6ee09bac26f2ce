// A libcuda.so.1 whose memory is the host's, and whose kernels do nothing.
#include <stdlib.h>
#include <string.h>

#define SUCCEEDS(name) int name() { return 0; }
SUCCEEDS(cuInit)
SUCCEEDS(cuDevicePrimaryCtxRetain)
SUCCEEDS(cuCtxSetCurrent)
SUCCEEDS(cuCtxSynchronize)
SUCCEEDS(cuModuleLoadDataEx)
SUCCEEDS(cuModuleGetFunction)
SUCCEEDS(cuFuncSetAttribute)
SUCCEEDS(cuLaunchKernel)

int cuMemAlloc_v2(void** made, size_t bytes) { return !(*made = malloc(bytes)); }
int cuMemFree_v2(void* memory) { free(memory); return 0; }
int cuMemcpyHtoD_v2(void* to, void* from, size_t bytes) { return !memcpy(to, from, bytes); }
int cuMemcpyDtoH_v2(void* to, void* from, size_t bytes) { return !memcpy(to, from, bytes); }
