// One launch per access pattern. more_patterns.counters.tsv holds what the hardware counted.
// A table gives each thread its element, or -1 to sit out, so that the compiler cannot simplify.
#include <cstdio>

__constant__ int table[32];

template <class T> __global__ void shared_table(T* data) {
  __shared__ T cells[1024];
  int cell = table[threadIdx.x];
  T value = data[threadIdx.x];
  if (cell >= 0) cells[cell] = value;
  __syncthreads();
  if (cell >= 0) data[threadIdx.x] = cells[cell];
}

template <class T> __global__ void global_table(const T* in, T* out) {
  int cell = table[threadIdx.x];
  if (cell >= 0) out[cell] = in[cell];
}

__global__ void odd_block(const float* in, float* out, int width) {
  __shared__ float tile[16][40];
  int x = blockIdx.x * blockDim.x + threadIdx.x;
  int row = threadIdx.z * blockDim.y + threadIdx.y, y = blockIdx.y * blockDim.y * blockDim.z + row;
  tile[row][threadIdx.x] = in[y * width + x];
  __syncthreads();
  out[y * width + x] = tile[row][blockDim.x - 1 - threadIdx.x];
}

__global__ void both_branches(const float* in, float* out) {
  int i = threadIdx.x;
  if (i % 3 == 0) out[i] = sqrtf(in[i]) / in[i + 1000];
  else if (i < 40) out[i + 500] = 1;
}

__global__ void predicated(const float* in, float* out, int limit) {
  float value = 0;
  asm("{ .reg .pred p; setp.lt.s32 p, %2, %3; @p ld.global.f32 %0, [%1]; }"
      : "+f"(value) : "l"(in + threadIdx.x), "r"(threadIdx.x), "r"(limit));
  out[threadIdx.x] = value;
}

__global__ void atomics(const int* in, int* out) {
  __shared__ int bins[64];
  bins[threadIdx.x] = 0;
  __syncthreads();
  atomicAdd(&bins[(in[threadIdx.x] + threadIdx.x) % 8], 1);
  __syncthreads();
  atomicAdd(&out[threadIdx.x], bins[threadIdx.x]);
}

__global__ void tree(const float* in, float* out, int half) {
  __shared__ float part[256];
  part[threadIdx.x] = in[threadIdx.x];
#pragma unroll 1
  for (int step = 1; step <= half; step *= 2) {
    __syncthreads();
    int i = 2 * step * threadIdx.x;
    if (i < 256) part[i] += part[i + step];
  }
  if (threadIdx.x == 0) *out = part[0];
}

__global__ void uneven_loop(const float* in, float* out) {
  float sum = 0;
#pragma unroll 1
  for (int k = 0; k <= threadIdx.x % 5; ++k) sum += in[k * 100 + threadIdx.x];
  out[threadIdx.x] = sum;
}

// The assembler joins these neighbouring loads, which PTX has apart.
__global__ void joined_loads(const float* in, float* out) {
  __shared__ float row[32];
  row[threadIdx.x] = in[threadIdx.x];
  __syncthreads();
  out[threadIdx.x] = row[0] + row[1] + row[2] + row[3];
}

int (*const kPatterns[])(int) = {
    [](int l) { return l; },
    [](int l) { return 0; },
    [](int l) { return l * 2; },
    [](int l) { return l * 3; },
    [](int l) { return l * 8; },
    [](int l) { return l * 32; },
    [](int l) { return l + 1; },
    [](int l) { return 31 - l; },
    [](int l) { return l / 2; },
    [](int l) { return l / 4; },
    [](int l) { return l / 8; },
    [](int l) { return l / 16; },
    [](int l) { return l % 2; },
    [](int l) { return l % 4; },
    [](int l) { return l % 8; },
    [](int l) { return l % 16; },
    [](int l) { return l / 4 * 2 + l % 2; },
    [](int l) { return l / 2 * 16; },
    [](int l) { return l / 16 * 32; },
    [](int l) { return l < 16 ? l / 2 : l / 4 * 2 + l % 2; },
    [](int l) { return l < 1 ? l : -1; },
    [](int l) { return l < 5 ? l : -1; },
    [](int l) { return l < 8 ? l : -1; },
    [](int l) { return l < 16 ? l : -1; },
    [](int l) { return l < 20 ? l : -1; },
    [](int l) { return l >= 24 ? l : -1; },
    [](int l) { return l % 2 ? -1 : l; },
    [](int l) { return l % 2 ? -1 : l / 2; },
    [](int l) { return l % 16 < 4 ? l : -1; },
    [](int l) { return l % 8 ? -1 : l / 8; },
    [](int l) { return l < 8 ? l * 32 : -1; },
    [](int l) { return l < 2 ? l * 32 : -1; },
    [](int l) { return l * l * 37 % 101; },
    [](int l) { return l * 7 % 11 < 4 ? -1 : l * l * 13 % 67; },
};

int main() {
  void *in, *out;
  cudaMalloc(&in, 1 << 16);
  cudaMalloc(&out, 1 << 16);
  cudaMemset(in, 0, 1 << 16);
  cudaMemset(out, 0, 1 << 16);
  for (auto pattern : kPatterns) {
    int cells[32];
    for (int lane = 0; lane < 32; ++lane) cells[lane] = pattern(lane);
    cudaMemcpyToSymbol(table, cells, sizeof cells);
    shared_table<<<1, 32>>>((char*)out);
    shared_table<<<1, 32>>>((float*)out);
    shared_table<<<1, 32>>>((double*)out);
    shared_table<<<1, 32>>>((float4*)out);
    global_table<<<1, 32>>>((char*)in, (char*)out);
    global_table<<<1, 32>>>((float*)in, (float*)out);
    global_table<<<1, 32>>>((double*)in, (double*)out);
    global_table<<<1, 32>>>((float4*)in, (float4*)out);
  }
  float *from = (float*)in, *to = (float*)out;
  odd_block<<<dim3(3, 2), dim3(7, 5)>>>(from, to, 21);
  odd_block<<<dim3(2, 2), dim3(33, 3)>>>(from, to, 66);
  odd_block<<<dim3(2, 3), dim3(10, 3, 3)>>>(from, to, 50);
  both_branches<<<1, 100>>>(from, to);
  predicated<<<1, 96>>>(from, to, 41);
  atomics<<<1, 64>>>((int*)in, (int*)out);
  tree<<<1, 256>>>(from, to, 128);
  uneven_loop<<<1, 50>>>(from, to);
  joined_loads<<<1, 32>>>(from, to);
  printf("%s\n", cudaGetErrorName(cudaDeviceSynchronize()));
  cudaFree(in);
  cudaFree(out);
}
