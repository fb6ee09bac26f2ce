// Copies to the host of memory that was not all written. A comment marks each that must be found.
#include <vector>

__global__ void fill(float* v, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) v[i] = i;
}

__global__ void fill_image(float* v, int width, int height, int pitch, int border) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= border && x < width - border && y >= border && y < height - border) v[y * pitch + x] = x;
}

struct Padded { char tag; double value; int count; };

__global__ void fill_fields(Padded* v) { v[threadIdx.x].tag = 1, v[threadIdx.x].value = 2, v[threadIdx.x].count = 3; }

__global__ void keep_odd(float* kept, int* count) {
  if (threadIdx.x % 2) kept[atomicAdd(count, 1)] = threadIdx.x;
}

__global__ void block_totals(float* totals) {
  if (threadIdx.x == 0) totals[blockIdx.x] = 1;
}

__global__ void list_divisors(float* lists) {
  float* next = lists + 16 * threadIdx.x;
  for (int d = 1; d <= threadIdx.x + 1; d++)
    if ((threadIdx.x + 1) % d == 0) *next++ = d;
}

std::vector<void*> buffers;

template <class T = float> T* fresh(size_t count) {
  cudaMalloc(&buffers.emplace_back(), count * sizeof(T));
  return (T*)buffers.back();
}

int main() {
  const auto out = cudaMemcpyDeviceToHost, across = cudaMemcpyDeviceToDevice;
  static char host[1 << 16];
  float *v = fresh(1000), *copy = fresh(1000);
  fill<<<1000 / 256, 256>>>(v, 1000);
  cudaMemcpy(host, v, 768 * 4, out);
  cudaMemcpy(host, v, 4000, out);  // elements 768 to 999 reached the host unwritten
  cudaMemset(copy, 0, 4000);
  cudaMemcpy(copy, v + 700, 400, across);
  cudaMemcpy(host, copy, 4000, out);  // elements 68 to 99 reached
  fill<<<4, 256>>>(v, 999);
  cudaMemcpy(host, v, 4000, out);  // element 999 reached
  fill<<<4, 256>>>(v, 1000);
  cudaMemcpy(copy, v, 4000, across);
  cudaMemcpy(host, copy, 4000, out);
  fill<<<1, 32>>>(v = fresh(32), 0);
  cudaMemcpy(host, v, 128, out);  // none of its 32 threads wrote

  fill_image<<<dim3(2, 2), dim3(16, 16)>>>(v = fresh(1600), 40, 40, 40, 0);
  cudaMemcpy(host, v, 6400, out);  // elements 32 to 39 reached the host unwritten, and so did 568 more
  fill_image<<<dim3(3, 3), dim3(16, 16)>>>(v = fresh(1600), 40, 40, 40, 1);
  cudaMemcpy(host, v, 6400, out);
  size_t pitch;
  cudaMallocPitch(&v, &pitch, 160, 40);
  buffers.push_back(v);
  fill_image<<<dim3(3, 3), dim3(16, 16)>>>(v, 40, 40, pitch / 4, 0);
  cudaMemcpy2D(host, 160, v, pitch, 160, 40, out);
  cudaMemcpy(host, v, pitch * 40, out);

  Padded* padded = fresh<Padded>(32);
  fill_fields<<<1, 31>>>(padded);
  cudaMemcpy(host, padded, 32 * sizeof *padded, out);  // element 31 reached
  fill_fields<<<1, 32>>>(padded);
  cudaMemcpy(host, padded, 32 * sizeof *padded, out);

  int* count = fresh<int>(1);
  cudaMemset(count, 0, 4);
  keep_odd<<<1, 64>>>(v = fresh(64), count);
  cudaMemcpy(host, v, 256, out);
  block_totals<<<4, 64>>>(v = fresh(256));
  cudaMemcpy(host, v, 1024, out);
  list_divisors<<<1, 32>>>(v = fresh(512));
  cudaMemcpy(host, v, 2048, out);
  for (void* buffer : buffers) cudaFree(buffer);
}
