// What nvcc emits for sm_90 and not for sm_80. Each line is a digest of one expression over many inputs.
#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>
#include <cstdio>
#include <cuda/barrier>
#include <cuda/ptx>
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_fp8.h>
#include <thrust/execution_policy.h>
#include <thrust/transform.h>
namespace cg = cooperative_groups;
typedef unsigned u32;
typedef unsigned long long u64;

constexpr int N = 4096;
#ifdef __CUDA_ARCH__
#define ARCH __CUDA_ARCH__
#else
#define ARCH 0
#endif

__device__ u32 mix(u32 x) {
  x = (x ^ x >> 16) * 0x45d9f3b;
  x = (x ^ x >> 16) * 0x45d9f3b;
  return x ^ x >> 16;
}

// Sums, so that the order of the threads does not matter.
template <class F> __global__ void each(u32* digest, F f) {
  u32 i = blockIdx.x * blockDim.x + threadIdx.x;
  atomicAdd(digest, mix(f(mix(3 * i + 1), mix(3 * i + 2), mix(3 * i + 3)) + i));
}

u32* digest;
void show(const char* name) {
  u32 sum;
  cudaError_t status = cudaMemcpy(&sum, digest, 4, cudaMemcpyDeviceToHost);
  printf("%s: %08x %d\n", name, sum, status);
  cudaMemset(digest, 0, 4);
}

#define JOIN(a, b) a##b
#define NAMED(start, line) JOIN(start, line)
#define CASE(...)                                                                        \
  struct NAMED(Case, __LINE__) {                                                               \
    __device__ u32 operator()(u32 a, u32 b, u32 c) { return __VA_ARGS__; }               \
  };                                                                                     \
  Listed NAMED(listed, __LINE__)(#__VA_ARGS__, [] { each<<<N / 256, 256>>>(digest, NAMED(Case, __LINE__)()); });

struct Listed {
  static int count;
  static Listed* all[200];
  const char* name;
  void (*run)();
  Listed(const char* name, void (*run)()) : name(name), run(run) { all[count++] = this; }
};
int Listed::count;
Listed* Listed::all[200];

// Numbers from 2^-15 to 2^17, so that no NaN arises.
__device__ float F(u32 a) { return __uint_as_float((a & 0x807fffff) + (((a >> 23 & 31) + 112) << 23)); }
__device__ __nv_bfloat16 B(u32 a) { return __ushort_as_bfloat16(__float_as_uint(F(a)) >> 16); }
__device__ __nv_bfloat162 B2(u32 a) { return {B(a), B(mix(a))}; }
__device__ u32 U(__nv_bfloat16 x) { return __bfloat16_as_ushort(x); }
__device__ u32 U(__nv_bfloat162 x) { return U(x.x) << 16 | U(x.y); }
__device__ u32 U(__half x) { return __half_as_ushort(x); }
__device__ u32 U(__half2_raw x) { return x.x << 16 | x.y; }
__device__ u32 U(float x) { return __float_as_uint(x); }

__device__ u32 elected() {
  u32 lane, is;
  asm volatile("{ .reg .pred p; elect.sync %0|p, 0xffffffff; selp.u32 %1, 1, 0, p; }" : "=r"(lane), "=r"(is));
  return lane * 2 + is;
}

__device__ u32 tf32(float x) {
  u32 bits;
  asm("cvt.rn.tf32.f32 %0, %1;" : "=r"(bits) : "f"(x));
  return bits;
}

CASE(U(B(a) + B(b)) ^ U(B(a) - B(c)) << 16)
CASE(U(B(a) * B(b)) ^ U(__hfma(B(a), B(b), B(c))) << 16)
CASE(U(-B(a)) ^ U(__habs(B(b))) << 16)
CASE(U(B2(a) * B2(b)) + U(B2(a) + B2(c)) + U(B2(b) - B2(c)))
CASE(U(__hadd_sat(B(a), B(b))) ^ U(__hmul_rn(B(a), B(c))) << 16)
CASE((B(a) < B(b)) + 2 * (B(a) >= B(c)) + 4 * (B(a) == B(a)) + 8 * __hgtu(B(b), B(c)) + 16 * __hisnan(B(a)))
CASE(U(__hlt2(B2(a), B2(b))) + __hge2_mask(B2(a), B2(c)) + __hbne2(B2(a), B2(b)))
CASE(U(__hmax(B(a), B(b))) + U(__hmin2_nan(B2(a), B2(c))))
CASE(__bfloat162int_rn(B(a)) + __bfloat162uint_rz(B(b)) + __bfloat162short_rd(B(c)) + __bfloat162ll_ru(B(a)))
CASE((signed char)B(a) + (unsigned char)B(b) * 256)
CASE(U(__int2bfloat16_rn(a)) + U(__uint2bfloat16_rz(b)) + U(__ll2bfloat16_ru((long long)a * b)) + U(__short2bfloat16_rd(c)))
CASE(U(__double2bfloat16(F(a) * 1.000001)) + U(__bfloat162float(B(b))) + U(__float2bfloat16_ru(F(c))))
CASE(U(htrunc(B(a))) + U(hceil(B(b))) + U(hfloor(B(c))) + U(hrint(B(a))))
CASE(U(__half(B(a))) + U(__nv_bfloat16(__float2half(F(b) / 4))))
CASE(__vimax3_s32(a, b, c) + __vimin_s32_relu(a, b) + __viaddmax_s32_relu(a, b, c) + __vimax3_u32(a, b, c))
CASE(__vimax3_s16x2(a, b, c) + __vimin3_u16x2(a, b, c) + __vimax_s16x2_relu(a, b) + __vimin3_s16x2_relu(a, b, c))
CASE(__viaddmax_s16x2(a, b, c) + __viaddmin_u16x2(a, b, c) + __viaddmin_s16x2_relu(a, b, c))
CASE(__vmaxs2(a, b) + __vminu2(a, c) + __vadd2(b, c))
CASE([=] { bool high, low; u32 most = __vibmax_s16x2(a, b, &high, &low); return most + 2 * high + low; }())
CASE(__nv_fp8_e4m3(F(a) / 64).__x + 256 * __nv_fp8_e5m2(F(b)).__x)
CASE(__nv_fp8x2_e4m3(make_float2(F(a), F(b) / 512)).__x + 65536 * __nv_fp8x2_e5m2(make_float2(F(b) / 512, F(c))).__x)
CASE(__nv_fp8_e4m3(__float2half(F(a))).__x + 256 * __nv_fp8_e5m2(__float2half(F(b))).__x)
CASE(__nv_fp8_e4m3(__uint_as_float(a | 0x7f800000)).__x + 256 * __nv_fp8_e5m2(__uint_as_float(b & 0x80000001 | 0x7f800000)).__x)
CASE(U(__nv_cvt_fp8x2_to_halfraw2(a, __NV_E4M3)))
CASE(U(__nv_cvt_fp8x2_to_halfraw2(a, __NV_E5M2)))
CASE(tf32(F(a)))
CASE(elected())
CASE((cudaGridDependencySynchronize(), cudaTriggerProgrammaticLaunchCompletion(), ARCH))

struct Sums {
  float4 four;
  float2 two;
  __nv_bfloat162 pair;
  __nv_bfloat16 one;
};

__global__ void add_vectors(Sums* sums) {
  float i = threadIdx.x;
  atomicAdd(&sums->four, make_float4(1, i, 2 * i, -i));
  atomicAdd(&sums->two, make_float2(i, 0.5f));
  atomicAdd(&sums->pair, __floats2bfloat162_rn(1, 2));
  atomicAdd(&sums->one, __float2bfloat16(0.5f));
}

// For sm_90, libcu++ makes an aligned copy a bulk copy, and any other as before.
template <class Size> __global__ void stage(u32* digest, const u32* in, Size size) {
  __shared__ alignas(16) u32 tile[2][128];
#pragma nv_diag_suppress static_var_with_dynamic_init
  __shared__ cuda::barrier<cuda::thread_scope_block> ready;
  cg::thread_block block = cg::this_thread_block();
  if (threadIdx.x == 0) init(&ready, blockDim.x);
  block.sync();
  for (int round = 0; round < 4; round++) {
    cuda::memcpy_async(block, tile[round % 2], in + 128 * round + 512 * blockIdx.x, size, ready);
    ready.arrive_and_wait();
    atomicAdd(digest, mix(tile[round % 2][127 - threadIdx.x] + threadIdx.x));
  }
}

__global__ void echo(u32* data) {
  namespace ptx = cuda::ptx;
  __shared__ alignas(16) u32 tile[64];
  __shared__ uint64_t ready;
  if (threadIdx.x == 0) {
    ptx::mbarrier_init(&ready, 1);
    ptx::fence_proxy_async(ptx::space_shared);
  }
  __syncthreads();
  if (threadIdx.x == 33) {
    ptx::mbarrier_arrive_expect_tx(ptx::sem_release, ptx::scope_cta, ptx::space_shared, &ready, 256);
    ptx::cp_async_bulk(ptx::space_cluster, ptx::space_global, tile, data, 256, &ready);
  }
  while (!ptx::mbarrier_try_wait_parity(&ready, 0)) {}
  tile[threadIdx.x] += 7;
  ptx::fence_proxy_async(ptx::space_shared);
  __syncthreads();
  if (threadIdx.x == 0) {
    ptx::cp_async_bulk(ptx::space_global, ptx::space_shared, data, tile, 256);
    ptx::cp_async_bulk_commit_group();
    ptx::cp_async_bulk_wait_group_read(ptx::n32_t<0>());
  }
}

int main() {
  cudaDeviceProp device;
  cudaGetDeviceProperties(&device, 0);
  printf("%d.%d: shared %zu %zu %zu, %d blocks\n", device.major, device.minor, device.sharedMemPerBlock,
         device.sharedMemPerBlockOptin, device.sharedMemPerMultiprocessor, device.maxBlocksPerMultiProcessor);
  cudaMalloc(&digest, 4);
  cudaMemset(digest, 0, 4);
  for (int i = 0; i < Listed::count; i++) {
    Listed::all[i]->run();
    show(Listed::all[i]->name);
  }

  Sums *sums, got;
  cudaMalloc(&sums, sizeof got);
  cudaMemset(sums, 0, sizeof got);
  add_vectors<<<2, 32>>>(sums);
  cudaMemcpy(&got, sums, sizeof got, cudaMemcpyDeviceToHost);
  printf("vector atomics: %g %g %g %g, %g %g, %g %g, %g\n", got.four.x, got.four.y, got.four.z, got.four.w, got.two.x,
         got.two.y, (float)got.pair.x, (float)got.pair.y, (float)got.one);

  u32 *in, numbers[1024];
  for (int i = 0; i < 1024; i++) numbers[i] = i * i;
  cudaMalloc(&in, sizeof numbers);
  cudaMemcpy(in, numbers, sizeof numbers, cudaMemcpyHostToDevice);
  stage<<<2, 128>>>(digest, in, size_t(512));
  show("memcpy_async");
  stage<<<2, 128>>>(digest, in, cuda::aligned_size_t<16>(512));
  show("memcpy_async, aligned");

  // The other way round: the bytes are announced first, and they leave again by a bulk copy.
  echo<<<1, 64>>>(in);
  cudaMemcpy(numbers, in, sizeof numbers, cudaMemcpyDeviceToHost);
  printf("bulk copies: %u %u %u\n", numbers[1], numbers[63], numbers[64]);

  int *row, last;
  cudaMalloc(&row, 400000);
  cudaMemset(row, 1, 400000);
  thrust::transform(thrust::device, row + 1, row + 100000, row + 1, cuda::std::negate<int>());
  cudaMemcpy(&last, row + 50000, 4, cudaMemcpyDeviceToHost);
  printf("thrust::transform: %d\n", last);
  cudaFree(row);

  cudaFuncAttributes attributes;
  cudaFuncGetAttributes(&attributes, add_vectors);
  printf("built for %d\n", attributes.binaryVersion);
  for (int bytes : {232448, 232449})
    printf("%d bytes: %d\n", bytes, cudaFuncSetAttribute(add_vectors, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes));
  cudaGetLastError();
  cudaFree(in);
  cudaFree(sums);
  cudaFree(digest);
}
