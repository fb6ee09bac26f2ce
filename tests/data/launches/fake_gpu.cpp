// Stands in for the CUDA runtime and for CUPTI's functions, so that the real recorder can run in
// a real program on a machine with no GPU. Nothing is computed. A launch takes 1000 ns, and 10 ns
// more for each thread by which its block differs from 256. KernelRecord is the type of this CUPTI's records.
#include <cupti.h>
#include <dlfcn.h>

#include <cstdlib>
#include <cstring>
#include <map>
#include <mutex>
#include <vector>

namespace {

CUpti_CallbackFunc on_call;
CUpti_BuffersCallbackRequestFunc lend;
CUpti_BuffersCallbackCompleteFunc complete;
uint32_t calls;
uint64_t now = 1000000;
cudaError_t last_error;
cudaLaunchKernel_v7000_params pushed;

struct State {
  std::map<const void*, const char*> symbols;
  std::vector<KernelRecord> done;
  std::mutex mutex;
}& state = *new State;

template <class Body>
cudaError_t call(const char* name, const void* parameters, const char* symbol, Body body) {
  static bool injected = [] {
    const char* path = getenv("CUDA_INJECTION64_PATH");
    return path && ((int (*)())dlsym(dlopen(path, RTLD_NOW), "InitializeInjection"))();
  }();
  cudaError_t result;
  CUpti_CallbackData data = {CUPTI_API_ENTER, name, parameters, &result, symbol};
  data.correlationId = ++calls;
  if (injected) on_call(nullptr, CUPTI_CB_DOMAIN_RUNTIME_API, 0, &data);
  result = body();
  data.callbackSite = CUPTI_API_EXIT;
  if (injected) on_call(nullptr, CUPTI_CB_DOMAIN_RUNTIME_API, 0, &data);
  return result;
}

cudaError_t fail(cudaError_t error) { return last_error = error; }

cudaError_t run(const char* symbol, dim3 grid, dim3 block, size_t shared) {
  if (!grid.x || block.x > 1024 || shared > 49152) return fail(cudaErrorInvalidValue);
  KernelRecord kernel = {CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL};
  kernel.start = now;
  kernel.end = now += 1000 + 10 * abs((int)block.x - 256);
  kernel.gridX = grid.x, kernel.gridY = grid.y, kernel.gridZ = grid.z;
  kernel.blockX = block.x, kernel.blockY = block.y, kernel.blockZ = block.z;
  kernel.streamId = 7;
  kernel.correlationId = calls;
  kernel.name = symbol;
  std::lock_guard<std::mutex> lock(state.mutex);
  state.done.push_back(kernel);
  return cudaSuccess;
}

}  // namespace

extern "C" {

void** __cudaRegisterFatBinary(void*) { return nullptr; }
void __cudaRegisterFatBinaryEnd(void**) {}
void __cudaUnregisterFatBinary(void**) {}
char __cudaInitModule(void**) { return 1; }
void __cudaRegisterFunction(void**, const char* stub, char* symbol) { state.symbols[stub] = symbol; }

unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared, cudaStream_t) {
  pushed.gridDim = grid, pushed.blockDim = block, pushed.sharedMem = shared;
  return 0;
}

cudaError_t __cudaPopCallConfiguration(dim3* grid, dim3* block, size_t* shared, void*) {
  *grid = pushed.gridDim, *block = pushed.blockDim, *shared = pushed.sharedMem;
  return cudaSuccess;
}

cudaError_t __cudaGetKernel(const void** kernel, const void* stub) { return *kernel = stub, cudaSuccess; }

cudaError_t cudaLaunchKernel(const void* stub, dim3 grid, dim3 block, void**, size_t shared, cudaStream_t) {
  cudaLaunchKernel_v7000_params asked = {stub, grid, block, nullptr, shared};
  const char* symbol = state.symbols[stub];
  return call("cudaLaunchKernel", &asked, symbol, [&] { return run(symbol, grid, block, shared); });
}

cudaError_t __cudaLaunchKernel(const void* stub, dim3 grid, dim3 block, void**, size_t shared, cudaStream_t) {
  return cudaLaunchKernel(stub, grid, block, nullptr, shared, nullptr);
}

cudaError_t cudaMalloc(void** pointer, size_t size) {
  cudaMalloc_v3020_params asked = {pointer, size};
  return call("cudaMalloc", &asked, nullptr, [&] { return size >> 40 ? fail(cudaErrorMemoryAllocation) : cudaSuccess; });
}

cudaError_t cudaGetLastError() {
  return call("cudaGetLastError", nullptr, nullptr, [] {
    cudaError_t error = last_error;
    last_error = cudaSuccess;
    return error;
  });
}

const char* cudaGetErrorName(cudaError_t error) { return error ? "an error" : "cudaSuccess"; }
cudaError_t cudaMemset(void*, int, size_t) { return cudaSuccess; }
cudaError_t cudaMemcpy(void*, const void*, size_t, cudaMemcpyKind) { return cudaSuccess; }
cudaError_t cudaDeviceSynchronize() { return cudaSuccess; }
cudaError_t cudaFree(void*) { return cudaSuccess; }

CUptiResult cuptiSubscribe(CUpti_SubscriberHandle*, CUpti_CallbackFunc callback, void*) {
  return on_call = callback, CUPTI_SUCCESS;
}

CUptiResult cuptiActivityRegisterCallbacks(CUpti_BuffersCallbackRequestFunc request, CUpti_BuffersCallbackCompleteFunc done) {
  return lend = request, complete = done, CUPTI_SUCCESS;
}

CUptiResult cuptiEnableDomain(uint32_t, CUpti_SubscriberHandle, CUpti_CallbackDomain) { return CUPTI_SUCCESS; }
CUptiResult cuptiEnableCallback(uint32_t, CUpti_SubscriberHandle, CUpti_CallbackDomain, CUpti_CallbackId) { return CUPTI_SUCCESS; }
CUptiResult cuptiActivityEnable(CUpti_ActivityKind) { return CUPTI_SUCCESS; }
CUptiResult cuptiActivitySetAttribute(CUpti_ActivityAttribute, size_t*, void*) { return CUPTI_SUCCESS; }
CUptiResult cuptiActivityGetNumDroppedRecords(CUcontext, uint32_t, size_t*) { return CUPTI_SUCCESS; }

CUptiResult cuptiActivityFlushAll(uint32_t) {
  std::lock_guard<std::mutex> lock(state.mutex);
  for (const KernelRecord& kernel : state.done) {
    uint8_t* buffer;
    size_t size, most_records;
    lend(&buffer, &size, &most_records);
    memcpy(buffer, &kernel, sizeof kernel);
    complete(nullptr, 0, buffer, size, sizeof kernel);
  }
  state.done.clear();
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityGetNextRecord(uint8_t* buffer, size_t, CUpti_Activity** record) {
  if (*record) return CUPTI_ERROR_MAX_LIMIT_REACHED;
  return *record = (CUpti_Activity*)buffer, CUPTI_SUCCESS;
}
}
