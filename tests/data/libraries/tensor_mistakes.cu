// Mistakes with the tensor cores. Each is marked with its scene and the kind of its finding.
#include <mma.h>

#include <cstring>

using namespace nvcuda::wmma;

__global__ void copy(const half* in, float* out, int threads_per_tile, int threads_per_stride) {
  fragment<matrix_a, 16, 16, 16, half, row_major> a;
  if (threads_per_tile > 1) load_matrix_sync(a, in + threadIdx.x / threads_per_tile * 16, 64);  // tiles tensor_misuse
  else load_matrix_sync(a, in, 16 + threadIdx.x / threads_per_stride * 16);  // strides tensor_misuse
  out[threadIdx.x] = a.x[0];
}

__global__ void clear(float* out, int threads) {
  fragment<accumulator, 16, 16, 16, float> sum;
  fill_fragment(sum, 0);
  if (threadIdx.x >= threads) return;
  store_matrix_sync(out + threadIdx.x / 32 * 256, sum, 16, mem_row_major);  // guarded tensor_misuse
}

__global__ void padded(float* out, int stride, int start) {
  __shared__ __align__(32) half tile[16 * 32];
  for (int i = threadIdx.x; i < 16 * 32; i += 32) tile[i] = 0;
  __syncwarp();
  fragment<matrix_a, 16, 16, 16, half, row_major> a;
  if (start) load_matrix_sync(a, tile + start, 24);  // start misaligned
  else load_matrix_sync(a, tile, stride);  // padding misaligned
  out[threadIdx.x] = a.x[0];
}

int main(int, char** argv) {
  auto is = [&](const char* scene) { return !strcmp(argv[1], scene); };
  half* in;
  float* out;
  cudaMalloc(&in, 4096), cudaMalloc(&out, 4096), cudaMemset(in, 0, 4096);
  copy<<<1, 64>>>(in, out, is("tiles") ? 16 : is("strides") ? 1 : 32, 16);
  clear<<<1, 64>>>(out, is("guarded") ? 48 : 32);
  padded<<<1, 32>>>(out, is("padding") ? 18 : 24, is("start") ? 4 : 0);
  cudaDeviceSynchronize();
  cudaFree(in), cudaFree(out);
}
