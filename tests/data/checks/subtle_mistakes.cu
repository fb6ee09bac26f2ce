// Mistakes that some synchronisation, shuffle or copy nearly hides. A comment names the kind of each
// line that must be found, and no other may be. subtle_correct.cu has their twins.
#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>
#include <cstdio>
#include <cuda/barrier>
#include <cuda_pipeline.h>
namespace cg = cooperative_groups;
#pragma nv_diag_suppress static_var_with_dynamic_init

__global__ void half_masks(const int* in, int* out) {
  __shared__ int row[32];
  row[threadIdx.x] = in[threadIdx.x];
  __syncwarp(threadIdx.x < 16 ? 0xffff : 0xffff0000);
  out[threadIdx.x] = row[threadIdx.x ^ 16];  // race
}

__global__ void wrong_named_barrier(const int* in, int* out) {
  __shared__ int row[128];
  row[threadIdx.x] = in[threadIdx.x];
  asm volatile("bar.sync %0, 64;" ::"r"(1 + threadIdx.x / 64) : "memory");
  out[threadIdx.x] = row[threadIdx.x ^ 64];  // race
}

__global__ void flag_for_one_warp(int* parts, unsigned* done, int* out) {
  parts[blockIdx.x * 64 + threadIdx.x] = threadIdx.x;
  __threadfence();
  if (threadIdx.x == 0 && atomicAdd(done, 1) == gridDim.x - 1)
    *out = parts[(blockIdx.x + 1) % gridDim.x * 64 + 63];  // race
}

__global__ void one_block_never_fences(int* data, unsigned* done, int* out) {
  data[blockIdx.x] = 1;
  if (blockIdx.x != 0) __threadfence();
  if (atomicAdd(done, 1) == gridDim.x - 1)
    *out = data[0];  // race
}

__global__ void one_value_differs(int* out) {
  out[threadIdx.x] = threadIdx.x == 5 ? blockIdx.x : 1;  // race
}

__global__ void differs_in_a_late_block(const int* in, int* out) {
  __shared__ int cell;
  cell = in[blockIdx.x == 40 ? threadIdx.x : 0];  // race
  __syncthreads();
  out[blockIdx.x] = cell;
}

__global__ void reads_what_others_store(const int* in, int* out) {
  __shared__ int found;
  if (threadIdx.x == 0) found = 0;
  __syncthreads();
  if (in[threadIdx.x] % 3 == 0) found = 1;
  out[threadIdx.x] = *(volatile int*)&found;  // race
}

__global__ void exchanges_overlap(const int* in, int* out) {
  __shared__ int keys[65];
  int t = threadIdx.x, *own = keys + t;
  keys[t + 1] = keys[0] = gridDim.x;
  __syncthreads();
  int low = own[0], high = own[1];
  if (in[t] + blockIdx.x == 90) own[0] = high + 1;  // race
  __syncthreads();
  out[blockIdx.x * 64 + t] = low + high + keys[64 - t];
}

__global__ void scatter_collides(const int* in, int* out) {
  out[in[threadIdx.x] * 37 % 255] = threadIdx.x;  // race
}

__global__ void through_a_table(int** rows) {
  rows[0][threadIdx.x] = rows[1][threadIdx.x + 1] + 1;  // race
}

__global__ void one_buffer_twice(const int* in, int* out) {
  int i = blockIdx.x * 32 + threadIdx.x;
  out[i] = in[(i + 32) % 64] + 1;  // race
}

__device__ int board[4][8];

__global__ void two_indices() {
  board[2][5] = threadIdx.x;  // race
}

__global__ void exited_lane(int* out, int n) {
  if (threadIdx.x >= n) return;
  int v = 1;
  for (int d = 16; d; d /= 2) v += __shfl_down_sync(~0u, v, d);  // absent_lane
  if (threadIdx.x == 0) *out = v;
}

__global__ void outside_the_mask(const int* in, int* out) {
  if (threadIdx.x < 16) {
    double far = __shfl_sync(0xffff, 0.5 * in[threadIdx.x], 20);  // absent_lane
    if (far > 3) out[threadIdx.x] = 1;
  }
}

__device__ __noinline__ int warp_sum(int v) {
  for (int d = 16; d; d /= 2) v += __shfl_xor_sync(~0u, v, d);  // absent_lane
  return v;
}

__global__ void short_last_warp(const int* in, int* out) {
  int sum = warp_sum(in[threadIdx.x]);
  if (threadIdx.x % 32 == 0) atomicAdd(out, sum);
}

__global__ void never_waits(const int* in, int* out) {
  __shared__ int row[32];
  row[threadIdx.x] = -1;
  __pipeline_memcpy_async(&row[threadIdx.x], &in[threadIdx.x], 4);
  __pipeline_commit();
  __syncthreads();
  out[threadIdx.x] = row[threadIdx.x];  // race
}

__global__ void waits_for_too_few(const int* in, int* out) {
  __shared__ int rows[2][32];
  for (int stage = 0; stage < 2; ++stage) {
    __pipeline_memcpy_async(&rows[stage][threadIdx.x], &in[stage * 32 + threadIdx.x], 4);
    __pipeline_commit();
  }
  __pipeline_wait_prior(1);
  out[threadIdx.x] = rows[0][threadIdx.x];
  out[threadIdx.x + 32] = rows[1][threadIdx.x];  // race
}

__global__ void barrier_before_the_wait(const int* in, int* out) {
  __shared__ int row[64];
  __pipeline_memcpy_async(&row[threadIdx.x], &in[threadIdx.x], 4);
  __pipeline_commit();
  __syncthreads();
  __pipeline_wait_prior(0);
  out[threadIdx.x] = row[63 - threadIdx.x];  // race
}

__global__ void barrier_never_awaited(const int* in, int* out) {
  __shared__ int row[32];
  __shared__ cuda::barrier<cuda::thread_scope_block> barrier;
  if (threadIdx.x == 0) init(&barrier, 32);
  __syncthreads();
  cuda::memcpy_async(&row[threadIdx.x], &in[threadIdx.x], sizeof(int), barrier);
  out[threadIdx.x] = row[threadIdx.x];  // race
}

int main() {
  int ramp[256], *in, *out, *data, **rows;
  unsigned* done;
  for (int i = 0; i < 256; ++i) ramp[i] = i;
  for (int** buffer : {&in, &data}) cudaMalloc(buffer, sizeof ramp);
  for (int* buffer : {in, data}) cudaMemcpy(buffer, ramp, sizeof ramp, cudaMemcpyHostToDevice);
  cudaMalloc(&out, 4096 * sizeof(int));
  cudaMemset(out, 0, 4096 * sizeof(int));
  cudaMalloc(&done, 256);
  cudaMemset(done, 0, 256);
  int* twice[] = {data, data};
  cudaMalloc(&rows, sizeof twice);
  cudaMemcpy(rows, twice, sizeof twice, cudaMemcpyHostToDevice);
  half_masks<<<1, 32>>>(in, out);
  wrong_named_barrier<<<1, 128>>>(in, out);
  flag_for_one_warp<<<2, 64>>>(data, done, out);
  one_block_never_fences<<<3, 1>>>(data, done + 32, out);
  one_value_differs<<<2, 32>>>(out);
  differs_in_a_late_block<<<50, 32>>>(in, out);
  reads_what_others_store<<<1, 64>>>(in, out);
  exchanges_overlap<<<40, 64>>>(in, out);
  scatter_collides<<<1, 256>>>(in, out);
  through_a_table<<<1, 64>>>(rows);
  one_buffer_twice<<<2, 32>>>(data, data);
  two_indices<<<1, 2>>>();
  exited_lane<<<1, 32>>>(out, 20);
  outside_the_mask<<<1, 32>>>(in, out);
  short_last_warp<<<1, 48>>>(in, out);
  never_waits<<<1, 32>>>(in, out);
  cudaMemcpy(ramp, out, sizeof ramp, cudaMemcpyDeviceToHost);
  printf("%d\n", ramp[7]);
  waits_for_too_few<<<1, 32>>>(in, out);
  barrier_before_the_wait<<<1, 64>>>(in, out);
  barrier_never_awaited<<<1, 32>>>(in, out);
  for (void* buffer : std::initializer_list<void*>{in, out, data, done, rows}) cudaFree(buffer);
}
