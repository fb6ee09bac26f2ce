// Kernels with shared memory as courses write them, with no thought for what ptxas merges.
#include <cstdio>
#include <cuda_fp16.h>

__global__ void guarded_product(const float* a, const float* b, float* c, int m, int k, int n) {
  __shared__ float as[8][8];
  __shared__ float bs[8][8];
  int x = threadIdx.x, y = threadIdx.y, row = blockIdx.y * 8 + y, col = blockIdx.x * 8 + x;
  float sum = 0;
  for (int phase = 0; phase < (k + 7) / 8; ++phase) {
    as[y][x] = row < m && phase * 8 + x < k ? a[row * k + phase * 8 + x] : 0;
    bs[y][x] = col < n && phase * 8 + y < k ? b[(phase * 8 + y) * n + col] : 0;
    __syncthreads();
    for (int i = 0; i < 8; ++i) sum += as[y][i] * bs[i][x];
    __syncthreads();
  }
  if (row < m && col < n) c[row * n + col] = sum;
}

__global__ void column_tile(const float* a, const float* b, float* c, int n) {
  __shared__ float as[64 * 8], bs[8 * 64];
  int t = threadIdx.x, col = t % 64, row = t / 64;
  float sum[8] = {};
  for (int start = 0; start < n; start += 8) {
    as[t] = a[t / 8 * n + start + t % 8];
    bs[t] = b[(start + row) * n + col];
    __syncthreads();
    for (int k = 0; k < 8; ++k) {
      float right = bs[k * 64 + col];
      for (int i = 0; i < 8; ++i) sum[i] += as[(row * 8 + i) * 8 + k] * right;
    }
    __syncthreads();
  }
  for (int i = 0; i < 8; ++i) c[(row * 8 + i) * n + col] = sum[i];
}

__global__ void two_by_two(const int* a, const int* b, int* c, int n) {
  __shared__ int as[32][32], bs[32][32];
  int x = threadIdx.x * 2, y = threadIdx.y * 2, sum[2][2] = {};
  for (int t = 0; t < n; t += 32) {
    for (int i = 0; i < 2; ++i)
      for (int j = 0; j < 2; ++j) {
        as[y + i][x + j] = a[(y + i) * n + t + x + j];
        bs[y + i][x + j] = b[(t + y + i) * n + x + j];
      }
    __syncthreads();
    for (int k = 0; k < 32; ++k)
      for (int i = 0; i < 2; ++i)
        for (int j = 0; j < 2; ++j) sum[i][j] += as[y + i][k] * bs[k][x + j];
    __syncthreads();
  }
  for (int i = 0; i < 2; ++i)
    for (int j = 0; j < 2; ++j) c[(y + i) * n + x + j] = sum[i][j];
}

__global__ void buffered_tile(const float* a, const float* b, float* c, int n) {
  __shared__ float as[2][8][132], bs[2][8][128];
  int t = threadIdx.x, x = t % 16 * 8, y = t / 16 * 8, side = 0;
  float sum[8][8] = {};
  for (int start = 0; start < n; start += 8, side ^= 1) {
    float4 left = *(const float4*)&a[t / 2 * n + start + t % 2 * 4];
    float parts[] = {left.x, left.y, left.z, left.w};
    for (int i = 0; i < 4; ++i) as[side][t % 2 * 4 + i][t / 2] = parts[i];
    for (int i = 0; i < 4; ++i) bs[side][t / 32][t % 32 * 4 + i] = b[(start + t / 32) * 128 + t % 32 * 4 + i];
    __syncthreads();
#pragma unroll
    for (int k = 0; k < 8; ++k)
      for (int i = 0; i < 8; ++i)
        for (int j = 0; j < 8; ++j) sum[i][j] += as[side][k][y + i] * bs[side][k][x + j];
  }
  for (int i = 0; i < 8; ++i)
    for (int j = 0; j < 8; ++j) c[(y + i) * 128 + x + j] = sum[i][j];
}

__global__ void matrix_vector(const float* a, const float* v, float* out, int n) {
  __shared__ float part[64];
  float sum = 0;
  for (int start = 0; start < n; start += 64) {
    part[threadIdx.x] = v[start + threadIdx.x];
    __syncthreads();
    for (int i = 0; i < 64; ++i) sum += a[(start + i) * 64 + threadIdx.x] * part[i];
    __syncthreads();
  }
  out[threadIdx.x] = sum;
}

__global__ void bodies(const float4* in, float3* out, int n) {
  extern __shared__ float4 places[];
  float4 own = in[threadIdx.x];
  float3 pull = {};
  for (int start = 0; start < n; start += blockDim.x) {
    places[threadIdx.x] = in[start + threadIdx.x];
    __syncthreads();
    for (int i = 0; i < blockDim.x; ++i) {
      float x = places[i].x - own.x, y = places[i].y - own.y, z = places[i].z - own.z;
      float near = rsqrtf(x * x + y * y + z * z + 0.01f), force = places[i].w * near * near * near;
      pull.x += x * force, pull.y += y * force, pull.z += z * force;
    }
    __syncthreads();
  }
  out[threadIdx.x] = pull;
}

__global__ void nearest_centre(const float* points, const float* centres, int* out, int count) {
  __shared__ float all[16 * 4];
  all[threadIdx.x] = centres[threadIdx.x];
  __syncthreads();
  float best = 1e30f;
  int chosen = 0;
  for (int c = 0; c < count; ++c) {
    float distance = 0;
    for (int d = 0; d < 4; ++d) {
      float gap = points[threadIdx.x * 4 + d] - all[c * 4 + d];
      distance += gap * gap;
    }
    if (distance < best) best = distance, chosen = c;
  }
  out[threadIdx.x] = chosen;
}

__global__ void filter(const float* in, const float* weights, float* out, int taps) {
  __shared__ float samples[160], kept[32];
  samples[threadIdx.x] = in[threadIdx.x];
  samples[threadIdx.x % 32 + 128] = in[threadIdx.x % 32 + 128];
  kept[threadIdx.x % 32] = weights[threadIdx.x % 32];
  __syncthreads();
  float sum = 0;
  for (int k = 0; k < taps; ++k) sum += samples[threadIdx.x + k] * kept[k];
  out[threadIdx.x] = sum;
}

__global__ void heat(const double* in, double* out) {
  __shared__ double tile[18][34];
  int x = threadIdx.x * 2 + 1, y = threadIdx.y + 1;
  for (int i = threadIdx.y * 16 + threadIdx.x; i < 18 * 34; i += 256) tile[i / 34][i % 34] = in[i];
  __syncthreads();
  for (int i = x; i < x + 2; ++i)
    out[y * 34 + i] = tile[y - 1][i] + tile[y + 1][i] + tile[y][i - 1] + tile[y][i + 1] - 4 * tile[y][i];
}

__global__ void attention_scores(const float* q, const float* k, float* out) {
  __shared__ float queries[32][16], keys[32][16];
  int t = threadIdx.x;
  for (int d = 0; d < 16; ++d) queries[t][d] = q[t * 16 + d];
  for (int d = 0; d < 16; ++d) keys[t][d] = k[t * 16 + d];
  __syncthreads();
  float total = 0;
  for (int j = 0; j < 32; ++j) {
    float score = 0;
    for (int d = 0; d < 16; ++d) score += queries[t][d] * keys[j][d];
    total += __expf(score);
  }
  out[t] = total;
}

struct Complex { double real, imaginary; };

__global__ void butterflies(const Complex* in, Complex* out) {
  __shared__ Complex all[128];
  int t = threadIdx.x;
  all[t] = in[t];
  all[t + 64] = in[t + 64];
  for (int half = 1; half < 128; half *= 2) {
    __syncthreads();
    int at = t / half * 2 * half + t % half;
    Complex a = all[at], b = all[at + half];
    all[at] = {a.real + b.real, a.imaginary + b.imaginary};
    all[at + half] = {a.real - b.real, a.imaginary - b.imaginary};
  }
  __syncthreads();
  out[t] = all[t];
}

__global__ void pair_sums(const float* in, float* out) {
  __shared__ float row[256], sums[128];
  row[2 * threadIdx.x] = in[2 * threadIdx.x];
  row[2 * threadIdx.x + 1] = in[2 * threadIdx.x + 1];
  __syncthreads();
  int other = threadIdx.x ^ 5;
  sums[threadIdx.x] = row[2 * other] + row[2 * other + 1];
  __syncthreads();
  out[threadIdx.x] = sums[127 - threadIdx.x];
}

__global__ void warp_totals(const float* in, float* out) {
  __shared__ float totals[8];
  float sum = in[threadIdx.x];
  for (int gap = 16; gap > 0; gap /= 2) sum += __shfl_xor_sync(~0u, sum, gap);
  totals[threadIdx.x / 32] = sum;
  __syncthreads();
  float all = 0;
  for (int warp = 0; warp < 8; ++warp) all += totals[warp];
  out[threadIdx.x] = in[threadIdx.x] / (all + 1);
}

__global__ void half_pairs(const __half2* in, __half2* out) {
  __shared__ __half2 rows[32][8];
  for (int i = 0; i < 8; ++i) rows[threadIdx.x][i] = in[i * 32 + threadIdx.x];
  __syncthreads();
  __half2 sum = rows[31 - threadIdx.x][0];
  for (int i = 1; i < 8; ++i) sum = __hadd2(sum, rows[31 - threadIdx.x][i]);
  out[threadIdx.x] = sum;
}

__global__ void rank_sort(const int* in, int* out) {
  __shared__ int keys[96];
  int own = keys[threadIdx.x] = in[threadIdx.x], rank = 0;
  __syncthreads();
  for (int i = 0; i < 96; ++i) rank += keys[i] < own || (keys[i] == own && i < threadIdx.x);
  out[rank] = own;
}

__global__ void private_bins(const int* in, int* out) {
  __shared__ int bins[64][8];
  for (int i = 0; i < 8; ++i) bins[threadIdx.x][i] = 0;
  for (int i = 0; i < 4; ++i) ++bins[threadIdx.x][(in[i * 64 + threadIdx.x] + i) & 7];
  __syncthreads();
  int sum = 0;
  for (int i = 0; i < 8; ++i) sum += bins[threadIdx.x / 8 * 8 + i][threadIdx.x % 8];
  out[threadIdx.x] = sum;
}

__global__ void pooling(const float* in, float* out) {
  __shared__ float tile[16][32];
  int x = threadIdx.x, y = threadIdx.y;
  for (int i = 0; i < 4; ++i) tile[y * 2 + i / 2][x + i % 2 * 16] = in[(y * 4 + i) * 16 + x];
  __syncthreads();
  out[y * 16 + x] = fmaxf(fmaxf(tile[2 * y][2 * x], tile[2 * y][2 * x + 1]),
                          fmaxf(tile[2 * y + 1][2 * x], tile[2 * y + 1][2 * x + 1]));
}

__global__ void grey(const float* in, float* out) {
  __shared__ float pixels[64 * 3];
  for (int i = 0; i < 3; ++i) pixels[i * 64 + threadIdx.x] = in[i * 64 + threadIdx.x];
  __syncthreads();
  float* own = pixels + threadIdx.x * 3;
  out[threadIdx.x] = 0.3f * own[0] + 0.6f * own[1] + 0.1f * own[2];
}

__global__ void shortest_paths(const int* in, int* out) {
  __shared__ int rows[16][16], columns[16][16];
  int x = threadIdx.x, y = threadIdx.y, best = in[y * 16 + x];
  rows[y][x] = in[256 + y * 16 + x];
  columns[y][x] = in[512 + y * 16 + x];
  __syncthreads();
  for (int k = 0; k < 16; ++k) {
    int through = rows[y][k] + columns[k][x];
    if (through < best) best = through;
  }
  out[y * 16 + x] = best;
}

__global__ void polynomial(const double* in, const double* terms, double* out) {
  __shared__ double kept[11];
  kept[threadIdx.x % 11] = terms[threadIdx.x % 11];
  __syncthreads();
  double sum = 0;
  for (int i = 10; i >= 0; --i) sum = sum * in[threadIdx.x] + kept[i];
  out[threadIdx.x] = sum;
}

int main() {
  float *a, *b, *c;
  for (float** buffer : {&a, &b, &c}) {
    cudaMalloc(buffer, 1 << 16);
    cudaMemset(*buffer, 0, 1 << 16);
  }
  dim3 square(16, 16);
  guarded_product<<<dim3(2, 2), dim3(8, 8)>>>(a, b, c, 13, 20, 15);
  column_tile<<<1, 512>>>(a, b, c, 64);
  two_by_two<<<1, square>>>((int*)a, (int*)b, (int*)c, 64);
  buffered_tile<<<1, 256>>>(a, b, c, 24);
  matrix_vector<<<1, 64>>>(a, b, c, 128);
  bodies<<<1, 64, 1024>>>((float4*)a, (float3*)c, 128);
  nearest_centre<<<1, 64>>>(a, b, (int*)c, 15);
  filter<<<1, 128>>>(a, b, c, 27);
  heat<<<1, square>>>((double*)a, (double*)c);
  attention_scores<<<1, 32>>>(a, b, c);
  butterflies<<<1, 64>>>((Complex*)a, (Complex*)c);
  pair_sums<<<1, 128>>>(a, c);
  warp_totals<<<1, 256>>>(a, c);
  half_pairs<<<1, 32>>>((__half2*)a, (__half2*)c);
  rank_sort<<<1, 96>>>((int*)a, (int*)c);
  private_bins<<<1, 64>>>((int*)a, (int*)c);
  pooling<<<1, dim3(16, 8)>>>(a, c);
  grey<<<1, 64>>>(a, c);
  shortest_paths<<<1, square>>>((int*)a, (int*)c);
  polynomial<<<1, 64>>>((double*)a, (double*)b, (double*)c);
  printf("%s\n", cudaGetErrorName(cudaDeviceSynchronize()));
  for (float* buffer : {a, b, c}) cudaFree(buffer);
}
