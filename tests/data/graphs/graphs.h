// What the programs on graphs share. They build with CUDA 12.4 or later.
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
