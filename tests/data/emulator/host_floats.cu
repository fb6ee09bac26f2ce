// The host's rounding mode, flushing and traps stay the host's.
#include <cfenv>
#include <cstdio>
#ifdef __x86_64__
#include <xmmintrin.h>
#endif

constexpr int threads = 1 << 18;

__global__ void compute(const float* in, unsigned* wrong) {
  float one = in[0], small = in[1], least_normal = in[2], zero = in[3];
  bool right = __float_as_uint(one + small) == 0x3f800000 && __float_as_uint(least_normal * 0.5f) == 0x00400000 &&
               __float_as_uint(one / zero) == 0x7f800000;
  if (!right) atomicAdd(wrong, 1);
}

int main() {
  const float values[] = {1, 0x1p-30f, 0x1p-126f, 0};
  float* in;
  unsigned *wrong, count = 0;
  cudaMalloc(&in, sizeof values);
  cudaMalloc(&wrong, sizeof count);
  cudaMemcpy(in, values, sizeof values, cudaMemcpyHostToDevice);
  cudaMemset(wrong, 0, sizeof count);
  fesetround(FE_UPWARD);
  feenableexcept(FE_DIVBYZERO);
#ifdef __x86_64__
  _MM_SET_FLUSH_ZERO_MODE(_MM_FLUSH_ZERO_ON);
#endif
  compute<<<threads / 256, 256>>>(in, wrong);
  cudaMemcpy(&count, wrong, sizeof count, cudaMemcpyDeviceToHost);
  printf("wrong: %u\n", count);
  printf("host rounds up: %d, saw a division by zero: %d\n", fegetround() == FE_UPWARD, fetestexcept(FE_DIVBYZERO) != 0);
  cudaFree(in);
  cudaFree(wrong);
}
