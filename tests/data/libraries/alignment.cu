// Which strides and starts `wmma` takes in shared memory: alignment KIND STRIDE START, in bytes. It prints the launch's status.
#include <mma.h>

#include <cstdio>
#include <cstdlib>

using namespace nvcuda::wmma;

template <class Use, int K, class T, class Layout, class In> __global__ void load(float* out, int stride, int start) {
  __shared__ __align__(128) char tile[4096];
  for (int i = threadIdx.x; i < sizeof tile; i += 32) tile[i] = 0;
  __syncwarp();
  fragment<Use, 16, 16, K, T, Layout> held;
  if constexpr (std::is_void_v<Layout>) load_matrix_sync(held, (In*)(tile + start), stride / sizeof(In), mem_row_major);
  else load_matrix_sync(held, (In*)(tile + start), stride / sizeof(In));
  for (int i = 0; i < held.num_elements; ++i) out[threadIdx.x] += float(held.x[i]);
}

int main(int, char** arguments) {
  void (*kinds[])(float*, int, int) = {
      load<matrix_a, 16, half, row_major, half>,
      load<matrix_b, 16, half, row_major, half>,
      load<matrix_a, 16, __nv_bfloat16, col_major, __nv_bfloat16>,
      load<matrix_a, 16, signed char, row_major, signed char>,
      load<matrix_a, 8, precision::tf32, row_major, float>,
      load<accumulator, 16, float, void, float>,
      load<accumulator, 16, half, void, half>,
  };
  float* out;
  cudaMalloc(&out, 128), cudaMemset(out, 0, 128);
  kinds[atoi(arguments[1])]<<<1, 32>>>(out, atoi(arguments[2]), atoi(arguments[3]));
  printf("%s %s %s gives %d\n", arguments[1], arguments[2], arguments[3], cudaDeviceSynchronize());
  cudaFree(out);
}
