#include <cstdio>

__global__ void square(int* out) { out[threadIdx.x] = threadIdx.x * threadIdx.x; }

// Each call is checked, since a launch that fails says nothing by itself.
#define TRY(call) \
  if (cudaError_t error = (call)) return puts(cudaGetErrorString(error)), 1

int main() {
  int *out, squares[32] = {};
  TRY(cudaMalloc(&out, sizeof squares));
  square<<<1, 32>>>(out);
  TRY(cudaGetLastError());
  TRY(cudaMemcpy(squares, out, sizeof squares, cudaMemcpyDeviceToHost));
  TRY(cudaFree(out));
  if (squares[31] != 31 * 31) return puts("the kernel gave a wrong result"), 1;
}
