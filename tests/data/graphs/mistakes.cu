// mistakes MISTAKE [mended]: each mistake with graphs and nested launches has a correct twin.
#include <cstdio>
#include <string>

__global__ void fill(int* a, int value) { a[threadIdx.x] = value; }  // [fill]
__global__ void add(int* to, const int* from) { to[threadIdx.x] += from[threadIdx.x]; }  // [add]
__global__ void put(int* at, int value) { *at = value; }  // [put]

__global__ void reads_result(int* a, int* b, bool mended) {
  fill<<<1, 64>>>(a, 3);  // [child]
  if (mended) add<<<1, 64, 0, cudaStreamTailLaunch>>>(b, a);
  else b[0] = a[5];  // [reads_result]
}

__global__ void no_barrier(int* a, int* b, bool mended) {
  a[threadIdx.x] = threadIdx.x;  // [no_barrier]
  if (mended) __syncthreads();
  if (threadIdx.x == 0) add<<<1, 64>>>(b, a);
}

__global__ void other_block(int* a, int* b, bool mended) {
  a[blockIdx.x * 32 + threadIdx.x] = 1;  // [other_block]
  __syncthreads();
  if (blockIdx.x + threadIdx.x == 0) add<<<1, 64, 0, mended ? cudaStreamTailLaunch : 0>>>(b, a);
}

__device__ unsigned arrived;
__global__ void last_block(int* a, int* b, bool mended) {
  a[blockIdx.x * 32 + threadIdx.x] = 1;  // [last_block]
  __threadfence(), __syncthreads();
  if (threadIdx.x == 0 && (mended ? atomicAdd(&arrived, 1) : blockIdx.x) == 1) add<<<1, 64>>>(b, a);
}

__global__ void writes_later(int* a, int* b, bool mended) {
  if (mended) a[7] = 1;
  add<<<1, 64>>>(b, a);
  if (!mended) a[7] = 2;  // [writes_later]
}

__global__ void two_blocks(int* a, bool mended) { put<<<1, 1>>>(a + mended * blockIdx.x, 1); }  // [two_blocks]

__global__ void middle(int* a) { fill<<<1, 64, 0, cudaStreamFireAndForget>>>(a, 2); }
__global__ void cousins(int* a, int* b, bool mended) {
  cudaStream_t stream;
  cudaEvent_t event;
  cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
  cudaEventCreateWithFlags(&event, cudaEventDisableTiming);
  middle<<<1, 1>>>(a);
  cudaEventRecord(event);
  if (mended) cudaStreamWaitEvent(stream, event);
  add<<<1, 64, 0, stream>>>(b, a);  // [cousins]
}

__global__ void lends(int* a, int* b, bool is_shared, bool mended) {
  __shared__ int shared[64];
  int local[64] = {};
  int* volatile pointers[] = {local, shared, a};
  add<<<1, 64>>>(b, pointers[mended ? 2 : is_shared]);  // [local] [shared]
}

__global__ void too_wide(int* a, bool mended) { fill<<<1, mended ? 64 : 2048>>>(a, 1); }  // [too_wide]
__global__ void overrun(int* a, bool mended) { put<<<1, 1>>>(a + 64 - mended, 1); }

__global__ void heap(int** slot, int* b, bool mended) {
  cudaMalloc(slot, 256);
  if (mended) cudaMemsetAsync(*slot, 0, 256);
  add<<<1, 64>>>(b, *slot);
}
__global__ void release(int** slot) { cudaFree(*slot); }

int *a, *b, *pinned;
cudaStream_t first, second;
cudaEvent_t forked, joined;
cudaGraph_t graph;

void launch() {
  cudaGraphExec_t exec;
  cudaGraphInstantiate(&exec, graph);
  for (int i = 0; i < 3; i++) cudaGraphLaunch(exec, first);  // [launch]
  cudaGraphExecDestroy(exec);
}

void graphs(const std::string& mistake, bool mended) {
  if (mistake == "edge") {
    cudaGraphNode_t set, sum;
    cudaGraphCreate(&graph, 0);
    cudaMemsetParams params{a, 0, 5, 4, 64, 1};
    cudaGraphAddMemsetNode(&set, graph, nullptr, 0, &params);
    void* arguments[] = {&b, &a};
    cudaKernelNodeParams kernel{(void*)add, 1, 64, 0, arguments};
    cudaGraphAddKernelNode(&sum, graph, &set, mended, &kernel);  // [edge]
    return launch();
  }
  int* scratch;
  if (mistake == "unmade") {
    cudaGraphNode_t made, set, freed;
    cudaGraphCreate(&graph, 0);
    cudaMemAllocNodeParams memory{{cudaMemAllocationTypePinned, {}, {cudaMemLocationTypeDevice}}, nullptr, 0, 256};
    cudaGraphAddMemAllocNode(&made, graph, nullptr, 0, &memory);
    cudaMemsetParams params{memory.dptr, 0, 5, 4, 64, 1};
    cudaGraphAddMemsetNode(&set, graph, &made, mended, &params);  // [unmade]
    cudaGraphNode_t both[] = {made, set};
    cudaGraphAddMemFreeNode(&freed, graph, both, 2, memory.dptr);
    return launch();
  }
  cudaStreamBeginCapture(first, cudaStreamCaptureModeGlobal);
  if (mistake == "fork" || mistake == "unjoined") {
    cudaEventRecord(forked, first);
    fill<<<1, 64, 0, first>>>(a, 5);
    if (mended || mistake != "fork") cudaEventRecord(forked, first);
    cudaStreamWaitEvent(second, forked);
    add<<<1, 64, 0, second>>>(b, a);  // [fork]
    cudaEventRecord(joined, second);
    if (mended || mistake != "unjoined") cudaStreamWaitEvent(first, joined);
  } else if (mistake == "freed_node") {
    cudaMallocAsync(&scratch, 256, first);
    if (!mended) cudaFreeAsync(scratch, first);  // [free_node]
    fill<<<1, 64, 0, first>>>(scratch, 1);
    if (mended) add<<<1, 64, 0, first>>>(b, scratch), cudaFreeAsync(scratch, first);
  } else if (mistake == "default") {
    fill<<<1, 64, 0, mended ? first : 0>>>(a, 1);  // [default]
    cudaGetLastError();
  } else if (mistake == "wait") {
    if (!mended) cudaStreamSynchronize(first);  // [wait]
  } else {
    cudaMemcpyAsync(pinned, a, 256, cudaMemcpyDeviceToHost, first);  // [freed]
  }
  if (mistake == "default") {
    cudaStreamEndCapture(first, &graph);
    return;
  }
  if (cudaStreamEndCapture(first, &graph)) return;
  if (mistake == "freed" && !mended) cudaFree(a), a = nullptr;
  launch();
  if (mistake != "early") return;
  if (mended) cudaStreamSynchronize(first);
  printf("%d\n", pinned[0]);  // [early]
}

int main(int argc, char** argv) {
  std::string mistake = argv[1];
  bool mended = argc > 2;
  cudaMalloc(&a, 256);
  cudaMalloc(&b, 256);
  cudaMallocHost(&pinned, 256);
  cudaMemset(a, 0, 256), cudaMemset(b, 0, 256);
  cudaStreamCreate(&first), cudaStreamCreate(&second);
  cudaEventCreate(&forked), cudaEventCreate(&joined);
  if (mistake == "reads_result") reads_result<<<1, 1>>>(a, b, mended);
  else if (mistake == "no_barrier") no_barrier<<<1, 64>>>(a, b, mended);
  else if (mistake == "other_block") other_block<<<2, 32>>>(a, b, mended);
  else if (mistake == "last_block") last_block<<<2, 32>>>(a, b, mended);
  else if (mistake == "writes_later") writes_later<<<1, 1>>>(a, b, mended);
  else if (mistake == "two_blocks") two_blocks<<<2, 1>>>(a, mended);
  else if (mistake == "cousins") cousins<<<1, 1>>>(a, b, mended);
  else if (mistake == "local" || mistake == "shared") lends<<<1, 1>>>(a, b, mistake == "shared", mended);
  else if (mistake == "too_wide") too_wide<<<1, 1>>>(a, mended);
  else if (mistake == "overrun") overrun<<<1, 1>>>(a, mended);
  else if (mistake == "heap") heap<<<1, 1>>>((int**)a, b, mended), release<<<1, 1>>>((int**)a);
  else if (mistake == "streams") {
    middle<<<1, 1, 0, first>>>(a);
    add<<<1, 64, 0, mended ? first : second>>>(b, a);  // [streams]
  } else graphs(mistake, mended);
  int last;
  cudaMemcpy(&last, b + 63, 4, cudaMemcpyDeviceToHost);
  printf("%d\n", last);
  cudaFree(a), cudaFree(b), cudaFreeHost(pinned);
}
