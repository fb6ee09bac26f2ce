// Small launches and repeated ones, for emulator.py. Times are seconds of CPU.
#include <cstdio>
#include <ctime>

constexpr int kSide = 256, kCount = kSide * kSide;

__global__ void count(int* counts) { ++counts[threadIdx.x]; }

// Each case has its own kernel, so that its first launch costs what a program's only one would.
template <bool kManaged>
__global__ void multiply(const float* a, float* product) {
  int x = blockIdx.x * 16 + threadIdx.x, y = blockIdx.y * 16 + threadIdx.y;
  float sum = 0;
  for (int k = 0; k < kSide; ++k) sum += a[y * kSide + k] * a[k * kSide + x];
  product[y * kSide + x] = sum;
}

__global__ void accumulate(const float* a, float* sums) {
  int x = blockIdx.x * 16 + threadIdx.x, y = blockIdx.y * 16 + threadIdx.y;
  for (int k = 0; k < kSide; ++k) sums[y * kSide + x] += a[y * kSide + k];
}

static double since(clock_t start) { return double(clock() - start) / CLOCKS_PER_SEC; }

static void repeat(const char* name, void (*kernel)(const float*, float*), bool managed) {
  float* buffers[2];
  for (float*& buffer : buffers) {
    managed ? cudaMallocManaged(&buffer, kCount * sizeof(float)) : cudaMalloc(&buffer, kCount * sizeof(float));
    cudaMemset(buffer, 0x3c, kCount * sizeof(float));
  }
  clock_t start = clock();
  double first = 0;
  for (int launch = 0; launch < 100; ++launch) {
    kernel<<<dim3(kSide / 16, kSide / 16), dim3(16, 16)>>>(buffers[0], buffers[1]);
    cudaDeviceSynchronize();
    if (launch == 0) first = since(start);
  }
  printf("%s %.9g %.9g\n", name, first, since(start));
  for (float* buffer : buffers) cudaFree(buffer);
}

int main() {
  constexpr int kLaunches = 100000;
  int *counts, last;
  cudaMalloc(&counts, 32 * sizeof(int));
  cudaMemset(counts, 0, 32 * sizeof(int));
  clock_t start = clock();
  for (int launch = 0; launch < kLaunches; ++launch) count<<<1, 32>>>(counts);
  cudaMemcpy(&last, counts + 31, sizeof last, cudaMemcpyDeviceToHost);
  printf("small %.9g\n", since(start) / kLaunches);
  cudaFree(counts);
  repeat("same", multiply<false>, false);
  repeat("managed", multiply<true>, true);
  repeat("in_place", accumulate, false);
  return last != kLaunches;
}
