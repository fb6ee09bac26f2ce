// Each marked line says how often one thread runs it, whatever the compiler makes of its loop.
struct Point { float x, y, z; };
#define AT(i) row[(i) & 63]

__device__ float twice(float value, const float* in) {
  return value * 3 + in[(int)value & 7];  // runs 5
}

__global__ void loops(const float* in, float* out, const Point* points, Point* copies, int* whole, int n) {
  __shared__ float row[64], scale;
  int t = threadIdx.x;
  row[t] = in[t];  // runs 1
  row[t + 32] = in[t] + in[t + 1] + in[t + 2] + in[t + 3];  // runs 1
  scale = in[0];
  __syncthreads();  // runs 1
  copies[t] = points[t];  // runs 1
  float sum = in[t + 64] * scale, tile[4] = {};
  for (int k = 0; k < 16; ++k) sum += row[k] * row[k + t];  // runs 16
  for (int k = 0; k < n; ++k)
    sum += in[k * 32 + t];  // runs 11
  for (int k = 0; k < 6; ++k) {
    sum += in[k * 64 + t] + in[k * 64 + t + 500];  // runs 6
    sum *= scale;
  }
  for (int k = 0; k < 8; ++k)
    for (int i = 0; i < 4; ++i)
      tile[i] += row[k + i] * sum;  // runs 32
  for (int i = 0; i < 4; ++i) out[i * 32 + t] = tile[i];  // runs 4
  for (int gap = 16; gap > 0; gap /= 2)
    sum += __shfl_xor_sync(~0u, sum, gap);  // runs 5
  for (int k = 0; k < 5; ++k) sum = twice(sum, in);
  for (int k = 0; k < 3; ++k) copies[(k + 1) * 32 + t] = points[k * 32 + t];  // runs 3
  for (int k = 0; k < 7; ++k) sum += expf(row[k * 3 + t]);  // runs 7
  for (int k = 0; k < 4; ++k) sum += AT(k + t) * AT(k * 7 + n * t);  // runs 4
  int count = 0;
  for (int k = 0; k < 9; ++k)
    count ^= whole[k * 32 + t + 32];  // runs 9
  for (int k = 0; k < 3; ++k) {
    atomicAdd(&whole[k], count);  // runs 3
    __syncthreads();  // runs 3
  }
  out[128 + t] = sum;  // runs 1
}

int main() {
  void* all[5];
  for (void*& buffer : all) {
    cudaMalloc(&buffer, 8192);
    cudaMemset(buffer, 0, 8192);
  }
  loops<<<1, 32>>>((float*)all[0], (float*)all[1], (Point*)all[2], (Point*)all[3], (int*)all[4], 11);
}
