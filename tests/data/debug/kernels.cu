// Kernels whose values are compared with what cuda-gdb reads on a GPU.
// A comment "print BLOCK: A; B" names a block, and the expressions to read before that line runs.
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cub/block/block_scan.cuh>
#include <cuda_bf16.h>
#include <cuda_fp16.h>

namespace cg = cooperative_groups;

__global__ void saxpy(const float *x, float *y, float a, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) {
        float product = a * x[i];
        y[i] = product + y[i];  // print 1: i; n; a; product; x[i]; y[i]; x[i + 1] - x[i]
    }
}

__global__ void scan(const int *in, int *out) {
    __shared__ int sums[64];
    unsigned t = threadIdx.x;
    sums[t] = in[t];
    __syncthreads();
    for (unsigned gap = 1; gap < 64; gap *= 2) {
        int left = t >= gap ? sums[t - gap] : 0;
        __syncthreads();
        sums[t] += left;  // print 0: gap; left; sums[t]; t >= gap
        __syncthreads();
    }
    out[t] = sums[t];
}

template <typename T, int TILE>
__global__ void product(const T *a, T *c, int n) {
    __shared__ T tile[TILE][TILE + 1];
    int row = blockIdx.y * TILE + threadIdx.y, column = blockIdx.x * TILE + threadIdx.x;
    T sum = 0;
    for (int start = 0; start < n; start += TILE) {
        tile[threadIdx.y][threadIdx.x] = a[row * n + start + threadIdx.x];
        __syncthreads();
        for (int k = 0; k < TILE; k++) {
            sum += tile[threadIdx.y][k] * a[(start + k) * n + column];  // print 0,1: start; k; sum; row; column; tile[threadIdx.y][k]; tile[2][3]
        }
        __syncthreads();
    }
    c[row * n + column] = sum;
}

struct Body {
    float3 position;
    double mass;
    short tags[3];
    unsigned kind : 3;
    int charge : 5;
};

__global__ void bodies(Body model, Body *all) {
    Body own = model;
    own.position.x += threadIdx.x;
    own.tags[threadIdx.x % 3] = -(short)threadIdx.x;
    own.kind = threadIdx.x;
    own.charge = 3 - (int)threadIdx.x;
    Body *slot = all + threadIdx.x;
    *slot = own;
    slot->mass *= 2;  // print 0: own; model.mass; slot->position.x; (*slot).charge; slot - all
}

__device__ int digits(int number, int base) {
    if (number < base)
        return number;
    int rest = digits(number / base, base);
    return rest + number % base;  // print 0: number; base; rest
}

__global__ void recursion(int *out) { out[threadIdx.x] = digits(threadIdx.x * 5, 3); }

__global__ void halves(const float *in, __half2 *out) {
    __half low = __float2half(in[threadIdx.x] / 3);
    __nv_bfloat16 bfloat = __float2bfloat16(in[threadIdx.x] * 7.1f);
    __half2 pair = __halves2half2(low, __float2half(-2.5f));
    pair = __hmul2(pair, pair);
    out[threadIdx.x] = __hadd2(pair, __float2half2_rn(__bfloat162float(bfloat)));  // print 0: low; bfloat; pair
}

__global__ void shuffles(const float *in, float *out) {
    float value = in[threadIdx.x];
    for (int offset = 16; offset > 0; offset /= 2) {
        float other = __shfl_xor_sync(0xffffffff, value, offset);
        value += other;  // print 0: offset; value; other
    }
    out[threadIdx.x] = value;
}

__constant__ float weights[3];
__device__ long long bias = -5000000000;
enum Side { LEFT = -1, MIDDLE, RIGHT };

__device__ __forceinline__ float weighted(const float *window, Side side, float &total) {
    float term = window[side] * weights[side + 1];
    total += term;
    return term;  // print 0: (int)side; term; total; window[0]
}

__global__ void stencil(const float *in, float *out) {
    extern __shared__ float window[];
    window[threadIdx.x] = in[threadIdx.x];
    __syncthreads();
    bool inside = threadIdx.x > 0 && threadIdx.x < blockDim.x - 1;
    float total = 0, terms[3] = {};
    for (int side = LEFT; inside && side <= RIGHT; side++)
        terms[side + 1] = weighted(window + threadIdx.x, (Side)side, total);
    out[threadIdx.x] = total + terms[0] + bias;  // print 0: total; terms; window[threadIdx.x]; weights; bias
}

__global__ void collatz(int *out) {
    unsigned long long number = threadIdx.x + 1;
    unsigned char steps = 0;
    while (number != 1 && steps < 4) {
        if (number % 2 == 1) {
            number = 3 * number + 1;  // print 0: number; steps
        } else {
            number /= 2;  // print 0: number; steps
        }
        steps++;
    }
    out[threadIdx.x] = steps + number;
}

__global__ void softmax(const float *in, float *out) {
    float4 four = reinterpret_cast<const float4 *>(in)[threadIdx.x];
    float scale = threadIdx.x < 4 ? 0.0f : 1.0f;
    auto divided = [&](float value) {
        float ratio = value / scale;
        return ratio;  // print 0: value; ratio
    };
    float first = divided(four.x - 4), second = divided(-four.y);
    out[threadIdx.x] = first + second;  // print 0: four; first; second; first + second
}

__global__ void libraries(const int *in, int *out) {
    using Scan = cub::BlockScan<int, 64>;
    __shared__ Scan::TempStorage storage;
    int own = in[threadIdx.x], before;
    Scan(storage).ExclusiveSum(own, before);
    cg::thread_block_tile<16> tile = cg::tiled_partition<16>(cg::this_thread_block());
    int most = cg::reduce(tile, before, cg::greater<int>());
    out[threadIdx.x] = most - before + own;  // print 0: own; before; most
}

template <typename T>
T *filled(T step) {
    T values[256], *device;
    for (int i = 0; i < 256; i++)
        values[i] = step * (i * 7 % 23);
    cudaMalloc(&device, sizeof values);
    cudaMemcpy(device, values, sizeof values, cudaMemcpyHostToDevice);
    return device;
}

int main() {
    const float given[3] = {0.25f, 0.5f, -1.5f};
    cudaMemcpyToSymbol(weights, given, sizeof given);
    saxpy<<<2, 48>>>(filled(0.1f), filled(2.0f), 1.5f, 90);
    scan<<<1, 64>>>(filled(1), filled(0));
    product<double, 4><<<dim3(1, 2), dim3(4, 4)>>>(filled(0.25), filled(0.0), 8);
    bodies<<<1, 12>>>(Body{{1, 2, 3}, 0.1, {7, 8, 9}, 0, 0}, (Body *)filled(0.0));
    recursion<<<1, 20>>>(filled(0));
    halves<<<1, 32>>>(filled(0.7f), (__half2 *)filled(0));
    shuffles<<<1, 64>>>(filled(0.5f), filled(0.0f));
    stencil<<<1, 24, 24 * sizeof(float)>>>(filled(1.0f), filled(0.0f));
    collatz<<<1, 24>>>(filled(0));
    softmax<<<1, 16>>>(filled(1.0f), filled(0.0f));
    libraries<<<1, 64>>>(filled(1), filled(0));
    return cudaDeviceSynchronize();
}
