// The device side of the toolkit's own headers.
#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_pipeline.h>

#include <cub/block/block_radix_sort.cuh>
#include <cuda/barrier>
#include <cuda/semaphore>

#include "cases.cuh"

#pragma nv_diag_suppress static_var_with_dynamic_init
namespace cg = cooperative_groups;

CASE(the_grid_synchronises, 12, 64) {
  cg::grid_group grid = cg::this_grid();
  for (int round = 1; round <= 3; ++round) {
    memory[grid.thread_rank()] = round;
    grid.sync();
    CHECK(memory[grid.size() - 1 - grid.thread_rank()] == round);
    grid.sync();
  }
}

CASE(tiles_reduce_and_scan, 2, 128) {
  cg::thread_block block = cg::this_thread_block();
  int wide = cg::reduce(cg::tiled_partition<64>(block), 1, cg::plus<int>());
  float narrow = cg::inclusive_scan(cg::tiled_partition<8>(block), 1.0f);
  CHECK(wide == 64 && narrow == threadIdx.x % 8 + 1);
  auto alike = cg::labeled_partition(cg::tiled_partition<32>(block), threadIdx.x % 4);
  int size = cg::reduce(alike, 1, cg::plus<int>());
  CHECK(size == 8);
}

CASE(copies_arrive_at_a_barrier, 1, 64) {
  __shared__ cuda::barrier<cuda::thread_scope_block> barrier;
  __shared__ alignas(16) int tile[256];
  int t = threadIdx.x;
  if (t == 0) init(&barrier, 64);
  for (int i = t; i < 256; i += 64) memory[i] = i + 1;
  __syncthreads();
  cuda::memcpy_async(tile + t, memory + t, cuda::aligned_size_t<4>(4), barrier);
  barrier.arrive_and_wait();
  CHECK(tile[63 - t] == 64 - t);
  barrier.arrive_and_wait();
  __pipeline_memcpy_async(tile + 4 * t, memory + 4 * t, 16, 8);
  __pipeline_commit();
  __pipeline_wait_prior(0);
  CHECK(tile[4 * t + 1] == 4 * t + 2 && tile[4 * t + 2] == 0);
  __syncthreads();
  cg::memcpy_async(cg::this_thread_block(), tile, memory, sizeof tile);
  cg::wait(cg::this_thread_block());
  CHECK(tile[255 - t] == 256 - t);
}

__device__ cuda::binary_semaphore<cuda::thread_scope_device> semaphore(1);

CASE(a_semaphore_excludes, 3, 32) {
  semaphore.acquire();
  int mine = ++memory[0];
  semaphore.release();
  cuda::atomic_ref<int, cuda::thread_scope_device> seen(memory[mine]);
  CHECK(seen.exchange(1) == 0);
}

CASE(a_block_sorts, 1, 64) {
  using Sort = cub::BlockRadixSort<unsigned, 64, 2>;
  __shared__ Sort::TempStorage storage;
  unsigned keys[] = {threadIdx.x * 2 * 37 % 128, (threadIdx.x * 2 + 1) * 37 % 128};
  Sort(storage).Sort(keys, 0, 7);
  CHECK(keys[0] == threadIdx.x * 2 && keys[1] == keys[0] + 1);
}

CASE(halves_compute, 1, 32) {
  float t = threadIdx.x + memory[100];
  half2 pair = __hfma2(__floats2half2_rn(t, 2), __floats2half2_rn(2, t), __float2half2_rn(1));
  CHECK(__low2float(pair) == 2 * t + 1 && __high2half(pair) / __low2half(pair) == half(1));
  CHECK(fabsf(float(hlog(hexp(half(t / 8)))) - t / 8) < 0.01f);
  CHECK(float(nv_bfloat16(t) * nv_bfloat16(2) + nv_bfloat16(1)) == 2 * t + 1);
  atomicAdd((half*)memory, half(1)), atomicAdd((nv_bfloat16*)memory + 1, nv_bfloat16(2));
  __syncwarp();
  CHECK(float(*(half*)memory) == 32 && float(((nv_bfloat16*)memory)[1]) == 64);
  CHECK(__vabsdiffu4(0x01ff0310 + t, 0x02000110) > 0 && __vaddus2(0xffff0001, 0x10001 + memory[100]) == 0xffff0002);
}
