// One mistake for each argument. A comment in brackets marks the line that it must be reported at.
#include <cuda.h>
#include <signal.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <stdexcept>
#include <string>
#include <thread>

__constant__ float weights[8];

__global__ void fill(double* __restrict__ values, int shift) {
  values[(int)threadIdx.x + shift] = 1;  // [before] [freed] [host_pointer] [null]
}

__global__ void weigh(float* out) {
  out[0] = weights[threadIdx.x];  // [constant]
}

__global__ void tiled(float* out, int rows) {
  __shared__ float tile[4][8];
  tile[rows][threadIdx.x] = 1;  // [tile]
  __syncthreads();
  out[0] = tile[threadIdx.x % 4][0];
}

__global__ void dynamic(float* out) {
  extern __shared__ float scratch[];
  scratch[threadIdx.x] = threadIdx.x;  // [dynamic]
  __syncthreads();
  out[0] = scratch[1];
}

__global__ void wait_for(volatile int* flag) {
  while (*flag == 0) {}  // [deadlock]
}

__global__ void count_for_ever(volatile unsigned* counter) {
  while (true) *counter = *counter + 1;  // [endless]
}

__global__ void sample(cudaTextureObject_t texture, float* out) {
  asm("txq.width.b32 %0, [%1];" : "=r"(*(int*)out) : "l"(texture));  // [texture]
}

__global__ void greet() { printf("from the device\n"); }

int main(int, char** argv) {
  const std::string mistake = argv[1];
  double *d_values, host[4];
  cudaMalloc((void**)&d_values, sizeof host);  // [leak]
  cudaMemset(d_values, 0, sizeof host);
  float* d_floats = (float*)d_values;
  void* more;

  if (mistake == "before") fill<<<1, 4>>>(d_values, -1);
  if (mistake == "repeated")
    for (int i = 0; i < 5; i++) fill<<<1, 3000>>>(d_values, 0);  // [repeated]
  if (mistake == "host_pointer") fill<<<1, 1>>>(host, 0);
  if (mistake == "null") fill<<<1, 1>>>(nullptr, 0);
  if (mistake == "constant") weigh<<<1, 9>>>(d_floats);
  if (mistake == "tile") tiled<<<1, 2>>>(d_floats, 4);
  if (mistake == "dynamic") dynamic<<<1, 2>>>(d_floats);
  if (mistake == "deadlock") wait_for<<<1, 1>>>((int*)d_values);
  if (mistake == "texture") sample<<<1, 1>>>(0, d_floats);
  if (mistake == "device_pointer") printf("%f\n", d_values[1]);  // [device_pointer]
  if (mistake == "driver") cuInit(0);                            // [driver]
  if (mistake == "interop") cudaGraphicsUnregisterResource(0);   // [interop]
  if (mistake == "past_the_cap") cudaMalloc(&more, 2 << 20);     // [past_the_cap]
  if (mistake == "direction")
    cudaMemcpy(host, d_values, sizeof host, cudaMemcpyHostToDevice);  // [direction]
  if (mistake == "too_long")
    cudaMemcpy(d_values + 1, host, sizeof host, cudaMemcpyHostToDevice);  // [too_long]
  if (mistake == "handled") {
    if (cudaMalloc(&more, size_t(1) << 50) == cudaSuccess) return 1;
    fill<<<1, 3000>>>(d_values, 0);
    if (cudaGetLastError() == cudaSuccess) return 1;
  }
  if (mistake == "noticed") {
    fill<<<0, 1>>>(d_values, 0);  // [noticed]
    if (cudaGetLastError() != cudaSuccess) return 7;
  }
  if (mistake == "killed") {
    fill<<<1, 0>>>(d_values, 0);  // [killed]
    system("kill -9 $PPID");
  }
  if (mistake == "orphaned") {
    kill(getppid(), SIGKILL);
    sleep(30);
    printf("still running\n");
  }
  if (mistake == "endless") {
    // The kernel counts in pinned memory, where another host thread can see that it has begun.
    unsigned* counter;
    cudaMallocHost(&counter, sizeof *counter);
    *counter = 0;
    std::thread([=] {
      while (*(volatile unsigned*)counter == 0) std::this_thread::yield();
      kill(getpid(), SIGTERM);
    }).detach();
    count_for_ever<<<1, 1>>>(counter);
  }
  if (mistake == "exception") throw std::runtime_error("nobody catches this");
  if (mistake == "leak") return 0;
  cudaFree(d_values);
  if (mistake == "freed") fill<<<1, 1>>>(d_values, 2);
  if (mistake == "freed_twice") cudaFree(d_values);  // [freed_twice]
  if (mistake == "unsynchronized") greet<<<1, 1>>>();  // [unsynchronized]
}
