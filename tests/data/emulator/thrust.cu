// Thrust and CUB, against the standard library.
#include <thrust/device_vector.h>
#include <thrust/reduce.h>
#include <thrust/scan.h>
#include <thrust/sort.h>

#include <algorithm>
#include <cassert>
#include <cub/block/block_reduce.cuh>
#include <numeric>
#include <vector>

__global__ void block_sum(const int* values, int* total) {
  using Reduce = cub::BlockReduce<int, 128>;
  __shared__ Reduce::TempStorage storage;
  int sum = Reduce(storage).Sum(values[threadIdx.x]);
  if (threadIdx.x == 0) *total = sum;
}

int main() {
  std::vector<int> host(10000), copy(host.size());
  for (int& value : host) value = rand() % 1000;
  thrust::device_vector<int> device(host.begin(), host.end()), total(1);
  assert(thrust::reduce(device.begin(), device.end()) == std::accumulate(host.begin(), host.end(), 0));

  block_sum<<<1, 128>>>(device.data().get(), total.data().get());
  assert(total[0] == std::accumulate(host.begin(), host.begin() + 128, 0));

  thrust::sort(device.begin(), device.end());
  thrust::inclusive_scan(device.begin(), device.end(), device.begin());
  std::sort(host.begin(), host.end());
  std::partial_sum(host.begin(), host.end(), host.begin());
  thrust::copy(device.begin(), device.end(), copy.begin());
  assert(copy == host);
}
