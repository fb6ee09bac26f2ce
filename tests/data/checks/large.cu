// Says whether each regular launch took less memory than its data, and then hides one race in a scatter.
#include <cstdio>
#include <sys/resource.h>

const int SIDE = 2048, COUNT = SIDE * SIDE;

__global__ void in_place(int* v) { v[blockIdx.x * blockDim.x + threadIdx.x] += 1; }

__global__ void in_tiles(int* v) { v[(blockIdx.y * 16 + threadIdx.y) * SIDE + blockIdx.x * 16 + threadIdx.x] += 1; }

__global__ void in_fields(int* v) {
  for (int field = 0; field < 3; ++field) v[(blockIdx.x * blockDim.x + threadIdx.x) * 4 + field] += field + 1;
}

__global__ void scatter(int* v, unsigned step) {
  unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  // The last thread comes round to the first one's element.
  if (i <= COUNT / 8) v[i * step % (COUNT / 8)] = i;
}

long peak() {
  cudaDeviceSynchronize();
  rusage usage;
  getrusage(RUSAGE_SELF, &usage);
  return usage.ru_maxrss * 1024;
}

int main() {
  int* v;
  cudaMalloc(&v, COUNT * sizeof(int));
  cudaMemset(v, 1, COUNT * sizeof(int));
  in_place<<<1, 32>>>(v);
  long limit = peak() + COUNT * sizeof(int);
  in_place<<<COUNT / 256, 256>>>(v);
  puts(peak() < limit ? "small" : "large");
  in_tiles<<<dim3(SIDE / 16, SIDE / 16), dim3(16, 16)>>>(v);
  puts(peak() < limit ? "small" : "large");
  in_fields<<<COUNT / 1024, 256>>>(v);
  puts(peak() < limit ? "small" : "large");
  scatter<<<COUNT / 8 / 256 + 1, 256>>>(v, 2654435761u);
  cudaFree(v);
}
