// The rules of stream capture.
#include <cublas_v2.h>
#include <cufft.h>
#include <curand.h>

#include <thread>

#include "graphs.h"

long status(cudaStream_t stream) {
  cudaStreamCaptureStatus found = (cudaStreamCaptureStatus)9;
  cudaStreamIsCapturing(stream, &found);
  return found;
}

void capture() {
  start();
  int pageable[2] = {1, 0};
  SAY(cudaStreamBeginCapture(s, cudaStreamCaptureModeGlobal));
  cudaMemsetAsync(x, 0, 16, s);
  cudaMemcpyAsync(x + 3, pageable, 4, cudaMemcpyHostToDevice, s);
  cudaEventRecord(e, s);
  SAY(status(t));
  cudaStreamWaitEvent(t, e);
  SAY(status(t));
  add<<<1, 1, 0, s>>>(x, 2);
  add<<<1, 1, 0, t>>>(x + 1, 3);
  cudaEventRecord(f, t), cudaStreamWaitEvent(s, f);
  size_t count;
  const cudaGraphNode_t* last;
  cudaStreamCaptureStatus state;
  unsigned long long ids[2];
  cudaStreamGetCaptureInfo(t, &state, ids);
  SAY(cudaStreamGetCaptureInfo(s, &state, ids + 1, &h, &last, NO_EDGE_DATA &count));
  SAY(count), SAY(ids[0] == ids[1]);
  SAY(cudaGraphDestroy(h));
  sum<<<1, 1, 0, s>>>(x + 2, x, x + 1);
  cudaMemcpyAsync(pinned, x + 2, 8, cudaMemcpyDeviceToHost, s);
  cudaMemcpyAsync(pageable + 1, x + 2, 4, cudaMemcpyDeviceToHost, s);
  cudaMemcpyAsync(x, x + 1, 0, cudaMemcpyDeviceToDevice, s);
  cudaLaunchHostFunc(s, bump, pinned + 2);
  SAY(cudaStreamEndCapture(s, &g));
  SAY(g == h), SAY(status(s)), SAY(status(t)), SAY(fetch(x + 2));
  describe("captured", g);
  SAY(cudaEventQuery(e)), SAY(cudaEventSynchronize(e)), SAY(cudaStreamWaitEvent(t, e));
  SAY(cudaGraphInstantiate(&exec, g));
  cudaGraphDestroy(g);
  pageable[0] = 7;
  SAY(cudaGraphUpload(exec, s));
  cudaGraphLaunch(exec, s), cudaGraphLaunch(exec, t);
  SAY(cudaGraphExecDestroy(exec));
  cudaDeviceSynchronize();
  SAY(pinned[0]), SAY(pinned[1]), SAY(pinned[2]), SAY(pageable[1]);
}

template <class F>
void during(const char* what, cudaStream_t stream, int mode, F call) {
  cudaStreamBeginCapture(stream, (cudaStreamCaptureMode)mode);
  add<<<1, 1, 0, stream>>>(x, 1);
  cudaError_t error = call();
  long state = status(stream);
  cudaGraph_t graph = g;
  cudaError_t end = cudaStreamEndCapture(stream, &graph);
  printf("%s in mode %d: %s, status %ld, %s, %s, then %ld\n", what, mode, cudaGetErrorName(error), state,
         cudaGetErrorName(end), graph == g ? "untouched" : graph ? "a graph" : "null", status(stream));
  if (status(stream)) cudaStreamEndCapture(stream, &graph);
  cudaGetLastError();
}
#define DURING(stream, mode, ...) during(#stream " " #__VA_ARGS__, stream, mode, [&] { return (__VA_ARGS__); })
template <class F>
cudaError_t elsewhere(F call) {
  cudaError_t error;
  std::thread([&] { error = call(); }).join();
  return error;
}
void called_back(cudaStream_t, cudaError_t, void*) {}

void forbidden() {
  start();
  int *p, host;
  size_t size;
  float ms;
  cudaGraphInstantiate(&exec, g);
  cudaEventRecord(f, t), cudaDeviceSynchronize();
  for (int mode : {0, 2}) {
    int *spare = zeros(1), *spare_host;
    cudaMallocHost(&spare_host, 4);
    DURING(s, mode, cudaMalloc(&p, 4));
    DURING(s, mode, cudaMallocHost(&p, 4));
    DURING(s, mode, cudaMallocPitch(&p, &size, 4, 4));
    DURING(s, mode, cudaFree(spare));
    DURING(s, mode, cudaFree(nullptr));
    DURING(s, mode, cudaFreeHost(spare_host));
    DURING(s, mode, cudaDeviceSynchronize());
    DURING(s, mode, cudaStreamSynchronize(s));
    DURING(s, mode, cudaStreamQuery(s));
    DURING(s, mode, cudaStreamSynchronize(t));
    DURING(s, mode, cudaStreamQuery(t));
    DURING(s, mode, cudaEventSynchronize(f));
    DURING(s, mode, cudaEventQuery(f));
    DURING(s, mode, cudaEventElapsedTime(&ms, f, f));
    DURING(s, mode, cudaMemGetInfo(&size, &size));
    DURING(s, mode, cudaMemcpy(&host, x, 4, cudaMemcpyDeviceToHost));
    DURING(s, mode, cudaMemset(x, 0, 4));
    DURING(s, mode, cudaMallocAsync(&p, 4, t));
    DURING(blocking, mode, cudaMemcpy(&host, x, 4, cudaMemcpyDeviceToHost));
    DURING(blocking, mode, add<<<1, 1>>>(x, 1), cudaGetLastError());
    DURING(blocking, mode, cudaStreamSynchronize(0));
  }
  cudaStreamCaptureStatus state;
  DURING(blocking, 0, cudaStreamIsCapturing(0, &state));
  DURING(s, 0, cudaEventRecord(e, s), cudaEventQuery(e));
  DURING(s, 0, cudaEventRecord(e, s), cudaEventSynchronize(e));
  DURING(s, 0, cudaEventRecord(e, s), cudaEventElapsedTime(&ms, e, e));
  DURING(s, 0, cudaEventRecord(e, s), cudaStreamWaitEvent(0, e));
  DURING(s, 0, cudaStreamWaitEvent(s, f));
  DURING(s, 0, cudaStreamWaitEvent(s, f, cudaEventWaitExternal));
  DURING(s, 0, cudaStreamBeginCapture(s, cudaStreamCaptureModeGlobal));
  DURING(s, 0, cudaStreamAddCallback(s, called_back, nullptr, 0));
  DURING(s, 0, cudaGraphLaunch(exec, s));
  DURING(s, 0, cudaGraphLaunch(exec, t));
  DURING(s, 0, cudaGraphInstantiate(&exec, g));
  DURING(s, 0, add<<<1, 2000, 0, s>>>(x, 1), cudaGetLastError() ? cudaErrorInvalidValue : cudaSuccess);
  DURING(s, 0, cudaMemcpyAsync(x, pinned, 4000, cudaMemcpyHostToDevice, s));
  DURING(s, 0, cudaFreeAsync(x, s));
  DURING(s, 0, cudaMalloc(&p, 4), add<<<1, 1, 0, s>>>(x, 1), cudaGetLastError());
  DURING(s, 0, cudaMalloc(&p, 4), cudaMalloc(&p, 4));
  DURING(s, 0, cudaMalloc(&p, 4), cudaEventRecord(e, s));
  DURING(s, 0, cudaEventRecord(e, s), cudaStreamWaitEvent(t, e));
  DURING(s, 0, cudaEventRecord(e, s), cudaStreamWaitEvent(t, e), add<<<1, 1, 0, t>>>(x, 1), cudaGetLastError());
  SAY(status(t));
  for (int mode : {0, 1, 2}) DURING(s, mode, elsewhere([&] { return cudaMalloc(&p, 4); }));
  DURING(s, 1, cudaMalloc(&p, 4));
  DURING(s, 1, elsewhere([&] { return cudaDeviceSynchronize(); }));
  for (int mode : {1, 2}) {
    cudaStreamCaptureMode own = (cudaStreamCaptureMode)mode;
    cudaThreadExchangeStreamCaptureMode(&own);
    DURING(s, 0, cudaMalloc(&p, 4));
    SAY(own);
    cudaThreadExchangeStreamCaptureMode(&own);
  }
}

void ends() {
  start();
  SAY(cudaStreamBeginCapture(0, cudaStreamCaptureModeGlobal));
  SAY(cudaStreamBeginCapture(s, (cudaStreamCaptureMode)7));
  SAY(cudaStreamEndCapture(s, &h));
  SAY(cudaEventRecordWithFlags(e, s, cudaEventRecordExternal));
  SAY(cudaStreamUpdateCaptureDependencies(s, nullptr, NO_EDGE_DATA 0, 0));
  DURING(cudaStreamPerThread, 0, cudaSuccess);
  for (int mode : {0, 2}) DURING(s, mode, elsewhere([&] { return cudaStreamEndCapture(s, &h); }));
  DURING(s, 0, cudaEventRecord(e, s), cudaStreamWaitEvent(t, e), cudaStreamEndCapture(t, &h));
  SAY(status(t));
  cudaStreamBeginCapture(t, cudaStreamCaptureModeGlobal);
  add<<<1, 1, 0, t>>>(x, 1);
  DURING(s, 0, cudaEventRecord(e, t), cudaStreamWaitEvent(s, e));
  SAY(cudaStreamEndCapture(t, &h));
}

void events() {
  start();
  cudaStreamBeginCapture(s, cudaStreamCaptureModeGlobal);
  SAY(cudaEventRecordWithFlags(e, s, cudaEventRecordExternal));
  add<<<1, 1, 0, s>>>(x, 2);
  cudaEventRecordWithFlags(f, s, cudaEventRecordExternal);
  cudaStreamEndCapture(s, &g);
  describe("records", g);
  cudaGraphInstantiate(&exec, g);
  cudaGraphLaunch(exec, s);
  cudaGraphCreate(&h, 0);
  SAY(cudaGraphAddEventWaitNode(&a, h, nullptr, 0, f));
  kernel(h, a, times, x, 5);
  cudaGraphInstantiate(&exec, h);
  cudaGraphLaunch(exec, t);
  float ms;
  SAY(cudaEventSynchronize(f)), SAY(cudaEventElapsedTime(&ms, e, f)), SAY(fetch(x));
  cudaEvent_t found;
  cudaGraphEventWaitNodeGetEvent(a, &found);
  SAY(found == f), SAY(cudaGraphEventRecordNodeGetEvent(a, &found));
  cudaStreamBeginCapture(s, cudaStreamCaptureModeGlobal);
  cudaEventRecord(e, s), add<<<1, 1, 0, s>>>(x, 2), cudaEventRecord(f, s);
  cudaStreamEndCapture(s, &g);
  cudaGraphInstantiate(&exec, g);
  SAY(launch(x)), SAY(cudaEventElapsedTime(&ms, e, f));
  cudaStreamBeginCapture(s, cudaStreamCaptureModeGlobal);
  SAY(cudaStreamWaitEvent(s, e));
  SAY(cudaStreamEndCapture(s, &g));
}

void blas() {
  start();
  cublasHandle_t handle;
  cublasCreate(&handle), cublasSetStream(handle, s);
  float values[8] = {1, 2, 3, 4}, one = 1, dot, *m = (float*)x;
  cudaMemcpy(m, values, 32, cudaMemcpyHostToDevice), cudaDeviceSynchronize();
  cudaStreamBeginCapture(s, cudaStreamCaptureModeRelaxed);
  SAY((int)cublasSgemm(handle, CUBLAS_OP_N, CUBLAS_OP_N, 2, 2, 2, &one, m, 2, m, 2, &one, m + 4, 2));
  SAY(cudaStreamEndCapture(s, &g));
  one = 100;
  cudaGraphInstantiate(&exec, g);
  cudaGraphLaunch(exec, s), launch(x);
  cudaMemcpy(values, m, 32, cudaMemcpyDeviceToHost);
  SAY((long)values[4]), SAY((long)values[7]);
  cudaStreamBeginCapture(s, cudaStreamCaptureModeGlobal);
  SAY((int)cublasSdot(handle, 4, m, 1, m, 1, &dot));
  SAY(cudaStreamEndCapture(s, &g));
}

// What a course's programs do besides.
void habits() {
  start();
  cudaStream_t made;
  cudaEvent_t event;
  cudaDeviceProp properties;
  void* address;
  DURING(s, 0, cudaStreamCreate(&made));
  DURING(s, 0, cudaStreamDestroy(made));
  DURING(s, 0, cudaEventCreate(&event));
  DURING(s, 0, cudaEventRecord(event, s), cudaEventDestroy(event));
  DURING(s, 0, cudaGetDeviceProperties(&properties, 0));
  DURING(s, 0, cudaGetSymbolAddress(&address, symbol));
  DURING(s, 0, cudaMemcpyToSymbol(symbol, pinned, 4));
  DURING(blocking, 0, cudaMemcpyToSymbol(symbol, pinned, 4));
  DURING(blocking, 0, cudaEventRecord(e));
  DURING(blocking, 0, cudaMemsetAsync(x, 0, 4));
  DURING(s, 0, cudaDeviceSetLimit(cudaLimitPrintfFifoSize, 1 << 20));
  DURING(s, 0, cudaGraphInstantiateWithFlags(&exec, g, 0));
  DURING(s, 2, cudaGraphInstantiate(&exec, g));
  DURING(s, 0, cudaGraphClone(&h, g));
  DURING(s, 0, cudaGraphExecUpdate(exec, g, (cudaGraphExecUpdateResultInfo*)(pinned + 32)));
  DURING(s, 0, cudaGraphUpload(exec, t));
  DURING(s, 0, cudaGraphExecDestroy(exec));
  cudaStreamBeginCapture(s, cudaStreamCaptureModeGlobal);
  SAY(cudaStreamEndCapture(s, &g));
  describe("nothing", g);
  SAY(cudaGraphInstantiate(&exec, g)), SAY(cudaGraphLaunch(exec, s));
  cudaStreamBeginCapture(s, cudaStreamCaptureModeGlobal);
  cudaMemcpyToSymbolAsync(symbol, pinned, 8, 0, cudaMemcpyHostToDevice, s);
  cudaMemcpyFromSymbolAsync(x, symbol, 8, 0, cudaMemcpyDeviceToDevice, s);
  cudaMemset2DAsync(x + 8, 16, 1, 8, 2, s);
  cudaMemcpy2DAsync(x + 8, 16, x, 4, 4, 2, cudaMemcpyDeviceToDevice, s);
  cudaStreamEndCapture(s, &g);
  describe("copies", g);
  cudaGraphInstantiate(&exec, g);
  pinned[1] = 6;
  SAY(cudaGraphLaunch(exec, 0)), SAY(fetch(x + 12)), SAY(fetch(x + 13));
  cudaStreamBeginCapture(s, cudaStreamCaptureModeGlobal);
  add<<<1, 1, 0, s>>>(nullptr, 1), cudaLaunchHostFunc(s, bump, pinned + 4);
  cudaStreamEndCapture(s, &g), cudaGraphInstantiate(&exec, g);
  SAY(cudaGraphLaunch(exec, s)), SAY(cudaStreamSynchronize(s)), SAY(cudaGraphLaunch(exec, s)), SAY(pinned[4]);
}

template <class F>
void twice(const char* what, F call) {
  cudaStreamBeginCapture(s, cudaStreamCaptureModeGlobal);
  int status = call();
  cudaError_t end = cudaStreamEndCapture(s, &g);
  printf("%s: %d, %s", what, status, cudaGetErrorName(end));
  if (!end) cudaGraphInstantiate(&exec, g);
  for (int i = 0; i < 2 && !end; i++) printf(", %x", launch(x));
  puts(""), cudaGetLastError();
}

void libraries() {
  start();
  for (curandRngType_t type : {CURAND_RNG_PSEUDO_DEFAULT, CURAND_RNG_PSEUDO_PHILOX4_32_10}) {
    curandGenerator_t generator;
    curandCreateGenerator(&generator, type), curandSetStream(generator, s);
    curandGenerate(generator, (unsigned*)x, 64), cudaDeviceSynchronize();
    twice("curandGenerate", [&] { return curandGenerate(generator, (unsigned*)x, 64); });
    curandGenerate(generator, (unsigned*)x, 64);
    printf("then %x\n", fetch(x));
    unsigned* many = (unsigned*)zeros(300000);
    twice("two long calls", [&] {
      curandGenerate(generator, many, 300000), cudaMemcpyAsync(x, many + 1, 4, cudaMemcpyDefault, s);
      return curandGenerate(generator, many, 300000);
    });
    SAY(fetch((int*)many + 299999));
  }
  cufftHandle plan;
  float values[8] = {1, 0, 2, 0, 3, 0, 4, 0};
  cudaMemcpy(x, values, 32, cudaMemcpyHostToDevice), cudaDeviceSynchronize();
  cufftPlan1d(&plan, 4, CUFFT_C2C, 1), cufftSetStream(plan, s);
  twice("cufftExecC2C", [&] { return cufftExecC2C(plan, (cufftComplex*)x, (cufftComplex*)x, CUFFT_FORWARD); });
}

int main(int argc, char** argv) {
  Part parts[] = {{"capture", capture}, {"forbidden", forbidden}, {"ends", ends},          {"events", events},
                  {"blas", blas},       {"habits", habits},       {"libraries", libraries}};
  return choose(parts, argc, argv);
}
