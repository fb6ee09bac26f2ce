// The rules of kernels that launch kernels.
#include "rules.h"

#define TELL(call) printf("%s: %s\n", #call, cudaGetErrorName(call)), cudaGetLastError()

__global__ void append(int* at, int digit) { *at = *at * 10 + digit; }
__global__ void count(int* at) { atomicAdd(at, 1); }
__global__ void read(int* to, const int* from) { *to = *from; }
__global__ void trap() { __trap(); }

__global__ void inner(int* at) {
  append<<<1, 1, 0, cudaStreamTailLaunch>>>(at, 3);
  append<<<1, 1, 0, cudaStreamFireAndForget>>>(at, 2);
}
__global__ void outer(int* at) {
  append<<<1, 1, 0, cudaStreamTailLaunch>>>(at, 7);
  append<<<1, 1, 0, cudaStreamTailLaunch>>>(at, 8);
  *at = 1;
  inner<<<1, 1>>>(at);
  append<<<1, 1>>>(at, 4);
  cudaStream_t stream;
  cudaEvent_t event;
  cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
  cudaEventCreateWithFlags(&event, cudaEventDisableTiming);
  cudaEventRecord(event), cudaStreamWaitEvent(stream, event);
  append<<<1, 1, 0, stream>>>(at, 5);
  append<<<1, 1, 0, stream>>>(at, 6);
  cudaStreamDestroy(stream), cudaEventDestroy(event);
}

struct Odd {
  char c;
  double d;
  short s[3];
};
template <class T>
__global__ void spread(T* out, char c, Odd odd) {
  extern __shared__ int staged[];
  int thread = threadIdx.y * blockDim.x + threadIdx.x;
  staged[thread] = thread + c + odd.c + odd.d + odd.s[2];
  __syncthreads();
  atomicAdd(out, staged[5 - thread] * (blockIdx.y + 1));
}
__global__ void shapes(int* out) {
  spread<<<dim3(1, 2), dim3(3, 2), 24>>>(out, (char)threadIdx.x, Odd{1, 2.0, {3, 4, (short)blockIdx.x}});
}
__global__ void release(int* to, int* from) { *to = from[1] + from[2], cudaFree(from); }
__global__ void transfers(int* at) {
  int* heap;
  TELL(cudaMalloc(&heap, 16));
  at[1] = 5, heap[2] = 100;
  for (int i = 4; i < 12; i++) at[i] = i;
  TELL(cudaMemsetAsync(heap, 0, 16));
  TELL(cudaMemcpyAsync(heap + 1, at + 1, 4, cudaMemcpyDeviceToDevice));
  TELL(cudaMemset2DAsync(at + 4, 8, 0, 4, 2));
  TELL(cudaMemcpy2DAsync(at + 8, 8, at + 4, 8, 8, 2, cudaMemcpyDeviceToDevice));
  cudaMemcpy3DParms volume{};
  volume.srcPtr = {at + 4, 8, 8, 1}, volume.dstPtr = {at + 12, 4, 4, 1};
  volume.srcPos.x = 4, volume.extent = {4, 1, 2}, volume.kind = cudaMemcpyDeviceToDevice;
  TELL(cudaMemcpy3DAsync(&volume));
  TELL(cudaMemset3DAsync({at + 4, 8, 8, 1}, 0, {8, 1, 2}));
  release<<<1, 1, 0, cudaStreamTailLaunch>>>(at, heap);
}

void results() {
  int* x = zeros(16);
  outer<<<1, 1>>>(x), append<<<1, 1>>>(x, 9);
  SAY(fetch(x));
  shapes<<<3, 40>>>(x + 1);
  SAY(fetch(x + 1));
  transfers<<<1, 1>>>(x);
  SAY(fetch(x)), SAY(fetch(x + 10)), SAY(fetch(x + 11)), SAY(fetch(x + 13)), SAY(fetch(x + 7));
}

__global__ void ask(int* at) {
  count<<<1, 2000>>>(at);
  TELL(cudaPeekAtLastError());
  TELL(cudaGetLastError());
  count<<<0, 1>>>(at);
  TELL(cudaGetLastError());
  count<<<dim3(1, 70000), 1>>>(at);
  TELL(cudaGetLastError());
  count<<<1, 1, 100000>>>(at);
  count<<<1, 1>>>(at);
  printf("%s\n", cudaGetErrorString(cudaGetLastError()));
  cudaStream_t stream;
  cudaEvent_t event;
  TELL(cudaStreamCreateWithFlags(&stream, 0));
  TELL(cudaEventCreateWithFlags(&event, 0));
  TELL(cudaEventCreateWithFlags(&event, cudaEventDisableTiming));
  TELL(cudaEventRecord(event, cudaStreamTailLaunch));
  TELL(cudaEventRecord(event, cudaStreamFireAndForget));
  TELL(cudaEventRecord(event, cudaStreamPerThread));
  TELL(cudaStreamWaitEvent(cudaStreamTailLaunch, event));
  TELL(cudaStreamWaitEvent(cudaStreamFireAndForget, event));
  TELL(cudaMemcpyAsync(at + 1, at + 2, 4, cudaMemcpyDeviceToHost));
  TELL(cudaMemcpyAsync(at + 1, at + 2, 4, cudaMemcpyDefault));
  TELL(cudaMemsetAsync(at + 3, 0, 4, cudaStreamTailLaunch));
  void* large;
  TELL(cudaMalloc(&large, 1 << 30));
  int value;
  size_t limit;
  TELL(cudaGetDevice(&value));
  TELL(cudaDeviceGetAttribute(&value, cudaDevAttrWarpSize, value));
  TELL(cudaDeviceGetLimit(&limit, cudaLimitDevRuntimePendingLaunchCount));
  printf("%d %d\n", value, (int)limit);
  cudaFuncAttributes attributes;
  TELL(cudaFuncGetAttributes(&attributes, count));
  TELL(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&value, (void*)count, 256, 0));
  printf("%d %d\n", attributes.maxThreadsPerBlock, value);
}

void errors() {
  int* x = zeros(4);
  ask<<<1, 1>>>(x);
  SAY(cudaDeviceSynchronize()), SAY(fetch(x));
}

__global__ void descend(int* at, int left, bool is_tail) {
  ++*at;
  if (left > 1) descend<<<1, 1, 0, is_tail ? cudaStreamTailLaunch : 0>>>(at, left - 1, is_tail);
  if (cudaError_t error = cudaGetLastError()) at[1] = error;
}

void depth() {
  for (bool is_tail : {false, true}) {
    for (int levels : {30, 1000, 5000}) {
      int* x = zeros(2);
      descend<<<1, 1>>>(x, levels, is_tail);
      printf("%d levels, tail %d: reached %d, error %d\n", levels, is_tail, fetch(x), fetch(x + 1));
    }
  }
}

__global__ void flood(int* at, int each, cudaStream_t stream) {
  for (int i = 0; i < each; i++) count<<<1, 1, 0, stream>>>(at);
  if (cudaError_t error = cudaGetLastError()) at[1] = error;
}

void flood(int blocks, int threads, int each, cudaStream_t stream) {
  int* x = zeros(2);
  flood<<<blocks, threads>>>(x, each, stream);
  printf("%d x %d x %d in %ld: %d ran, error %d\n", blocks, threads, each, (long)stream, fetch(x), fetch(x + 1));
}

void pending() {
  flood(8, 250, 1, 0), flood(1, 1, 3000, 0), flood(1, 1, 3000, (cudaStream_t)4), flood(1, 1, 3000, (cudaStream_t)3);
  SAY(cudaDeviceSetLimit(cudaLimitDevRuntimePendingLaunchCount, 8192));
  flood(32, 250, 1, 0);
}

// How many of these run depends on timing.
void overflow() {
  int* x = zeros(2);
  flood<<<40, 256>>>(x, 1, 0);
  SAY(fetch(x) / 1000), SAY(fetch(x + 1));
}

__global__ void doomed() { trap<<<1, 1>>>(); }
void fault() { doomed<<<1, 1>>>(), SAY(cudaDeviceSynchronize()); }

__global__ void lend(int* at, int which) {
  __shared__ int shared[4];
  int local[4] = {7, 7, 7, 7};
  shared[0] = 7;
  int* volatile pointers[] = {shared, local};
  read<<<1, 1>>>(at, pointers[which]);
  TELL(cudaGetLastError());
}
template <int WHICH>
void lent() {
  int* x = zeros(1);
  lend<<<1, 1>>>(x, WHICH), SAY(cudaDeviceSynchronize()), SAY(fetch(x));
}

void in_graph() {
  int* x = zeros(1);
  cudaStream_t stream;
  cudaGraph_t graph;
  cudaGraphExec_t exec;
  cudaStreamCreate(&stream);
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  outer<<<1, 1, 0, stream>>>(x), append<<<1, 1, 0, stream>>>(x, 9);
  SAY(cudaStreamEndCapture(stream, &graph)), SAY(cudaGraphInstantiate(&exec, graph));
  SAY(cudaGraphLaunch(exec, stream)), SAY(fetch(x));
}

int main(int argc, char** argv) {
  Part parts[] = {{"results", results}, {"errors", errors}, {"depth", depth}, {"pending", pending}, {"overflow", overflow},
                  {"fault", fault}, {"shared", lent<0>}, {"local", lent<1>}, {"in_graph", in_graph}};
  return choose(parts, argc, argv);
}
