// The twins of subtle_mistakes.cu. None of this may be reported, and no assertion may fail.
#include <cassert>
#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>
#include <cstdio>
#include <cub/block/block_reduce.cuh>
#include <cuda/barrier>
#include <cuda/pipeline>
#include <cuda_pipeline.h>
namespace cg = cooperative_groups;
#pragma nv_diag_suppress static_var_with_dynamic_init

__global__ void masks_in_a_chain(const int* in, int* out) {
  __shared__ int row[32];
  row[threadIdx.x] = in[threadIdx.x];
  __syncwarp(threadIdx.x < 16 ? 0xffff : 0xffff0000);
  __syncwarp(threadIdx.x % 2 ? 0xaaaaaaaa : 0x55555555);
  out[threadIdx.x] = row[threadIdx.x ^ 17];
}

__global__ void named_barriers_in_a_chain(const int* in, int* out) {
  __shared__ int row[128];
  row[threadIdx.x] = in[threadIdx.x];
  asm volatile("bar.sync %0, 64;" ::"r"(1 + threadIdx.x / 64) : "memory");
  asm volatile("bar.sync %0, 64;" ::"r"(3 + threadIdx.x / 32 % 2) : "memory");
  out[threadIdx.x] = row[threadIdx.x ^ 96];
}

__global__ void one_fence_for_the_block(int* parts, unsigned* done, int* out) {
  parts[blockIdx.x * 64 + threadIdx.x] = threadIdx.x;
  __syncthreads();
  if (threadIdx.x != 0) return;
  __threadfence();
  if (atomicAdd(done, 1) == gridDim.x - 1) *out = parts[(blockIdx.x + 1) % gridDim.x * 64 + 63];
}

__global__ void overlapping_tiles(const int* in, int* out) {
  int i = blockIdx.x * 5 + threadIdx.x;
  out[i] = i * i;
}

__global__ void flag_among_other_addresses(const int* in, int* out) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  out[i % 3 ? i : 0] = i % 3 ? i : 7;
}

__global__ void one_value_in_many_widths(int* out) {
  if (blockIdx.x % 4 == 0) out[threadIdx.x] = 0x01010101;
  if (blockIdx.x % 4 == 1) ((char*)out)[threadIdx.x] = 1;
  if (blockIdx.x % 4 == 2) ((int4*)out)[threadIdx.x / 4] = {0x01010101, 0x01010101, 0x01010101, 0x01010101};
  if (blockIdx.x % 4 == 3) ((volatile int*)out)[threadIdx.x] = 0x01010101;
}

__global__ void all_fill_and_read_back(const int* in, int* table, int* out) {
  __shared__ int squares[16];
  for (int i = 0; i < 16; ++i) squares[i] = table[i] = i * i;
  int at = in[threadIdx.x] % 16;
  out[blockIdx.x * blockDim.x + threadIdx.x] = squares[at] + table[at];
}

__global__ void guarded_sum(const int* in, int n) {
  if (threadIdx.x >= n) return;
  int v = in[threadIdx.x];
  for (int d = 16; d; d /= 2) {
    int other = __shfl_down_sync(~0u, v, d);
    if (threadIdx.x + d < n) v += other;
  }
  assert(threadIdx.x != 0 || v == n * (n - 1) / 2);
}

__global__ void guarded_by_a_product(const int* in, int* out, int n) {
  if (threadIdx.x >= n) return;
  int v = in[threadIdx.x];
  for (int d = 16; d; d /= 2) v += __shfl_down_sync(~0u, v, d) * in[threadIdx.x + d < n];
  out[threadIdx.x] = v;
}

__global__ void only_the_first_lane_counts(const int* in, int* out) {
  if (threadIdx.x >= 8) return;
  float v = in[threadIdx.x];
  for (int d = 4; d; d /= 2) v = fmaxf(v, __shfl_down_sync(0xff, v, d));
  if (threadIdx.x == 0) *out = v;
}

__global__ void libraries_in_a_short_warp(const int* in, int* out) {
  __shared__ cub::BlockReduce<int, 48>::TempStorage storage;
  int sum = cub::BlockReduce<int, 48>(storage).Sum(in[threadIdx.x], 41);
  if (threadIdx.x == 0) out[64] = sum;
  if (in[threadIdx.x] % 3) {
    auto group = cg::coalesced_threads();
    out[threadIdx.x] = cg::reduce(group, in[threadIdx.x], cg::plus<int>()) + cg::inclusive_scan(group, 1);
  }
}

__global__ void double_buffer(const int* in) {
  __shared__ int4 rows[2][16];
  auto fetch = [&](int step) {
    if (threadIdx.x < 16 && step < 4) __pipeline_memcpy_async(&rows[step % 2][threadIdx.x], in + step * 64 + threadIdx.x * 4, 16);
    __pipeline_commit();
  };
  fetch(0);
  for (int step = 0; step < 4; ++step) {
    fetch(step + 1);
    __pipeline_wait_prior(1);
    __syncthreads();
    assert(((int*)rows[step % 2])[63 - threadIdx.x] == step * 64 + 63 - threadIdx.x);
    __syncthreads();
  }
}

__global__ void with_a_barrier(const int* in) {
  __shared__ int row[64];
  __shared__ cuda::barrier<cuda::thread_scope_block> barrier;
  auto block = cg::this_thread_block();
  if (threadIdx.x == 0) init(&barrier, 64);
  block.sync();
  for (int step = 0; step < 4; ++step) {
    cuda::memcpy_async(block, row, in + step * 64, sizeof row, barrier);
    barrier.arrive_and_wait();
    assert(row[63 - threadIdx.x] == step * 64 + 63 - threadIdx.x);
    barrier.arrive_and_wait();
  }
}

__global__ void with_a_pipeline(const int* in) {
  __shared__ int rows[2][64];
  __shared__ cuda::pipeline_shared_state<cuda::thread_scope_block, 2> state;
  auto block = cg::this_thread_block();
  auto pipeline = cuda::make_pipeline(block, &state);
  for (int step = 0, fetched = 0; step < 4; ++step) {
    for (; fetched < 4 && fetched < step + 2; ++fetched) {
      pipeline.producer_acquire();
      cuda::memcpy_async(block, rows[fetched % 2], in + fetched * 64, sizeof rows[0], pipeline);
      pipeline.producer_commit();
    }
    pipeline.consumer_wait();
    assert(rows[step % 2][63 - threadIdx.x] == step * 64 + 63 - threadIdx.x);
    pipeline.consumer_release();
  }
}

__global__ void producers_and_consumers(const int* in) {
  __shared__ int rows[2][32];
  __shared__ cuda::pipeline_shared_state<cuda::thread_scope_block, 2> state;
  auto pipeline = cuda::make_pipeline(cg::this_thread_block(), &state, 32);
  for (int step = 0, lane = threadIdx.x % 32; step < 8; ++step) {
    if (threadIdx.x < 32) {
      pipeline.producer_acquire();
      cuda::memcpy_async(&rows[step % 2][lane], in + step * 32 + lane, sizeof(int), pipeline);
      pipeline.producer_commit();
    } else {
      pipeline.consumer_wait();
      assert(rows[step % 2][31 - lane] == step * 32 + 31 - lane);
      pipeline.consumer_release();
    }
  }
}

__global__ void with_a_group(const int* in) {
  __shared__ int row[200];
  auto block = cg::this_thread_block();
  cg::memcpy_async(block, row, in, sizeof row);
  cg::wait(block);
  assert(row[199 - threadIdx.x] == 199 - threadIdx.x);
}

__global__ void local_counts_and_stack(const int* in, int* out) {
  int counts[16] = {}, stack[32], top = 0;
  for (int i = 0; i < threadIdx.x % 32; ++i) ++counts[in[i] * threadIdx.x % 16], stack[top++] = in[i];
  int sum = 0;
  while (top) sum = 3 * sum + counts[stack[--top] % 16];
  out[blockIdx.x * blockDim.x + threadIdx.x] = sum;
}

int main() {
  int ramp[256], *in, *out, *data;
  unsigned* done;
  for (int i = 0; i < 256; ++i) ramp[i] = i;
  for (int** buffer : {&in, &data}) cudaMalloc(buffer, sizeof ramp);
  cudaMemcpy(in, ramp, sizeof ramp, cudaMemcpyHostToDevice);
  cudaMalloc(&out, sizeof(int) << 20);
  cudaMalloc(&done, sizeof *done);
  cudaMemset(done, 0, sizeof *done);
  masks_in_a_chain<<<1, 32>>>(in, out);
  named_barriers_in_a_chain<<<1, 128>>>(in, out);
  one_fence_for_the_block<<<4, 64>>>(data, done, out);
  overlapping_tiles<<<4000, 64>>>(in, out);
  flag_among_other_addresses<<<2000, 64>>>(in, out);
  one_value_in_many_widths<<<2000, 64>>>(out);
  all_fill_and_read_back<<<200, 128>>>(in, data, out);
  guarded_sum<<<1, 32>>>(in, 20);
  guarded_by_a_product<<<1, 32>>>(in, out, 20);
  only_the_first_lane_counts<<<1, 32>>>(in, out);
  libraries_in_a_short_warp<<<1, 48>>>(in, out);
  double_buffer<<<3, 64>>>(in);
  with_a_barrier<<<3, 64>>>(in);
  with_a_pipeline<<<3, 64>>>(in);
  producers_and_consumers<<<3, 64>>>(in);
  local_counts_and_stack<<<90, 50>>>(in, out);
  with_a_group<<<3, 64>>>(in);
  printf("%s\n", cudaGetErrorName(cudaDeviceSynchronize()));
  for (void* buffer : std::initializer_list<void*>{in, out, data, done}) cudaFree(buffer);
}
