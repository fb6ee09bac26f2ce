// With callee.cu and -rdc: device code that calls into another file.
#include <cstdio>

extern __device__ int offset;
__device__ int triple(int);
void set_offset(int);

static __device__ int own = 1;
static __global__ void show() { printf("%d\n", triple(own) + offset); }

int main() {
  set_offset(100);
  show<<<1, 1>>>();
  return cudaDeviceSynchronize();
}
