// Kernels whose neighbouring shared accesses ptxas may merge, and twins in which it cannot.
#include <cstdio>
#include <cuda_fp16.h>

#define UNROLL _Pragma("unroll")

template <int TILE, int PAD>
__global__ void tiled_product(const float* a, const float* b, float* c, int n) {
  __shared__ float as[TILE][TILE + PAD], bs[TILE][TILE + PAD];
  int x = threadIdx.x, y = threadIdx.y, row = blockIdx.y * TILE + y, col = blockIdx.x * TILE + x;
  float sum = 0;
  for (int t = 0; t < n; t += TILE) {
    as[y][x] = a[row * n + t + x];
    bs[y][x] = b[(t + y) * n + col];
    __syncthreads();
    for (int k = 0; k < TILE; ++k) sum += as[y][k] * bs[k][x];
    __syncthreads();
  }
  c[row * n + col] = sum;
}

// Each thread of 16 x 16 makes 4 x 4 results.
template <int PAD>
__global__ void register_tile(const float* a, const float* b, float* c, int n) {
  __shared__ float as[16][64 + PAD], bs[16][64 + PAD];
  int x = threadIdx.x, y = threadIdx.y, t = y * 16 + x;
  float sum[4][4] = {};
  for (int start = 0; start < n; start += 16) {
    for (int i = 0; i < 4; ++i) {
      int k = (t + i * 256) / 64, along = t % 64;
      as[k][along] = a[(start + k) * n + blockIdx.y * 64 + along];
      bs[k][along] = b[(start + k) * n + blockIdx.x * 64 + along];
    }
    __syncthreads();
    UNROLL for (int k = 0; k < 16; ++k) {
      float left[4], right[4];
      for (int i = 0; i < 4; ++i) left[i] = as[k][y * 4 + i];
      for (int j = 0; j < 4; ++j) right[j] = bs[k][x * 4 + j];  // right
      for (int i = 0; i < 4; ++i)
        for (int j = 0; j < 4; ++j) sum[i][j] += left[i] * right[j];  // multiply
    }
    __syncthreads();
  }
  for (int i = 0; i < 4; ++i)
    for (int j = 0; j < 4; ++j)
      c[(blockIdx.y * 64 + y * 4 + i) * n + blockIdx.x * 64 + x * 4 + j] = sum[i][j];
}

// 64 threads, each with 8 x 8 results, and flat arrays.
__global__ void block_tile(const float* a, const float* b, float* c, int n) {
  __shared__ float as[64 * 8], bs[8 * 64];
  unsigned t = threadIdx.x, row = t / 8, col = t % 8;
  float sum[64] = {}, left[8], right[8];
  for (int start = 0; start < n; start += 8) {
    for (int i = 0; i < 64; i += 8) as[(row + i) * 8 + col] = a[(row + i) * n + start + col];
    for (int i = 0; i < 8; ++i) bs[i * 64 + t] = b[(start + i) * n + t];
    __syncthreads();
    for (int k = 0; k < 8; ++k) {
      for (int i = 0; i < 8; ++i) left[i] = as[(row * 8 + i) * 8 + k];
      for (int i = 0; i < 8; ++i) right[i] = bs[k * 64 + col * 8 + i];
      for (int i = 0; i < 8; ++i)
        for (int j = 0; j < 8; ++j) sum[i * 8 + j] += left[i] * right[j];
    }
    __syncthreads();
  }
  UNROLL for (int i = 0; i < 64; ++i) c[(row * 8 + i / 8) * n + col * 8 + i % 8] = sum[i];
}

__global__ void double_product(const double* a, const double* b, double* c, int n) {
  __shared__ double as[16][16], bs[16][16];
  int x = threadIdx.x, y = threadIdx.y;
  double sum = 0;
  for (int t = 0; t < n; t += 16) {
    as[y][x] = a[y * n + t + x];
    bs[x][y] = b[(t + y) * n + x];
    __syncthreads();
    for (int k = 0; k < 16; ++k) sum += as[y][k] * bs[x][k];
    __syncthreads();
  }
  c[y * n + x] = sum;
}

__global__ void half_product(const __half* a, const __half* b, float* c, int n) {
  __shared__ __half as[16][16], bs[16][16];
  int x = threadIdx.x, y = threadIdx.y;
  float sum = 0;
  for (int t = 0; t < n; t += 16) {
    as[y][x] = a[y * n + t + x];
    bs[y][x] = b[(t + y) * n + x];
    __syncthreads();
    for (int k = 0; k < 16; ++k) sum += __half2float(as[y][k]) * __half2float(bs[k][x]);
    __syncthreads();
  }
  c[y * n + x] = sum;
}

// The rows of `bs` start wherever `tile` puts them.
__global__ void dynamic_product(const float* a, const float* b, float* c, int tile) {
  extern __shared__ float both[];
  float *as = both, *bs = both + tile * tile, sum = 0;
  int x = threadIdx.x, y = threadIdx.y;
  as[y * tile + x] = a[y * tile + x];
  bs[y * tile + x] = b[y * tile + x];
  __syncthreads();
  for (int k = 0; k < tile; ++k) sum += as[y * tile + k] * bs[k * tile + x];
  c[y * tile + x] = sum;
}

template <int PAD>
__global__ void transpose_by_fours(const float* in, float* out, int n) {
  __shared__ float tile[32][32 + PAD];
  int x = threadIdx.x, y = threadIdx.y;
  for (int i = 0; i < 4; ++i) tile[y][x * 4 + i] = in[y * n + x * 4 + i];
  __syncthreads();
  for (int i = 0; i < 4; ++i) out[y * n + x * 4 + i] = tile[x * 4 + i][y];
}

// Each thread makes `EACH` neighbouring results.
template <int EACH>
__global__ void stencil(const float* in, float* out) {
  __shared__ float row[128 * EACH + 6];
  for (int i = threadIdx.x; i < 128 * EACH + 6; i += 128) row[i] = in[i];
  __syncthreads();
  for (int i = 0; i < EACH; ++i) {
    float sum = 0;
    for (int k = 0; k < 7; ++k) sum += row[threadIdx.x * EACH + i + k] * (k + 1);
    out[threadIdx.x * EACH + i] = sum;
  }
}

__global__ void convolution(const float* in, const float* weights, float* out) {
  __shared__ float tile[20][20], mask[5][5];
  int x = threadIdx.x, y = threadIdx.y, t = y * 16 + x;
  for (int i = t; i < 400; i += 256) tile[i / 20][i % 20] = in[i];
  mask[t % 25 / 5][t % 5] = weights[t % 25];
  __syncthreads();
  float sum = 0;
  for (int i = 0; i < 5; ++i)
    for (int j = 0; j < 5; ++j) sum += tile[y + i][x + j] * mask[i][j];
  out[t] = sum;
}

__global__ void raking_sum(const float* in, float* out) {
  __shared__ float part[256], totals[32];
  part[threadIdx.x] = in[threadIdx.x];
  __syncthreads();
  float sum = 0;
  for (int i = 0; i < 8; ++i) sum += part[threadIdx.x % 32 * 8 + i];
  totals[threadIdx.x % 32] = sum;
  __syncthreads();
  sum = 0;
  for (int i = 0; i < 32; ++i) sum += totals[i];
  out[threadIdx.x] = sum;
}

__global__ void serial_sum(const float* in, float* out) {
  __shared__ float part[128];
  part[threadIdx.x] = in[threadIdx.x];
  __syncthreads();
  float sum = 0;
  for (int i = 0; i < blockDim.x; ++i) sum += part[i];
  out[threadIdx.x] = sum;
}

__global__ void row_sums(const float* in, float* out, int n) {
  __shared__ float rows[32][32];
  for (int i = 0; i < 32; ++i) rows[i][threadIdx.x] = in[i * 32 + threadIdx.x];
  __syncthreads();
  float sum = 0;
  for (int i = 0; i < n; ++i) sum += rows[threadIdx.x][i];
  out[threadIdx.x] = sum;
}

struct Point { float x, y, z; };
struct Body { float x, y, z, mass; };

template <typename T>
__global__ void neighbours(const T* in, float* out) {
  __shared__ T all[64];
  T own = all[threadIdx.x] = in[threadIdx.x];
  __syncthreads();
  float sum = 0;
  for (int i = 0; i < 64; ++i) {
    float x = all[i].x - own.x, y = all[i].y - own.y, z = all[i].z - own.z;
    sum += rsqrtf(x * x + y * y + z * z + 1);
  }
  out[threadIdx.x] = sum;
}

// A store stands between each two loads.
__global__ void scan_in_place(const int* in, int* out) {
  __shared__ int row[256];
  for (int i = 0; i < 4; ++i) row[i * 64 + threadIdx.x] = in[i * 64 + threadIdx.x];
  __syncthreads();
  int sum = 0;
  for (int i = 0; i < 4; ++i) row[threadIdx.x * 4 + i] = sum += row[threadIdx.x * 4 + i];
  __syncthreads();
  out[threadIdx.x] = row[threadIdx.x];
}

__global__ void pairs_of_shorts(const short* in, int* out) {
  __shared__ short row[512];
  for (int i = 0; i < 8; ++i) row[threadIdx.x * 8 + i] = in[i * 64 + threadIdx.x];
  __syncthreads();
  int other = 63 - threadIdx.x, sum = 0;
  for (int i = 0; i < 6; ++i) sum += row[other * 8 + i] * (i + 2);
  out[threadIdx.x] = sum;
}

__global__ void bytes(const unsigned char* in, int* out) {
  __shared__ unsigned char row[256];
  for (int i = 0; i < 4; ++i) row[threadIdx.x * 4 + i] = in[i * 64 + threadIdx.x];
  __syncthreads();
  int other = 63 - threadIdx.x, sum = 0;
  for (int i = 0; i < 4; ++i) sum += row[other * 4 + i] * (i + 2);
  out[threadIdx.x] = sum;
}

__global__ void dynamic_rows(const float* in, float* out, int skip) {
  extern __shared__ float row[];
  for (int i = 0; i < 5; ++i) row[i * 64 + threadIdx.x] = in[i * 64 + threadIdx.x];
  __syncthreads();
  float sum = 0;
  for (int i = 0; i < 4; ++i) sum += row[threadIdx.x * 4 + i] * row[skip + threadIdx.x * 4 + i];
  out[threadIdx.x] = sum;
}

// `first` pushes `second` off a multiple of 16 bytes, or of 8.
template <int LENGTH>
__global__ void after_odd_array(const float* in, float* out) {
  __shared__ float first[LENGTH], second[128];
  first[threadIdx.x] = in[threadIdx.x];
  for (int i = 0; i < 4; ++i) second[i * 32 + threadIdx.x] = in[i * 32 + threadIdx.x];
  __syncthreads();
  float sum = first[31 - threadIdx.x];
  for (int i = 0; i < 4; ++i) sum += second[threadIdx.x * 4 + i];
  out[threadIdx.x] = sum;
}

// A division calls a routine, and nothing is merged across that.
__global__ void quotients(const float* in, float* out) {
  __shared__ float row[128];
  for (int i = 0; i < 4; ++i) row[i * 32 + threadIdx.x] = in[i * 32 + threadIdx.x] + 1;
  __syncthreads();
  float sum = 0;
  for (int i = 0; i < 4; ++i) sum += (i + 3) / row[threadIdx.x * 4 + i];
  out[threadIdx.x] = sum;
}

int main() {
  float *a, *b, *c;
  for (float** buffer : {&a, &b, &c}) {
    cudaMalloc(buffer, 1 << 16);
    cudaMemset(*buffer, 0, 1 << 16);
  }
  dim3 square(16, 16);
  tiled_product<16, 0><<<dim3(2, 2), square>>>(a, b, c, 32);
  tiled_product<16, 1><<<dim3(2, 2), square>>>(a, b, c, 32);
  tiled_product<32, 0><<<1, dim3(32, 32)>>>(a, b, c, 32);
  register_tile<0><<<1, square>>>(a, b, c, 64);
  register_tile<1><<<1, square>>>(a, b, c, 64);
  register_tile<2><<<1, square>>>(a, b, c, 64);
  block_tile<<<1, 64>>>(a, b, c, 64);
  double_product<<<1, square>>>((double*)a, (double*)b, (double*)c, 32);
  half_product<<<1, square>>>((__half*)a, (__half*)b, c, 32);
  dynamic_product<<<1, square, 2048>>>(a, b, c, 16);
  transpose_by_fours<0><<<1, dim3(8, 32)>>>(a, c, 32);
  transpose_by_fours<1><<<1, dim3(8, 32)>>>(a, c, 32);
  stencil<1><<<1, 128>>>(a, c);
  stencil<2><<<1, 128>>>(a, c);
  stencil<4><<<1, 128>>>(a, c);
  convolution<<<1, square>>>(a, b, c);
  raking_sum<<<1, 256>>>(a, c);
  serial_sum<<<1, 126>>>(a, c);
  row_sums<<<1, 32>>>(a, c, 31);
  neighbours<<<1, 64>>>((Point*)a, c);
  neighbours<<<1, 64>>>((Body*)a, c);
  scan_in_place<<<1, 64>>>((int*)a, (int*)c);
  pairs_of_shorts<<<1, 64>>>((short*)a, (int*)c);
  bytes<<<1, 64>>>((unsigned char*)a, (int*)c);
  dynamic_rows<<<1, 64, 1280>>>(a, c, 4);
  after_odd_array<33><<<1, 32>>>(a, c);
  after_odd_array<34><<<1, 32>>>(a, c);
  quotients<<<1, 32>>>(a, c);
  printf("%s\n", cudaGetErrorName(cudaDeviceSynchronize()));
  for (float* buffer : {a, b, c}) cudaFree(buffer);
}
