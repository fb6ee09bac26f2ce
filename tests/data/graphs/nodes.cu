// The rules of graphs that are built a node at a time, and of their instances.
#include <thread>

#include "graphs.h"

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

// A loop that captures its work afresh, and updates one instance with it.
void recapture() {
  start();
  for (int kind : {0, 1, 2, 3}) {
    for (int round = 1; round < 4; round++) {
      int* p = x + 8 * round;
      cudaStreamBeginCapture(s, cudaStreamCaptureModeGlobal);
      if (kind > 0) cudaMallocAsync(&p, round < 3 ? 64 : 128, s);
      if (kind == 0 || kind == 2) cudaMemsetAsync(p, 0, round < 3 ? 8 : 16, s);
      else if (kind == 3) cudaMemcpyAsync(p, x + 1, 4, cudaMemcpyDeviceToDevice, s);
      else sum<<<1, 1, 0, s>>>(p, x + 1, x + 1);
      add<<<1, 1, 4 * round, s>>>(p, round), sum<<<1, 1, 0, s>>>(x, x, p);
      cudaMemcpyAsync(pinned + round, x, round < 3 ? 4 : 8, cudaMemcpyDeviceToHost, s);
      if (kind > 0) cudaFreeAsync(p, s);
      cudaStreamEndCapture(s, &h);
      if (round == 1) SAY(kind), cudaGraphInstantiate(&exec, h), cudaGraphDestroy(h);
      else update("again");
      SAY(launch(x)), SAY(pinned[round]);
    }
  }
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
#if CUDART_VERSION >= 12080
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
#endif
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
  Part parts[] = {{"nodes", nodes},   {"updates", updates},       {"recapture", recapture},
                  {"memory", memory}, {"conditions", conditions}, {"objects", objects}};
  return choose(parts, argc, argv);
}
