// The rules of graphs. It builds with CUDA 12.8 or later.
#include <cublas_v2.h>

#include <thread>

#include "rules.h"

#if CUDART_VERSION >= 13000
#define NO_EDGE_DATA nullptr,
#else
#define NO_EDGE_DATA
#endif

__device__ int symbol[2];
__global__ void add(int* at, int value) { *at += value; }
__global__ void times(int* at, int value) { *at *= value; }
__global__ void sum(int* to, const int* a, const int* b) { *to = *a + *b; }
__global__ void decide(cudaGraphConditionalHandle handle, const int* value) { cudaGraphSetConditional(handle, *value); }
__global__ void count_down(cudaGraphConditionalHandle handle, int* left) { cudaGraphSetConditional(handle, --*left > 0); }
void bump(void* at) { ++*(int*)at; }

int *x, *pinned;
cudaStream_t s, t, blocking;
cudaEvent_t e, f;
cudaGraph_t g, h;
cudaGraphExec_t exec;
cudaGraphNode_t a, b, c, d;

void start() {
  x = zeros(64);
  cudaMallocHost(&pinned, 256);
  memset(pinned, 0, 256);
  cudaStreamCreateWithFlags(&s, cudaStreamNonBlocking), cudaStreamCreateWithFlags(&t, cudaStreamNonBlocking);
  cudaStreamCreate(&blocking);
  cudaEventCreate(&e), cudaEventCreate(&f);
  add<<<1, 1>>>(x, 0), times<<<1, 1>>>(x, 0), sum<<<1, 1>>>(x, x, x);
  cudaDeviceSynchronize();
  cudaGraphCreate(&g, 0);
}

long status(cudaStream_t stream) {
  cudaStreamCaptureStatus found = (cudaStreamCaptureStatus)9;
  cudaStreamIsCapturing(stream, &found);
  return found;
}

void describe(const char* what, cudaGraph_t graph) {
  cudaGraphNode_t nodes[32];
  size_t count = 32, roots, edges;
  cudaGraphGetNodes(graph, nodes, &count);
  cudaGraphGetRootNodes(graph, nullptr, &roots);
  cudaGraphGetEdges(graph, nullptr, nullptr, NO_EDGE_DATA &edges);
  printf("%s: %zu roots, %zu edges, types", what, roots, edges);
  for (size_t i = 0; i < count; i++) {
    cudaGraphNodeType type;
    cudaGraphNodeGetType(nodes[i], &type);
    printf(" %d", type);
  }
  puts("");
}

struct Call {
  int* at;
  int value;
  void* arguments[2] = {&at, &value};
  cudaKernelNodeParams params{};
  Call(void (*kernel)(int*, int), int* at, int value) : at(at), value(value) {
    params.func = (void*)kernel, params.gridDim = params.blockDim = dim3(1), params.kernelParams = arguments;
  }
};

cudaGraphNode_t kernel(cudaGraph_t graph, cudaGraphNode_t after, void (*function)(int*, int), int* at, int value) {
  cudaGraphNode_t node;
  Call call(function, at, value);
  cudaGraphAddKernelNode(&node, graph, &after, after != nullptr, &call.params);
  return node;
}

int launch(const int* result) {
  cudaError_t error = cudaGraphLaunch(exec, s);
  if (error) say("launch", error);
  return fetch(result);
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

void nodes() {
  start();
  cudaMemsetParams fill{x, 16, 0x01020304, 4, 2, 2};
  SAY(cudaGraphAddMemsetNode(&a, g, nullptr, 0, &fill));
  b = kernel(g, a, add, x + 5, 1);
  SAY(cudaGraphAddMemcpyNodeToSymbol(&c, g, &b, 1, symbol, x + 5, 4, 4, cudaMemcpyDeviceToDevice));
  SAY(cudaGraphAddMemcpyNodeFromSymbol(&d, g, &c, 1, pinned, symbol, 4, 4, cudaMemcpyDeviceToHost));
  cudaHostNodeParams host{bump, pinned};
  cudaGraphNode_t last, empty, child, found;
  SAY(cudaGraphAddHostNode(&last, g, &d, 1, &host));
  cudaGraphAddEmptyNode(&empty, g, &a, 1);
  cudaGraphCreate(&h, 0);
  kernel(h, kernel(h, nullptr, add, x + 8, 2), times, x + 8, 5);
  SAY(cudaGraphAddChildGraphNode(&child, g, &empty, 1, h));
  kernel(h, nullptr, add, x + 9, 1);
  cudaGraphDestroy(h);
  cudaGraphChildGraphNodeGetGraph(child, &h);
  describe("child", h), describe("whole", g);
  SAY(cudaGraphDestroy(h));
  cudaGraphInstantiate(&exec, g);
  SAY(launch(x + 8)), SAY(pinned[0]), SAY(fetch(x + 1)), SAY(fetch(x + 2)), SAY(fetch(x + 9));
  cudaKernelNodeParams params;
  SAY(cudaGraphKernelNodeGetParams(b, &params));
  SAY(params.func == (void*)add), SAY(*(int*)params.kernelParams[1]), SAY(params.blockDim.x);
  SAY(cudaGraphKernelNodeGetParams(a, &params));
  fill = {};
  cudaGraphMemsetNodeGetParams(a, &fill);
  SAY(fill.value), SAY(fill.width), SAY(fill.pitch);
  cudaMemcpy3DParms copy;
  cudaGraphMemcpyNodeGetParams(d, &copy);
  SAY(copy.extent.width), SAY(copy.kind), SAY(copy.dstPtr.ptr == pinned);
  size_t count = 4;
  cudaGraphNode_t some[4] = {a, a, a, a};
  SAY(cudaGraphNodeGetDependentNodes(a, some, NO_EDGE_DATA &count));
  SAY(count), SAY(some[3] == nullptr);
  count = 2;
  SAY(cudaGraphGetNodes(g, some, &count));
  SAY(count), SAY(some[0] == a);
  SAY(cudaGraphAddDependencies(g, &a, &b, NO_EDGE_DATA 1));
  SAY(cudaGraphAddDependencies(g, &a, &a, NO_EDGE_DATA 1));
  SAY(cudaGraphRemoveDependencies(g, &a, &d, NO_EDGE_DATA 1));
  SAY(cudaGraphAddDependencies(g, &d, &a, NO_EDGE_DATA 1));
  cudaGraphInstantiateParams how{};
  SAY(cudaGraphInstantiateWithParams(&exec, g, &how));
  SAY(how.result_out);
  SAY(cudaGraphRemoveDependencies(g, &d, &a, NO_EDGE_DATA 1));
  SAY(cudaGraphClone(&h, g));
  SAY(cudaGraphNodeFindInClone(&found, b, h));
  SAY(cudaGraphNodeFindInClone(&found, b, g));
  SAY(cudaGraphAddEmptyNode(&empty, h, &a, 1));
  some[0] = some[1] = a;
  SAY(cudaGraphAddEmptyNode(&empty, g, some, 2));
  SAY(cudaGraphDestroyNode(c));
  describe("less", g), describe("clone", h);
  Call wide(add, x, 1);
  wide.params.blockDim.x = 2000;
  SAY(cudaGraphAddKernelNode(&found, g, nullptr, 0, &wide.params) != cudaSuccess);
  fill.elementSize = 3;
  SAY(cudaGraphAddMemsetNode(&found, g, nullptr, 0, &fill));
  SAY(cudaGraphAddMemcpyNode1D(&found, g, nullptr, 0, x, pinned, 4000, cudaMemcpyHostToDevice));
  SAY(cudaGraphAddMemcpyNode1D(&found, g, nullptr, 0, x, pinned, 0, cudaMemcpyHostToDevice));
  SAY(cudaGraphCreate(&h, 1));
  SAY(cudaGraphLaunch(nullptr, s));
  SAY(cudaGraphInstantiateWithFlags(&exec, g, 64));
}

void update(const char* what) {
  cudaGraphExecUpdateResultInfo info{};
  cudaError_t error = cudaGraphExecUpdate(exec, h, &info);
  printf("%s: %s, result %d, %s\n", what, cudaGetErrorName(error), info.result, info.errorNode ? "a node" : "no node");
  cudaGetLastError();
  cudaGraphDestroy(h), cudaGraphCreate(&h, 0);
}

void updates() {
  start();
  cudaMemsetParams fill{x, 0, 1, 4, 1, 1};
  cudaGraphAddMemsetNode(&a, g, nullptr, 0, &fill);
  b = kernel(g, a, add, x, 2);
  cudaGraphInstantiate(&exec, g);
  SAY(launch(x));
  Call more(add, x, 10), other(times, x, 7);
  SAY(cudaGraphKernelNodeSetParams(b, &more.params)), SAY(launch(x));
  SAY(cudaGraphExecKernelNodeSetParams(exec, b, &more.params)), SAY(launch(x));
  SAY(cudaGraphExecKernelNodeSetParams(exec, b, &other.params)), SAY(launch(x));
  SAY(cudaGraphExecKernelNodeSetParams(exec, a, &other.params));
  fill.value = 3;
  SAY(cudaGraphExecMemsetNodeSetParams(exec, a, &fill)), SAY(launch(x));
  unsigned on;
  SAY(cudaGraphNodeSetEnabled(exec, b, 0)), SAY(launch(x));
  SAY(cudaGraphExecUpdate(exec, g, (cudaGraphExecUpdateResultInfo*)pinned)), SAY(launch(x));
  cudaGraphNodeGetEnabled(exec, b, &on);
  SAY(on);
  SAY(cudaGraphNodeSetEnabled(exec, b, 1)), SAY(launch(x));
  cudaGraphCreate(&h, 0);
  cudaGraphAddMemsetNode(&c, h, nullptr, 0, &fill), d = kernel(h, c, times, x, 4);
  SAY(cudaGraphExecKernelNodeSetParams(exec, d, &other.params));
  update("alike"), SAY(launch(x));
  SAY(cudaGraphExecKernelNodeSetParams(exec, b, &more.params)), SAY(launch(x));
  kernel(h, nullptr, add, x, 1), update("fewer nodes");
  cudaGraphAddMemsetNode(&c, h, nullptr, 0, &fill), kernel(h, nullptr, add, x, 1), update("fewer edges");
  kernel(h, kernel(h, nullptr, add, x, 1), add, x, 1), update("another type");
  d = kernel(h, nullptr, add, x, 20), cudaGraphAddMemsetNode(&c, h, nullptr, 0, &fill);
  cudaGraphAddDependencies(h, &c, &d, NO_EDGE_DATA 1), update("made in another order");
  SAY(launch(x));
  cudaGraphAddMemcpyNode1D(&c, h, nullptr, 0, x, pinned, 4, cudaMemcpyHostToDevice);
  cudaGraphAddEmptyNode(&d, h, &c, 1);
  cudaGraphInstantiateWithFlags(&exec, h, cudaGraphInstantiateFlagAutoFreeOnLaunch);
  unsigned long long flags;
  cudaGraphExecGetFlags(exec, &flags);
  SAY(flags);
  pinned[1] = 9;
  SAY(cudaGraphExecMemcpyNodeSetParams1D(exec, c, x, pinned + 1, 4, cudaMemcpyHostToDevice)), SAY(launch(x));
  SAY(cudaGraphExecMemcpyNodeSetParams1D(exec, c, pinned, x, 4, cudaMemcpyDeviceToHost));
  SAY(cudaGraphNodeSetEnabled(exec, d, 0));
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

void memory() {
  start();
  int* p;
  cudaStreamBeginCapture(s, cudaStreamCaptureModeGlobal);
  SAY(cudaMallocAsync(&p, 64, s));
  cudaMemsetAsync(p, 0, 64, s), add<<<1, 1, 0, s>>>(p, 4), sum<<<1, 1, 0, s>>>(x, x, p);
  SAY(cudaFreeAsync(p, s));
  cudaStreamEndCapture(s, &g);
  describe("both", g);
  SAY(cudaGraphClone(&h, g));
  cudaGraphInstantiate(&exec, g);
  cudaGraphExec_t second;
  SAY(cudaGraphInstantiate(&second, g));
  cudaGraphLaunch(exec, s), SAY(launch(x));
  SAY(cudaFree(p));
  for (int flags : {0, 1}) {
    cudaGraphCreate(&g, 0);
    cudaMemAllocNodeParams params{};
    params.bytesize = 64, params.poolProps.allocType = cudaMemAllocationTypePinned;
    params.poolProps.location.type = cudaMemLocationTypeDevice;
    SAY(cudaGraphAddMemAllocNode(&a, g, nullptr, 0, &params));
    p = (int*)params.dptr;
    cudaMemsetParams fill{p, 0, 6, 4, 1, 1};
    cudaGraphAddMemsetNode(&b, g, &a, 1, &fill);
    SAY(cudaGraphDestroyNode(b));
    SAY(cudaGraphAddMemFreeNode(&c, g, &a, 1, x));
    cudaGraphInstantiateWithFlags(&exec, g, flags);
    SAY(cudaGraphLaunch(exec, s)), SAY(cudaGraphLaunch(exec, s));
    SAY(cudaFreeAsync(p, s)), SAY(cudaGraphLaunch(exec, s));
    cudaGraphExecDestroy(exec), cudaGraphDestroy(g);
    cudaStreamSynchronize(s);
    SAY(cudaMemset(p, 0, 4)), SAY(cudaFree(p));
  }
}

cudaGraph_t* conditional(cudaGraphNode_t after, cudaGraphConditionalHandle handle, cudaGraphConditionalNodeType type, unsigned size) {
  cudaGraphNodeParams params = {cudaGraphNodeTypeConditional};
  params.conditional.handle = handle, params.conditional.type = type, params.conditional.size = size;
  say("conditional", cudaGraphAddNode(&c, g, &after, NO_EDGE_DATA after != nullptr, &params));
  return params.conditional.phGraph_out;
}

void conditions() {
  start();
  cudaGraphConditionalHandle handle;
  for (auto type : {cudaGraphCondTypeIf, cudaGraphCondTypeSwitch}) {
    cudaGraphCreate(&g, 0);
    cudaGraphConditionalHandleCreate(&handle, g);
    cudaStreamBeginCaptureToGraph(s, g, nullptr, nullptr, 0, cudaStreamCaptureModeGlobal);
    cudaMemsetAsync(x + 1, 0, 4, s), decide<<<1, 1, 0, s>>>(handle, x);
    cudaStreamEndCapture(s, &h);
    cudaGraphNode_t made[2];
    size_t count = 2;
    cudaGraphGetNodes(g, made, &count);
    cudaGraph_t* bodies = conditional(made[1], handle, type, 2);
    kernel(bodies[0], nullptr, add, x + 1, 10), kernel(bodies[1], nullptr, add, x + 1, 20);
    kernel(g, c, add, x + 1, 1);
    SAY(cudaGraphInstantiate(&exec, g));
    for (int value : {0, 1, 2}) cudaMemcpy(x, &value, 4, cudaMemcpyHostToDevice), cudaDeviceSynchronize(), SAY(launch(x + 1));
  }
  cudaGraphCreate(&g, 0);
  cudaGraphConditionalHandleCreate(&handle, g, 1, cudaGraphCondAssignDefault);
  cudaGraphInstantiateParams how{};
  cudaGraphExec_t unused;
  SAY(cudaGraphInstantiateWithParams(&unused, g, &how)), SAY(how.result_out);
  conditional(nullptr, handle, cudaGraphCondTypeWhile, 2);
  cudaGraph_t body = conditional(nullptr, handle, cudaGraphCondTypeWhile, 1)[0];
  cudaStreamBeginCaptureToGraph(s, body, nullptr, nullptr, 0, cudaStreamCaptureModeGlobal);
  add<<<1, 1, 0, s>>>(x + 2, 3), count_down<<<1, 1, 0, s>>>(handle, x);
  SAY(cudaStreamEndCapture(s, nullptr));
  SAY(cudaGraphInstantiate(&exec, g));
  SAY(launch(x + 2)), SAY(launch(x + 2));
  SAY(cudaGraphClone(&h, g));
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

void objects() {
  start();
  cudaUserObject_t object;
  SAY(cudaUserObjectCreate(&object, pinned, bump, 1, cudaUserObjectNoDestructorSync));
  SAY(cudaGraphRetainUserObject(g, object, 1, cudaGraphUserObjectMove));
  kernel(g, nullptr, add, x, 1);
  cudaGraphInstantiate(&exec, g), cudaGraphDestroy(g);
  SAY(launch(x)), SAY(pinned[0]);
  cudaGraphExecDestroy(exec), cudaDeviceSynchronize();
  std::this_thread::sleep_for(std::chrono::milliseconds(200));
  SAY(pinned[0]);
}

int main(int argc, char** argv) {
  Part parts[] = {{"capture", capture}, {"forbidden", forbidden}, {"ends", ends},
                  {"nodes", nodes},     {"updates", updates},     {"events", events},
                  {"memory", memory},   {"conditions", conditions}, {"blas", blas}, {"objects", objects}};
  return choose(parts, argc, argv);
}
