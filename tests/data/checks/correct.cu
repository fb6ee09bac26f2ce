// Threads that share memory in each of the proper ways. None of this may be reported.
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cstdio>
#include <cub/block/block_load.cuh>
#include <cub/block/block_scan.cuh>
#include <cuda/atomic>
namespace cg = cooperative_groups;

__global__ void histogram(const int* in, int* out) {
  __shared__ int bins[16];
  if (threadIdx.x < 16) bins[threadIdx.x] = 0;
  __syncthreads();
  atomicAdd(&bins[in[threadIdx.x] % 16], 1);
  __syncthreads();
  if (threadIdx.x < 16) atomicAdd(&out[threadIdx.x], bins[threadIdx.x]);
}

__global__ void warp_tree(const int* in, int* out) {
  __shared__ int part[64];
  int t = threadIdx.x;
  part[t] = in[t];
  __syncthreads();
  if (t >= 32) return;
  for (int step = 32; step; step /= 2) {
    int sum = t < step ? part[t] + part[t + step] : 0;
    __syncwarp();
    if (t < step) part[t] = sum;
    __syncwarp();
  }
  if (t == 0) out[blockIdx.x] = part[0];
}

__global__ void shuffles(const int* in, int* out) {
  __shared__ int sums[4];
  int sum = in[threadIdx.x];
  for (int step = 16; step; step /= 2) sum += __shfl_down_sync(~0u, sum, step);
  if (threadIdx.x % 32 == 0) sums[threadIdx.x / 32] = sum;
  __syncthreads();
  if (threadIdx.x == 0) out[blockIdx.x] = sums[0] + sums[1] + sums[2] + sums[3];
}

__device__ unsigned finished;

__global__ void last_block_sums(int* parts, int* out) {
  __shared__ bool is_last;
  parts[blockIdx.x * blockDim.x + threadIdx.x] = threadIdx.x;
  __threadfence();
  __syncthreads();
  if (threadIdx.x == 0) is_last = atomicInc(&finished, gridDim.x) == gridDim.x - 1;
  __syncthreads();
  if (!is_last) return;
  int sum = 0;
  for (int block = 0; block < gridDim.x; ++block) sum += parts[block * blockDim.x + blockDim.x - 1 - threadIdx.x];
  out[threadIdx.x] = sum;
  if (threadIdx.x == 0) finished = 0;
}

__global__ void flag(int* data, volatile int* ready, int* out) {
  if (blockIdx.x == 1) {
    *data = 1;
    __threadfence();
    *ready = 1;
  } else {
    while (!*ready) {}
    __threadfence();
    *out = *data;
  }
}

__global__ void release_acquire(int* data, int* ready, int* out) {
  cuda::atomic_ref<int, cuda::thread_scope_device> turn(*ready);
  while (turn.load(cuda::memory_order_acquire) != blockIdx.x) {}
  *data += 1;
  turn.store(blockIdx.x + 1, cuda::memory_order_release);
}

__global__ void global_lock(int* lock, int* total) {
  while (atomicCAS(lock, 0, 1)) {}
  __threadfence();
  *total += 1;
  __threadfence();
  atomicExch(lock, 0);
}

__global__ void shared_lock(int* out) {
  __shared__ int lock, total;
  if (threadIdx.x == 0) lock = total = 0;
  __syncthreads();
  while (atomicCAS(&lock, 0, 1)) {}
  __threadfence_block();
  total += 1;
  __threadfence_block();
  atomicExch(&lock, 0);
  __syncthreads();
  if (threadIdx.x == 0) out[blockIdx.x] = total;
}

__global__ void swap_loop(const int* in, int* product) {
  int old = *product, assumed;
  do {
    assumed = old;
    old = atomicCAS(product, assumed, assumed * 3 + in[threadIdx.x]);
  } while (old != assumed);
}

__global__ void same_value(const int* in, int* found) {
  if (in[threadIdx.x] % 3 == 0) *found = 1;
}

__global__ void neighbouring_bytes(char* text) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  text[i] = text[i] + i;
}

__global__ void grid_rounds(int* a, int* b) {
  cg::grid_group grid = cg::this_grid();
  int i = grid.thread_rank(), mirror = grid.size() - 1 - i;
  for (int round = 0; round < 3; ++round) {
    b[i] = a[mirror] + 1;
    grid.sync();
    a[i] = b[mirror] + 1;
    grid.sync();
  }
}

__global__ void tiles(const int* in, int* out) {
  __shared__ int row[128];
  __shared__ cg::block_tile_memory<128> scratch;
  cg::thread_block block = cg::this_thread_block(scratch);
  auto eight = cg::tiled_partition<8>(block);
  auto two_warps = cg::tiled_partition<64>(block);
  row[threadIdx.x] = in[threadIdx.x];
  eight.sync();
  int near = row[threadIdx.x ^ 7];
  two_warps.sync();
  row[threadIdx.x] = near;
  two_warps.sync();
  out[threadIdx.x] = cg::reduce(two_warps, row[threadIdx.x ^ 63], cg::plus<int>());
}

__global__ void partial_tile(const int* in, int* out, int valid) {
  using Load = cub::BlockLoad<int, 64, 2, cub::BLOCK_LOAD_TRANSPOSE>;
  using Scan = cub::BlockScan<int, 64>;
  __shared__ union { Load::TempStorage load; Scan::TempStorage scan; } storage;
  int items[2];
  Load(storage.load).Load(in, items, valid, 0);
  __syncthreads();
  Scan(storage.scan).InclusiveSum(items, items);
  out[threadIdx.x] = items[1];
}

__global__ void early_return(const int* in, int* out, int n) {
  __shared__ int row[64];
  if (threadIdx.x >= n) return;
  row[threadIdx.x] = in[threadIdx.x];
  __syncthreads();
  out[threadIdx.x] = row[n - 1 - threadIdx.x];
}

struct Padded { char tag; int value; };

__global__ void fill_fields(Padded* out) { out[threadIdx.x].tag = 1, out[threadIdx.x].value = 2; }
__global__ void copy_whole(const int2* in, int2* out) { out[threadIdx.x] = in[threadIdx.x]; }

__global__ void own_heap(int* out) {
  int* cells = new int[4];
  for (int i = 0; i < 4; ++i) cells[i] = i;
  out[threadIdx.x] = cells[threadIdx.x % 4];
  delete[] cells;
}

int main() {
  int ramp[256], *in, *out, *data, *flags, *fresh, *managed;
  for (int i = 0; i < 256; ++i) ramp[i] = i;
  for (int** buffer : {&in, &out, &data, &flags, &fresh}) cudaMalloc(buffer, sizeof ramp);
  cudaMemcpy(in, ramp, 100, cudaMemcpyHostToDevice);
  cudaMemcpy(in + 25, ramp + 25, sizeof ramp - 100, cudaMemcpyHostToDevice);
  for (int* buffer : {out, data, flags}) cudaMemset(buffer, 0, sizeof ramp);
  cudaMallocManaged(&managed, sizeof ramp);
  for (int i = 0; i < 256; ++i) managed[i] = i;
  histogram<<<4, 128>>>(managed, out);
  warp_tree<<<2, 64>>>(in, out);
  shuffles<<<2, 128>>>(in, out);
  last_block_sums<<<4, 64>>>(data, out);
  flag<<<2, 1>>>(data, flags, out);
  release_acquire<<<8, 1>>>(data, flags + 32, out);
  global_lock<<<3, 40>>>(flags + 64, data);
  shared_lock<<<2, 64>>>(out);
  swap_loop<<<2, 40>>>(in, data);
  same_value<<<2, 64>>>(in, out);
  neighbouring_bytes<<<3, 33>>>((char*)data);
  void* arguments[] = {&data, &out};
  cudaLaunchCooperativeKernel((void*)grid_rounds, 4, 64, arguments);
  tiles<<<1, 128>>>(in, out);
  partial_tile<<<1, 64>>>(in, out, 77);
  early_return<<<1, 64>>>(in, out, 20);
  fill_fields<<<1, 32>>>((Padded*)fresh);
  copy_whole<<<1, 32>>>((int2*)fresh, (int2*)out);
  own_heap<<<1, 32>>>(out);
  printf("%s\n", cudaGetErrorName(cudaDeviceSynchronize()));
  for (int* buffer : {in, out, data, flags, fresh, managed}) cudaFree(buffer);
}
