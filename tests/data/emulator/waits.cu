// Missing waits, and programs that only look like them. argv[1] picks one, and a second argument adds
// the wait. A name in brackets marks the line of that mistake's finding.
#include <chrono>
#include <condition_variable>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <mutex>
#include <sys/time.h>
#include <thread>
#include <vector>

__global__ void fill(int* v, int n, int value, int stride = 1) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) v[i * stride] = value;
}
__global__ void add(int* to, const int* from, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) to[i] = from[i] + 1;
}
__global__ void count(int* total) { atomicAdd(total, 1); }
__global__ void through(int** table) { *table[0] = 1; }
__global__ void publish(int* data, volatile int* flag) {
  *data = 7;
  __threadfence_system();
  *flag = 1;
}
__global__ void consume(const int* data, volatile int* flag, int* out) {
  while (*flag == 0) {}
  __threadfence();
  *out = *data;
}
__constant__ int factor;
__global__ void scale(int* v) { *v = factor; }

const int N = 5000;
const size_t BYTES = N * sizeof(int);
int *a, *b, *pinned, *managed;
cudaStream_t one, two;
cudaEvent_t event;

// Chunks that share pages, each refilled by the host while the other is on its way.
void double_buffer(bool waits) {
  const int half = N / 2;
  cudaStream_t streams[] = {one, two};
  long sum = 0;
  for (int round = 0; round < 8; ++round) {
    int at = round % 2 * half;
    cudaStream_t stream = streams[round % 2];
    if (waits) cudaStreamSynchronize(stream);
    for (int i = at; i < at + half; ++i) sum += pinned[i], pinned[i] = round;  // [double_buffer]
    cudaMemcpyAsync(a + at, pinned + at, BYTES / 2, cudaMemcpyHostToDevice, stream);
    add<<<half / 250, 250, 0, stream>>>(b + at, a + at, half);
    cudaMemcpyAsync(pinned + at, b + at, BYTES / 2, cudaMemcpyDeviceToHost, stream);
  }
  printf("%ld\n", sum);
}

int main(int argc, char** argv) {
  auto is = [&](const char* name) { return !strcmp(argv[1], name); };
  const bool waits = argc > 2;
  cudaMalloc(&a, BYTES);
  cudaMalloc(&b, BYTES);
  cudaMallocHost(&pinned, BYTES);
  cudaMallocManaged(&managed, BYTES);
  cudaStreamCreateWithFlags(&one, cudaStreamNonBlocking);
  cudaStreamCreate(&two);
  cudaEventCreate(&event);
  cudaMemset(a, 0, BYTES), cudaMemset(b, 0, BYTES);
  memset(pinned, 0, BYTES), memset(managed, 0, BYTES);
  cudaDeviceSynchronize();

  if (is("read_early")) {
    fill<<<20, 250, 0, one>>>(a, N, 3);
    cudaMemcpyAsync(pinned, a, BYTES, cudaMemcpyDeviceToHost, one);
    cudaStreamSynchronize(waits ? one : two);
    printf("%d\n", pinned[N - 1]);  // [read_early]
  } else if (is("write_early")) {
    cudaMemcpyAsync(a, pinned, BYTES, cudaMemcpyHostToDevice, one);
    printf("%d\n", pinned[0]);
    cudaEventRecord(event, one);
    while (waits && cudaEventQuery(event) == cudaErrorNotReady) {}
    pinned[9] = 1;  // [write_early]
  } else if (is("managed")) {
    count<<<2, 16>>>(managed);
    managed[1] = 5;
    if (waits) cudaMemcpy(pinned, a, 4, cudaMemcpyDeviceToHost);
    printf("%d\n", *managed);  // [managed]
  } else if (is("repeated")) {
    for (int round = 0; round < 6; ++round) {
      fill<<<1, 32>>>(managed, 32, 1);
      if (waits || round < 5) cudaDeviceSynchronize();
    }
    printf("%d\n", managed[31]);  // [repeated]
  } else if (is("table")) {
    cudaMemcpy(a, &pinned, sizeof pinned, cudaMemcpyHostToDevice);
    through<<<1, 1>>>((int**)a);
    if (waits) cudaStreamSynchronize(0);
    printf("%d\n", *pinned);  // [table]
  } else if (is("long_table")) {
    std::vector<int*> table(N / 2);
    table.back() = pinned;
    cudaMemcpy(a, table.data(), BYTES, cudaMemcpyHostToDevice);
    through<<<1, 1>>>((int**)a + N / 2 - 1);
    if (waits) cudaStreamSynchronize(0);
    printf("%d\n", *pinned);  // [long_table]
  } else if (is("registered")) {
    std::vector<int> lent(N);
    cudaHostRegister(lent.data(), BYTES, 0);
    cudaMemcpyAsync(lent.data(), a, BYTES, cudaMemcpyDeviceToHost, one);
    if (waits) cudaStreamSynchronize(one);
    int* middle = &lent[N / 2];
    printf("%d\n", *middle);  // [registered]
    cudaHostUnregister(lent.data());
  } else if (is("file")) {
    std::ifstream zeros("/dev/zero");
    FILE* sink = fopen("/dev/null", "w");
    cudaMemcpyAsync(pinned, a, BYTES / 2, cudaMemcpyDeviceToHost, one);
    printf("%d\n", bool(zeros.read((char*)(pinned + N / 2), BYTES / 2)));
    if (waits) cudaStreamSynchronize(one);
    fwrite(pinned, 1, BYTES, sink);  // [file]
  } else if (is("thread")) {
    cudaMemcpyAsync(pinned, a, BYTES, cudaMemcpyDeviceToHost, one);
    std::thread([&] {
      if (waits) cudaStreamSynchronize(one);
      printf("%d\n", pinned[1]);  // [thread]
    }).join();
  } else if (is("double_buffer")) {
    double_buffer(waits);
  } else if (is("two_streams")) {
    fill<<<20, 250, 0, one>>>(a, N, 3);
    cudaEventRecord(event, one);
    if (waits) cudaStreamWaitEvent(two, event);
    add<<<20, 250, 0, two>>>(b, a, N);  // [two_streams]
    cudaMemcpy(pinned, b, 4, cudaMemcpyDeviceToHost);
    printf("%d\n", *pinned);
  } else if (is("default_copy")) {
    fill<<<20, 250, 0, waits ? two : one>>>(a, N, 3);
    cudaMemcpy(pinned, a, BYTES, cudaMemcpyDeviceToHost);  // [default_copy]
  } else if (is("interleaved")) {
    fill<<<10, 250, 0, one>>>(a, N / 2, 1, 2);
    fill<<<5, 250, 0, two>>>(a + 1, N / 4, 2, waits ? 2 : 3);  // [interleaved]
  } else if (is("constant")) {
    cudaMemcpyToSymbolAsync(factor, pinned, 4, 0, cudaMemcpyHostToDevice, one);
    scale<<<1, 1, 0, waits ? one : two>>>(a);  // [constant]
  } else if (is("early_free")) {
    int* brief;
    cudaMallocAsync(&brief, BYTES, one);
    fill<<<20, 250, 0, one>>>(brief, N, 3);
    if (!waits) cudaMemsetAsync(a, 0, 4, two), cudaStreamQuery(one);
    cudaFreeAsync(brief, waits ? one : two);  // [early_free]
  } else if (is("elapsed")) {
    float ms;
    cudaEventRecord(event);
    if (waits) cudaEventSynchronize(event);
    cudaEventElapsedTime(&ms, event, event);  // [elapsed]
  } else if (is("in_function")) {
    static auto launch = [] { count<<<1, 1>>>(a); };  // [in_function]
    waits ? launch() : (void)cudaLaunchHostFunc(one, [](void*) { launch(); }, nullptr);
  } else if (is("bad_stream")) {
    cudaStream_t gone;
    cudaStreamCreate(&gone);
    cudaStreamDestroy(gone);
    cudaMemset2DAsync(a, 8, 0, 8, 2, waits ? one : gone);  // [bad_stream]
  } else if (is("timer")) {
    timeval from, to;
    gettimeofday(&from, nullptr);
    count<<<1, 1>>>(a);
    if (waits) cudaDeviceSynchronize();
    gettimeofday(&to, nullptr);  // [timer]
  } else if (is("timed_host")) {
    for (int pair = 0; pair < 2; ++pair) {
      count<<<1, 1>>>(a);
      auto from = std::chrono::steady_clock::now();
      printf("%d\n", std::chrono::steady_clock::now() >= from);
    }
  } else if (is("shared_reads_and_atomics")) {
    add<<<20, 250, 0, one>>>(b, a, N), add<<<20, 250, 0, two>>>(managed, a, N);
    cudaDeviceSynchronize();
    count<<<1, 32, 0, one>>>(a), count<<<1, 32, 0, two>>>(a);
  } else if (is("flag_to_host")) {
    publish<<<1, 1>>>(pinned, pinned + 1);
    while (((volatile int*)pinned)[1] == 0) {}
    printf("%d\n", *pinned);
  } else if (is("flag_to_kernel")) {
    consume<<<1, 1, 0, one>>>(a, a + 1, managed);
    publish<<<1, 1, 0, two>>>(a, a + 1);
    cudaDeviceSynchronize();
    printf("%d\n", *managed);
  } else if (is("told_by_function")) {
    static std::mutex mutex;
    static std::condition_variable told;
    static bool is_done;
    fill<<<1, 1, 0, one>>>(a, 1, 7);
    cudaMemcpyAsync(pinned, a, 4, cudaMemcpyDeviceToHost, one);
    cudaLaunchHostFunc(one, [](void*) { std::lock_guard<std::mutex> held(mutex); is_done = true, told.notify_one(); }, nullptr);
    std::unique_lock<std::mutex> held(mutex);
    told.wait(held, [] { return is_done; });
    printf("%d\n", *pinned);
  } else if (is("long_queue")) {
    for (int i = 0; i < 3000; ++i) count<<<1, 1, 0, i % 2 ? one : two>>>(b);
    cudaDeviceSynchronize();
    cudaMemcpy(pinned, b, 4, cudaMemcpyDeviceToHost);
    printf("%d\n", *pinned);
  } else if (is("aborts")) {
    fill<<<1, 1>>>(a + N, 1, 1);
    abort();
  }
  cudaDeviceSynchronize();
  cudaFree(a), cudaFree(b), cudaFree(managed), cudaFreeHost(pinned);
}
