// The rules of streams, a line each. A slow kernel keeps a stream busy, and a query or a stale value
// then shows what waited for it. Build it with and without --default-stream per-thread.
#include <cstdio>
#include <cstring>
#include <thread>
#include <vector>

__device__ int symbol;

__global__ void slow_set(int* at, int value) {
  unsigned long long start, now;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(start));
  do asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
  while (now - start < 30000000);
  *at = value;
}
__global__ void move(int* to, const int* from) { *to = *from; }
__global__ void await(volatile int* flag, int* out) {
  while (*flag == 0) {}
  *out = *flag;
}
__global__ void hoist(volatile int* flag, int value) { *flag = value; }
__global__ void trap() { __trap(); }

int *x, *y, *pinned;
cudaStream_t blocking, other, apart;
const size_t BIG = 8 << 20;

void say(const char* what, cudaError_t error) { printf("%s: %s\n", what, cudaGetErrorName(error)); }
void say(const char* what, int value) { printf("%s: %d\n", what, value); }

void reset() {
  cudaDeviceSynchronize();
  cudaMemset(x, 0, 4), cudaMemset(y, 0, 4);
  *pinned = 0;
  cudaDeviceSynchronize();
  cudaGetLastError();
}

int fetch(int* from) {
  cudaDeviceSynchronize();
  int value;
  cudaMemcpy(&value, from, 4, cudaMemcpyDeviceToHost);
  return value;
}

// Whether work in `second` sees what slow work in `first` wrote.
template <class Between>
void order(const char* what, cudaStream_t first, cudaStream_t second, Between between) {
  reset();
  slow_set<<<1, 1, 0, first>>>(x, 1);
  between();
  move<<<1, 1, 0, second>>>(y, x);
  printf("%s: %s\n", what, fetch(y) ? "in order" : "stale");
}

template <class Call>
void waits(const char* what, cudaStream_t busy, Call call) {
  reset();
  slow_set<<<1, 1, 0, busy>>>(x, 1);
  call();
  printf("%s: %s\n", what, cudaStreamQuery(busy) == cudaSuccess ? "waits" : "returns");
}

void orders() {
  auto nothing = [] {};
  cudaEvent_t event;
  cudaEventCreate(&event);
  order("one stream", apart, apart, nothing);
  order("two streams", blocking, other, nothing);
  order("default, then blocking", 0, blocking, nothing);
  order("blocking, then default", blocking, 0, nothing);
  order("default, then non-blocking", 0, apart, nothing);
  order("non-blocking, then default", apart, 0, nothing);
  order("legacy, then per-thread", cudaStreamLegacy, cudaStreamPerThread, nothing);
  order("per-thread, then legacy", cudaStreamPerThread, cudaStreamLegacy, nothing);
  order("per-thread, then blocking", cudaStreamPerThread, blocking, nothing);
  order("legacy work between", blocking, other, [] { move<<<1, 1, 0, cudaStreamLegacy>>>(y + 1, y + 2); });
  order("legacy event between", blocking, other, [&] { cudaEventRecord(event, cudaStreamLegacy); });
  order("event and wait", apart, other, [&] { cudaEventRecord(event, apart), cudaStreamWaitEvent(other, event); });
  order("wait before the record", apart, other, [&] { cudaStreamWaitEvent(other, event), cudaEventRecord(event, apart); });
  order("event recorded again after the wait", apart, other, [&] {
    cudaEventRecord(event, apart), cudaStreamWaitEvent(other, event), cudaEventRecord(event, blocking);
  });
  order("event recorded again before the wait", apart, other, [&] {
    cudaEventRecord(event, apart), cudaEventRecord(event, blocking), cudaStreamWaitEvent(other, event);
  });
  order("wait through a third stream", apart, other, [&] {
    cudaEventRecord(event, apart), cudaStreamWaitEvent(blocking, event);
    cudaEventRecord(event, blocking), cudaStreamWaitEvent(other, event);
  });
  order("the host waits between", apart, other, [] { cudaStreamSynchronize(apart); });
  reset();
  std::thread([] { slow_set<<<1, 1, 0, cudaStreamPerThread>>>(x, 1); }).join();
  move<<<1, 1, 0, cudaStreamPerThread>>>(y, x);
  printf("two threads' own streams: %s\n", fetch(y) ? "in order" : "stale");
}

void calls() {
  static int host, twin, *made, *spare, *spare_pinned, *big;
  static std::vector<char> pageable(BIG), lent(1 << 16);
  static cudaStream_t stream;
  static cudaEvent_t event;
  cudaMalloc(&spare, 4), cudaMallocHost(&spare_pinned, 4), cudaMalloc(&big, BIG), cudaEventCreate(&event);
  const cudaMemcpyKind in = cudaMemcpyHostToDevice, out = cudaMemcpyDeviceToHost;
  const cudaMemcpyKind across = cudaMemcpyDeviceToDevice, beside = cudaMemcpyHostToHost;
  waits("launch", 0, [] { move<<<1, 1>>>(y, x); });
  waits("copy in, pageable", 0, [=] { cudaMemcpy(y, &host, 4, in); });
  waits("copy in, pinned", 0, [=] { cudaMemcpy(y, pinned, 4, in); });
  waits("copy out, pageable", 0, [=] { cudaMemcpy(&host, y, 4, out); });
  waits("copy out, pinned", 0, [=] { cudaMemcpy(pinned, y, 4, out); });
  waits("copy across", 0, [=] { cudaMemcpy(y, x, 4, across); });
  waits("copy on the host", 0, [=] { cudaMemcpy(&twin, &host, 4, beside); });
  waits("copy of nothing", 0, [=] { cudaMemcpy(&host, y, 0, out); });
  waits("copy to a symbol", 0, [] { cudaMemcpyToSymbol(symbol, &host, 4); });
  waits("copy from a symbol", 0, [] { cudaMemcpyFromSymbol(&host, symbol, 4); });
  waits("copy out, beside a blocking stream", blocking, [=] { cudaMemcpy(&host, y, 4, out); });
  waits("copy out, beside a non-blocking stream", apart, [=] { cudaMemcpy(&host, y, 4, out); });
  waits("async copy in, pageable", apart, [=] { cudaMemcpyAsync(y, &host, 4, in, apart); });
  waits("async copy in, pageable and large", apart, [=] { cudaMemcpyAsync(big, pageable.data(), BIG, in, apart); });
  waits("async copy in, pinned", apart, [=] { cudaMemcpyAsync(y, pinned, 4, in, apart); });
  waits("async copy out, pageable", apart, [=] { cudaMemcpyAsync(&host, y, 4, out, apart); });
  waits("async copy out, pinned", apart, [=] { cudaMemcpyAsync(pinned, y, 4, out, apart); });
  waits("async copy on the host", apart, [=] { cudaMemcpyAsync(&twin, &host, 4, beside, apart); });
  waits("async copy on the host, pinned", apart, [=] { cudaMemcpyAsync(spare_pinned, pinned, 4, beside, apart); });
  waits("async 2D copy out, pinned", apart, [=] { cudaMemcpy2DAsync(pinned, 4, y, 4, 4, 1, out, apart); });
  waits("async copy to a symbol, pinned", apart, [=] { cudaMemcpyToSymbolAsync(symbol, pinned, 4, 0, in, apart); });
  waits("fill", 0, [] { cudaMemset(y, 0, 4); });
  waits("fill, pinned", 0, [] { cudaMemset(pinned, 0, 4); });
  waits("async fill, pinned", apart, [] { cudaMemsetAsync(pinned, 0, 4, apart); });
  waits("allocate", apart, [] { cudaMalloc(&made, 4); });
  waits("free", apart, [] { cudaFree(spare); });
  waits("free null", apart, [] { cudaFree(nullptr); });
  waits("allocate pinned", apart, [] { cudaMallocHost(&made, 4); });
  waits("free pinned", apart, [] { cudaFreeHost(spare_pinned); });
  waits("register", apart, [] { cudaHostRegister(lent.data(), lent.size(), 0); });
  waits("unregister", apart, [] { cudaHostUnregister(lent.data()); });
  cudaMallocAsync(&made, 4, other), cudaFreeAsync(made, other);
  waits("allocate and free in a stream", apart, [] { cudaMallocAsync(&made, 4, apart), cudaFreeAsync(made, apart); });
  waits("create and destroy a stream", apart, [] { cudaStreamCreate(&stream), cudaStreamDestroy(stream); });
  waits("wait for the default stream, beside a blocking one", blocking, [] { cudaStreamSynchronize(0); });
  waits("wait for the default stream, beside a non-blocking one", apart, [] { cudaStreamSynchronize(0); });
  waits("wait for a blocking stream, beside the default one", 0, [] { cudaStreamSynchronize(blocking); });
  waits("wait for an earlier event", apart, [] { cudaEventSynchronize(event); });
  waits("wait for a later event", apart, [] { cudaEventRecord(event, apart), cudaEventSynchronize(event); });
  waits("set a limit", apart, [] { cudaDeviceSetLimit(cudaLimitStackSize, 4096); });
  waits("memory figures", apart, [] { size_t free, all; cudaMemGetInfo(&free, &all); });
  waits("last error", apart, [] { cudaGetLastError(); });
}

void data() {
  reset();
  int host = 5;
  slow_set<<<1, 1, 0, apart>>>(x, 1);
  cudaMemcpyAsync(y, &host, 4, cudaMemcpyHostToDevice, apart);
  host = 6;
  say("a pageable source changed after the call", fetch(y));
  reset();
  *pinned = 5;
  slow_set<<<1, 1, 0, apart>>>(x, 1);
  cudaMemcpyAsync(y, pinned, 4, cudaMemcpyHostToDevice, apart);
  *pinned = 6;
  say("a pinned source changed after the call", fetch(y));
  reset();
  slow_set<<<1, 1, 0, apart>>>(x, 1);
  cudaMemcpyAsync(pinned, x, 4, cudaMemcpyDeviceToHost, apart);
  say("a pinned result read early", *pinned);
  cudaStreamSynchronize(apart);
  say("and after the wait", *pinned);
  reset();
  slow_set<<<1, 1>>>(pinned, 1);
  say("a mapped result read early", *pinned);
  reset();
  cudaStream_t brief;
  cudaStreamCreateWithFlags(&brief, cudaStreamNonBlocking);
  slow_set<<<1, 1, 0, brief>>>(pinned, 1);
  cudaStreamDestroy(brief);
  say("work of a destroyed stream", *pinned);
  cudaDeviceSynchronize();
  say("and after a wait", *pinned);
}

void queries() {
  cudaEvent_t start, stop;
  cudaEventCreate(&start), cudaEventCreate(&stop);
  float ms = -1;
  reset();
  say("query an idle stream", cudaStreamQuery(apart));
  say("query an unrecorded event", cudaEventQuery(stop));
  cudaEventRecord(start, apart);
  slow_set<<<1, 1, 0, apart>>>(x, 1);
  cudaEventRecord(stop, apart);
  say("query a pending event", cudaEventQuery(stop));
  say("the last error", cudaGetLastError());
  while (cudaEventQuery(stop) == cudaErrorNotReady) {}
  say("the time after polling", cudaEventElapsedTime(&ms, start, stop));
  say("it covers the kernel", ms >= 29);
  slow_set<<<1, 1, 0, apart>>>(x, 1);
  cudaEventRecord(stop, apart);
  ms = -1;
  say("the time too early", cudaEventElapsedTime(&ms, start, stop));
  say("what it wrote", int(ms));
  say("the last error", cudaGetLastError());
  reset();
  slow_set<<<1, 1, 0, blocking>>>(x, 1);
  say("query the default stream, beside a blocking one", cudaStreamQuery(0));
  reset();
  slow_set<<<1, 1>>>(x, 1);
  say("query a blocking stream, beside the default one", cudaStreamQuery(blocking));
  reset();
  cudaEventRecord(start);
  cudaEventSynchronize(start);
  std::this_thread::sleep_for(std::chrono::milliseconds(30));
  cudaEventRecord(stop);
  cudaEventSynchronize(stop);
  cudaEventElapsedTime(&ms, start, stop);
  say("events time the host's work too", ms >= 25);
}

void functions() {
  static int seen;
  static cudaError_t answers[4];
  reset();
  slow_set<<<1, 1, 0, apart>>>(pinned, 1);
  cudaLaunchHostFunc(apart, [](void*) { seen = *pinned, *pinned = 2; }, nullptr);
  move<<<1, 1, 0, apart>>>(y, pinned);
  say("a host function before its turn", seen);
  say("the kernel after it saw", fetch(y));
  say("it saw", seen);
  cudaLaunchHostFunc(apart, [](void*) {
    int *made, count;
    answers[0] = cudaMalloc(&made, 4);
    answers[1] = cudaMemcpyAsync(y, x, 4, cudaMemcpyDeviceToDevice, other);
    answers[2] = cudaStreamSynchronize(other);
    answers[3] = cudaGetDeviceCount(&count);
  }, nullptr);
  cudaDeviceSynchronize();
  say("allocate in a host function", answers[0]);
  say("copy in a host function", answers[1]);
  say("wait in a host function", answers[2]);
  say("count devices in a host function", answers[3]);
  say("the last error outside it", cudaGetLastError());
}

void handshakes() {
  reset();
  await<<<1, 1, 0, apart>>>(pinned, y);
  for (int i = 0; i < 3; ++i) say("a kernel that waits for the host", cudaStreamQuery(apart));
  *(volatile int*)pinned = 7;
  say("it saw", fetch(y));
  reset();
  hoist<<<1, 1, 0, apart>>>(pinned, 8);
  while (*(volatile int*)pinned == 0) {}
  say("the host waits for a kernel with no call", *pinned);
  for (bool waiter_first : {true, false}) {
    reset();
    if (waiter_first) await<<<1, 1, 0, apart>>>(x, y);
    hoist<<<1, 1, 0, other>>>(x, 9);
    if (!waiter_first) await<<<1, 1, 0, apart>>>(x, y);
    cudaStreamSynchronize(apart);
    say("a kernel waits for one in another stream", fetch(y));
  }
}

void errors() {
  reset();
  cudaEvent_t event;
  cudaEventCreate(&event);
  say("choose a device that is not there", cudaSetDevice(99));
  say("choose a negative device", cudaSetDevice(-1));
  say("destroy the default stream", cudaStreamDestroy(0));
  say("wait with an unknown flag", cudaStreamWaitEvent(apart, event, 8));
  say("record a null event", cudaEventRecord(nullptr, apart));
  say("a null host function", cudaLaunchHostFunc(apart, nullptr, nullptr));
  cudaGetLastError();
  static cudaError_t told;
  slow_set<<<1, 1, 0, apart>>>(x, 1);
  trap<<<1, 1, 0, apart>>>();
  say("the last error just after a launch that will fail", cudaGetLastError());
  cudaStreamAddCallback(apart, [](cudaStream_t, cudaError_t status, void*) { told = status; }, nullptr, 0);
  say("the wait", cudaStreamSynchronize(apart));
  std::this_thread::sleep_for(std::chrono::milliseconds(100));
  say("a callback behind it is told", told);
  say("a query of another stream", cudaStreamQuery(other));
}

int main() {
  setvbuf(stdout, nullptr, _IOLBF, 0);
  cudaMalloc(&x, 4), cudaMalloc(&y, 12), cudaMallocHost(&pinned, 4);
  cudaMemset(y, 0, 12);
  cudaStreamCreate(&blocking), cudaStreamCreate(&other);
  cudaStreamCreateWithFlags(&apart, cudaStreamNonBlocking);
  // The first launch of a kernel loads it, and that waits for the whole device.
  cudaFuncAttributes loaded;
  for (auto kernel : {(void*)slow_set, (void*)move, (void*)await, (void*)hoist, (void*)trap}) cudaFuncGetAttributes(&loaded, kernel);
  cudaMemcpyToSymbol(symbol, pinned, 4);
  orders(), calls(), data(), queries(), functions(), handshakes(), errors();
}
