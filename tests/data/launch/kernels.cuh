#pragma once
#include <cuda_bf16.h>
#include <cuda_fp16.h>

#ifndef TILE
#define TILE 16
#endif

template <typename T>
__global__ void scale(const T* __restrict__ in, T* __restrict__ out, T factor, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) out[i] = in[i] * factor;
}

namespace products {
static __global__ void naive(const float* a, const float* b, float* c, int n) {
    int row = blockIdx.y * blockDim.y + threadIdx.y, column = blockIdx.x * blockDim.x + threadIdx.x;
    float sum = 0;
    for (int k = 0; k < n; k++) sum += a[row * n + k] * b[k * n + column];
    c[row * n + column] = sum;
}

namespace {
template <int SIDE = TILE>
__global__ void tiled(const float* a, const float* b, float* c, int n) {
    __shared__ float left[SIDE][SIDE], right[SIDE][SIDE];
    int y = threadIdx.y, x = threadIdx.x, row = blockIdx.y * SIDE + y, column = blockIdx.x * SIDE + x;
    float sum = 0;
    for (int start = 0; start < n; start += SIDE) {
        left[y][x] = a[row * n + start + x];
        right[y][x] = b[(start + y) * n + column];
        __syncthreads();
        for (int k = 0; k < SIDE; k++) sum += left[y][k] * right[k][x];
        __syncthreads();
    }
    c[row * n + column] = sum;
}
}
}

__global__ void fill(int* out, int value) { out[threadIdx.x] = value; }
__global__ void fill(float* out, float start, float step) { out[threadIdx.x] = start + threadIdx.x * step; }
template <class T> __global__ void fill(T* out, const T* from) { out[threadIdx.x] = *from; }

enum class Mode : char { Add, Subtract };
struct Particle { float3 position; short kind; double mass; };
struct Step {
    const float* weights;
    float2 shift;
    int skip[2];
    Mode mode;
    bool is_on;
};
__constant__ float gains[2];
__device__ int moved = 5;

extern "C" __global__ void move(Particle* particles, Step step, float4 push, const float** rows, __half h,
                                __nv_bfloat16* rounded) {
    int i = threadIdx.x;
    if (!step.is_on || i == step.skip[1]) return;
    float by = step.weights[i] * gains[i] + step.shift.y + push.w + rows[i][1] + __half2float(h);
    particles[i].position.y += step.mode == Mode::Subtract ? -by : by;
    particles[i].mass *= particles[i].kind;
    rounded[i] = __float2bfloat16(by);
    atomicAdd(&moved, 1);
}

__global__ void reverse(int* data, int n) {
    extern __shared__ int copy[];
    copy[threadIdx.x] = data[threadIdx.x];
    __syncthreads();
    data[threadIdx.x] = copy[n - 1 - threadIdx.x];
}

__global__ void grey(const uchar3* colour, unsigned char* out, int width, int height) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= width || y >= height) return;
    uchar3 pixel = colour[y * width + x];
    out[y * width + x] = (pixel.x + pixel.y + pixel.z) / 3;
}

#define DOUBLER(type) __global__ void double_##type(type* data) { data[threadIdx.x] *= 2; }
DOUBLER(int)
