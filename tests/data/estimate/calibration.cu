// Microbenchmarks. Each leans on one part of the GPU, and gives one of the estimate's rates.
#include <cuda_fp16.h>
#include "timing.cuh"

__global__ void empty() {}

template <class T> __global__ void copy(const T* in, T* out) { out[THREAD] = in[THREAD]; }

__global__ void read_wide(const float4* in, float* out, int n) {
    float sum = 0;
    for (int i = THREAD; i < n; i += gridDim.x * blockDim.x) { float4 v = in[i]; sum += v.x + v.y + v.z + v.w; }
    if (sum == -1) *out = sum;
}

__global__ void write_wide(float4* out, int n) {
    for (int i = THREAD; i < n; i += gridDim.x * blockDim.x) out[i] = make_float4(i, 1, 2, 3);
}

// Past the end it starts again, one sector further on.
__device__ unsigned strided(unsigned i, unsigned stride, unsigned bits) {
    unsigned long long far = (unsigned long long)i * stride;
    return (far + (far >> bits) * 8) & ((1u << bits) - 1);
}

__global__ void read_strided(const float* in, float* out, unsigned stride, unsigned bits) {
    float v = in[strided(THREAD, stride, bits)];
    if (v == -1) *out = v;
}

__global__ void write_strided(float* out, unsigned stride, unsigned bits) { out[strided(THREAD, stride, bits)] = 1; }

__device__ unsigned mix(unsigned x) { x *= 0x9E3779B1u; x ^= x >> 15; x *= 0x85EBCA77u; return x ^ x >> 13; }

__global__ void read_random(const float* in, float* out, unsigned mask) {
    float v = in[mix(THREAD) & mask];
    if (v == -1) *out = v;
}

__global__ void write_random(float* out, unsigned mask) { out[mix(THREAD) & mask] = 1; }

__global__ void write_again(float* out, int stride, int step) {
    for (int k = 0; k < 32; k++) out[THREAD * stride + k * step] = k;
}

template <class T> __global__ void read_l1(const T* in, float* out, int stride, int turns) {
    float sum = 0;
    const T* own = in + threadIdx.x % 32 * stride;
#pragma unroll 8
    for (int k = 0; k < turns; k++) { T v = own[k % 8 * 32]; for (int j = 0; j < sizeof(T) / 4; j++) sum += ((float*)&v)[j]; own += sum == -1; }
    if (sum == -1) *out = sum;
}

__global__ void read_shared(float* out, int stride, int turns) {
    __shared__ float words[2048];
    for (int i = threadIdx.x; i < 2048; i += blockDim.x) words[i] = i;
    __syncthreads();
    volatile float* own = words + threadIdx.x % 32 * stride;
    float sum = 0;
#pragma unroll 8
    for (int k = 0; k < turns; k++) sum += own[k % 8];
    if (sum == -1) *out = sum;
}

__constant__ float table[256];
__global__ void read_constant(float* out, int mask, int turns) {
    float sum = 0;
    for (int k = 0; k < turns; k++) sum += table[(k + (threadIdx.x & mask)) & 255];
    if (sum == -1) *out = sum;
}

__global__ void use_local(float* out, int mask, int turns) {
    float own[32];
    for (int k = 0; k < 32; k++) own[k] = k;
    for (int k = 0; k < turns; k++) own[(k * 5 + (threadIdx.x & mask)) & 31] += k;
    if (own[turns & 31] == -1) *out = 1;
}

__global__ void chase(const int* next, int* out, int turns) {
    int at = 0;
    for (int k = 0; k < turns; k++) at = next[at];
    *out = at;
}

__global__ void chase_shared(int* out, int turns) {
    __shared__ int next[32];
    next[threadIdx.x] = (threadIdx.x + 1) % 32;
    __syncthreads();
    int at = 0;
    for (int k = 0; k < turns; k++) at = next[at];
    *out = at;
}

__global__ void barriers(int turns) { for (int k = 0; k < turns; k++) __syncthreads(); }

__global__ void loop(float* out, int turns) {
    float x = threadIdx.x;
#pragma unroll 1
    for (int k = 0; k < turns; k++) x += 1;
    if (x == -1) *out = x;
}

#define OPERATION(name, T, step)                                        \
    __global__ void name(T* out, T y, int turns) {                      \
        T x = (T)(threadIdx.x + 1.f);                                   \
        _Pragma("unroll 16") for (int k = 0; k < turns; k++) x = step;  \
        if (x == (T)(-7.f)) *out = x;                                   \
    }
OPERATION(fma32, float, x * y + y)
OPERATION(fma64, double, x * y + y)
OPERATION(fma16, __half, __hfma(x, y, y))
OPERATION(mad32, int, x * x + y)
OPERATION(mad64, long long, x * x + y)
OPERATION(logic, int, (x >> 3) ^ (x + y))
OPERATION(divide_int, int, 1000000007 / (x | 1) + y)
OPERATION(remainder_int, int, (x + 1000003) % y)
OPERATION(divide_long, long long, 1000000000000000007 / (x | 1) + y)
OPERATION(divide32, float, y / x + y)
OPERATION(divide64, double, y / x + y)
OPERATION(root32, float, sqrtf(x) + y)
OPERATION(root64, double, sqrt(x) + y)
OPERATION(fast_sine, float, __sinf(x))
OPERATION(sine32, float, sinf(x) + y)
OPERATION(sine64, double, sin(x) + y)
OPERATION(exp32, float, expf(-x))
OPERATION(power32, float, powf(x, y) + y)
OPERATION(widen, float, float(x * 0.999))
OPERATION(to_int, float, float(int(x)) * y + 3)
OPERATION(count_bits, int, __popc(x) + y)
OPERATION(shuffle, float, __shfl_xor_sync(~0u, x, 1) + y)

template <class T> __global__ void add_global(T* bins, unsigned mask, int stride, bool is_random) {
    atomicAdd(&bins[((is_random ? mix(THREAD) : THREAD) & mask) * stride], T(1));
}

template <class T> __global__ void add_to_one(T* sum) { atomicAdd(sum, T(threadIdx.x)); }
__global__ void max_of_one(int* most) { atomicMax(most, THREAD); }
template <class T> __global__ void add_by_warp(T* sum) { if (threadIdx.x % 32 == 0) atomicAdd(sum, T(1)); }
__global__ void take_ticket(int* next, int* out) { out[THREAD] = atomicAdd(next, 1); }

template <class T, bool is_one> __global__ void add_shared(T* out, unsigned mask, bool is_random, int turns) {
    __shared__ T bins[1024];
    for (int i = threadIdx.x; i < 1024; i += blockDim.x) bins[i] = 0;
    __syncthreads();
    for (int k = 0; k < turns; k++)
        atomicAdd(&bins[(is_random ? mix(THREAD + k * 77777) : threadIdx.x + k) & mask], is_one ? T(1) : T(k));
    __syncthreads();
    if (bins[threadIdx.x] == T(-1)) *out = 1;
}

template <class T> void operation(const char* name, void (*kernel)(T*, T, int), T y, int turns, void* out) {
    CASE("rate", name, kernel<<<1056, 256>>>((T*)out, y, turns));
    CASE("latency", name, kernel<<<1, 32>>>((T*)out, y, 2048));
}

int main(int argc, char** argv) {
    wanted.assign(argv + 1, argv + argc);
    const int M = 1 << 20;
    float *a = zeros<float>(32 * M), *b = zeros<float>(32 * M);
    for (int blocks : {1, 1024, 16384, 131072})
        for (int threads : {32, 256, 1024})
            CASE(named("empty", threads), named("blocks", blocks), empty<<<blocks, threads>>>());
    for (int mb : {1, 4, 8, 16, 24, 32, 48, 64, 128}) {
        int n = mb * M / 16;
        CASE("stream read", named("MB", mb), read_wide<<<1056, 256>>>((float4*)a, b, n));
        CASE("stream write", named("MB", mb), write_wide<<<1056, 256>>>((float4*)b, n));
        CASE("stream copy16", named("MB", mb), copy<<<n / 256, 256>>>((float4*)a, (float4*)b));
        if (mb <= 64) CASE("stream copy4", named("MB", mb), copy<<<n / 64, 256>>>(a, b));
    }
    CASE("stream copy1", "MB 4", copy<<<4 * M / 256, 256>>>((char*)a, (char*)b));
    for (int blocks : {1, 16, 132}) {
        CASE("few read", named("blocks", blocks), read_wide<<<blocks, 1024>>>((float4*)a, b, M / 2));
        CASE("few write", named("blocks", blocks), write_wide<<<blocks, 1024>>>((float4*)b, M / 2));
    }
    for (int bits : {22, 25}) {
        for (int stride : {2, 8, 16, 32, 33, 1024}) {
            CASE(named("strided read", bits), named("stride", stride), read_strided<<<8192, 256>>>(a, b, stride, bits));
            CASE(named("strided write", bits), named("stride", stride), write_strided<<<8192, 256>>>(b, stride, bits));
        }
    }
    for (int bits : {10, 14, 18, 22, 25}) {
        CASE("random read", named("bits", bits), read_random<<<8192, 256>>>(a, b, (1 << bits) - 1));
        CASE("random write", named("bits", bits), write_random<<<8192, 256>>>(b, (1 << bits) - 1));
    }
    CASE("rewrite", "rows", write_again<<<512, 256>>>(b, 32, 1));
    CASE("rewrite", "columns", write_again<<<512, 256>>>(b, 1, 512 * 256));
    CASE("rewrite", "one", write_again<<<512, 256>>>(b, 0, 1));
    CASE("rewrite", "same", write_again<<<512, 256>>>(b, 1, 0));
    for (int stride : {0, 1, 2, 8, 9, 32, 33, 1024, 1025})
        CASE("l1", named("stride", stride), read_l1<<<1056, 256>>>(a, b, stride, 128));
    for (int stride : {0, 1}) CASE("l1 wide", named("stride", stride), read_l1<<<1056, 256>>>((float4*)a, b, stride, 64));
    for (int stride : {0, 1, 2, 8, 32}) CASE("shared", named("stride", stride), read_shared<<<1056, 256>>>(b, stride, 128));
    for (int mask : {0, 3, 31}) {
        CASE("constant", named("mask", mask), read_constant<<<1056, 256>>>(b, mask, 64));
        CASE("local", named("mask", mask), use_local<<<1056, 256>>>(b, mask, 64));
    }
    for (int lines : {64, 8192}) {
        int* next = filled<int>(lines * 32, [&](size_t i) { return int(i + 32) % (lines * 32); });
        CASE("latency", named("lines", lines), chase<<<1, 1>>>(next, (int*)b, 8192));
    }
    int* far = filled<int>(32 * M, [&](size_t i) { return int(i + 32) % (32 * M); });
    CASE("latency", "memory", chase<<<1, 1>>>(far, (int*)b, M / 2));
    CASE("latency", "shared", chase_shared<<<1, 32>>>((int*)b, 8192));
    CASE("latency", "loop", loop<<<1, 32>>>(b, 8192));
    CASE("rate", "loop", loop<<<1056, 256>>>(b, 256));
    for (int threads : {32, 256, 1024}) {
        CASE("latency", named("barrier", threads), barriers<<<1, threads>>>(4096));
        CASE("rate", named("barrier", threads), barriers<<<264 * 1024 / threads, threads>>>(256));
    }
    operation("fma32", fma32, .5f, 1024, b);
    operation("fma64", fma64, .5, 512, b);
    operation("fma16", fma16, __half(.5f), 128, b);
    operation("mad32", mad32, 3, 512, b);
    operation("mad64", mad64, 3ll, 128, b);
    operation("logic", logic, 3, 256, b);
    operation("divide_int", divide_int, 3, 64, b);
    operation("remainder_int", remainder_int, 977, 64, b);
    operation("divide_long", divide_long, 3ll, 32, b);
    operation("divide32", divide32, .5f, 64, b);
    operation("divide64", divide64, .5, 64, b);
    operation("root32", root32, .5f, 64, b);
    operation("root64", root64, .5, 64, b);
    operation("fast_sine", fast_sine, .5f, 64, b);
    operation("sine32", sine32, .5f, 32, b);
    operation("sine64", sine64, .5, 32, b);
    operation("exp32", exp32, .5f, 64, b);
    operation("power32", power32, .5f, 16, b);
    operation("widen", widen, .5f, 64, b);
    operation("to_int", to_int, .5f, 64, b);
    operation("count_bits", count_bits, 3, 128, b);
    operation("shuffle", shuffle, .5f, 128, b);
    for (int bins : {1, 8, 32, 256, 4096, M}) {
        for (bool is_random : {false, true}) {
            std::string variant = named(is_random ? "random" : "ordered", bins);
            CASE("atomic int", variant, add_global<<<4096, 256>>>((int*)b, bins - 1, 1, is_random));
            CASE("atomic float", variant, add_global<<<4096, 256>>>(a, bins - 1, 1, is_random));
            if (bins <= 256 && is_random) {
                CASE("atomic by sector", variant, add_global<<<4096, 256>>>((int*)b, bins - 1, 8, true));
                CASE("atomic by line", variant, add_global<<<4096, 256>>>((int*)b, bins - 1, 32, true));
                CASE("atomic double", variant, add_global<<<4096, 256>>>((double*)a, bins - 1, 1, true));
            }
            if (bins > 4096) continue;
            int mask = (bins - 1) & 1023;
            CASE("atomic shared one", variant, add_shared<int, true><<<1056, 256>>>((int*)b, mask, is_random, 32));
            CASE("atomic shared int", variant, add_shared<int, false><<<1056, 256>>>((int*)b, mask, is_random, 32));
            CASE("atomic shared float", variant, add_shared<float, true><<<1056, 256>>>(a, mask, is_random, 8));
        }
    }
    CASE("atomic uniform", "int", add_to_one<<<4096, 256>>>((int*)b));
    CASE("atomic uniform", "long", add_to_one<<<4096, 256>>>((unsigned long long*)b));
    CASE("atomic uniform", "float", add_to_one<<<4096, 256>>>(a));
    CASE("atomic uniform", "max", max_of_one<<<4096, 256>>>((int*)b));
    CASE("atomic uniform", "int by warp", add_by_warp<<<4096, 256>>>((int*)b));
    CASE("atomic uniform", "float by warp", add_by_warp<<<4096, 256>>>(a));
    CASE("atomic uniform", "ticket", take_ticket<<<4096, 256>>>((int*)b, (int*)a));
}
