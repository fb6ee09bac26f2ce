// Launches for the trace's tests. The argument picks them.
#include <cstdio>
#include <cstdlib>
#include <random>
#include <string>

constexpr int kRows = 4;
struct Particle { float x, y, z; };
__constant__ float gain[2];

template <class T, int WIDTH> __global__ void mirror(const T* __restrict__ in, T* out, int n, float bias) {
  __shared__ T tile[kRows][kRows * 2 + 1], square[WIDTH][WIDTH];
  int t = threadIdx.y * blockDim.x + threadIdx.x, i = blockIdx.x * 32 + t;
  square[t / WIDTH % WIDTH][t % WIDTH] = 0;
  tile[threadIdx.y][threadIdx.x] = in[i];  // load
  __syncthreads();
  if (i < n) out[i] = tile[threadIdx.y][7 - threadIdx.x] * gain[1] + bias + square[0][t % WIDTH];  // store
}

__global__ void tally(const Particle* particles, int* bins) {
  atomicAdd(&bins[threadIdx.x % 2], particles[threadIdx.x].y == 0);  // atomic
}

__global__ void overrun(float* out) { out[threadIdx.x] = 1; }

__global__ void doubles(unsigned* data) { data[blockIdx.x * blockDim.x + threadIdx.x] *= 2; }

__global__ void tickets(unsigned* counter, unsigned* out) {
  if (threadIdx.x == 0) out[blockIdx.x] = atomicAdd(counter, 1);
}

__global__ void endless(volatile unsigned* data) {
  for (unsigned i = 0;; ++i) *data = i;
}

int main(int, char** argv) {
  std::string scene = argv[1];
  constexpr int kCount = 1 << 15;
  static unsigned host[kCount];
  unsigned *data, *counter;
  cudaMalloc(&data, sizeof host);
  cudaMalloc(&counter, 2 * sizeof(unsigned));
  cudaMemset(counter, 0, 2 * sizeof(unsigned));
  if (scene == "small") {
    float ramp[64], gains[] = {0, 2}, *in, *out;
    for (int i = 0; i < 64; ++i) ramp[i] = i;
    cudaMalloc(&in, sizeof ramp);
    cudaMalloc(&out, sizeof ramp);
    cudaMemcpy(in, ramp, sizeof ramp, cudaMemcpyHostToDevice);
    cudaMemcpyToSymbol(gain, gains, sizeof gains);
    mirror<float, 8><<<2, dim3(8, kRows)>>>(in, out, 40, 0.5f);  // launch
    tally<<<1, 8>>>((Particle*)data, (int*)counter);
    overrun<<<1, 64>>>(out + 2);
  } else if (scene == "random") {
    std::random_device entropy;
    unsigned seed = entropy() % 1000000 + 1;
    for (int i = 0; i < kCount; ++i) host[i] = seed + i;
    cudaMemcpy(data, host, sizeof host, cudaMemcpyHostToDevice);
    printf("%u\n", seed);
    for (int round = 0; round < 8; ++round) doubles<<<kCount / 256, 256>>>(data);
    tickets<<<2000, 32>>>(counter, data);
  } else if (scene == "many") {
    for (int round = 0; round < 50; ++round) doubles<<<1, 32>>>(data);
    tickets<<<1, 32>>>(counter, data);
  } else {
    doubles<<<1, 32>>>(data);
    endless<<<1, 1>>>(data);
  }
  cudaDeviceSynchronize();
}
