// Tensor cores. The families "rate" give the estimate's rates, and the products are to hold it to.
#include <cuda_bf16.h>
#include <mma.h>
#include "timing.cuh"
using namespace nvcuda::wmma;

// CHAINS sums that do not wait for each other.
template <int CHAINS, int M, int K, class In, class Sum> __global__ void repeat(Sum* out, int turns) {
    fragment<matrix_a, M, M, K, In, row_major> a;
    fragment<matrix_b, M, M, K, In, col_major> b;
    fragment<accumulator, M, M, K, Sum> sums[CHAINS];
    fill_fragment(a, 1.f), fill_fragment(b, 1.f);
    for (int i = 0; i < CHAINS; i++) fill_fragment(sums[i], i);
    for (int k = 0; k < turns; k++)
        for (auto& sum : sums) mma_sync(sum, a, b, sum);
    for (auto& sum : sums)
        for (int i = 0; i < sum.num_elements; i++)
            if (sum.x[i] == -1) *out = 1;
}

__global__ void plain(const half* a, const half* b, float* c, int n) {
    int row = blockIdx.y * 16 + threadIdx.y, col = blockIdx.x * 16 + threadIdx.x;
    float sum = 0;
    for (int k = 0; k < n; k++) sum += float(a[row * n + k]) * float(b[k * n + col]);
    c[row * n + col] = sum;
}

// A warp makes TILES × TILES tiles, straight from global memory.
template <int TILES> __global__ void by_warps(const half* a, const half* b, float* c, int n) {
    int row = (blockIdx.y * blockDim.y + threadIdx.y) * 16 * TILES, col = blockIdx.x * 16 * TILES;
    fragment<matrix_a, 16, 16, 16, half, row_major> left[TILES];
    fragment<matrix_b, 16, 16, 16, half, col_major> right[TILES];
    fragment<accumulator, 16, 16, 16, float> sums[TILES * TILES];
    for (auto& sum : sums) fill_fragment(sum, 0);
    for (int k = 0; k < n; k += 16) {
        for (int i = 0; i < TILES; i++) {
            load_matrix_sync(left[i], a + (row + 16 * i) * n + k, n);
            load_matrix_sync(right[i], b + (col + 16 * i) * n + k, n);
        }
        for (int i = 0; i < TILES * TILES; i++) mma_sync(sums[i], left[i / TILES], right[i % TILES], sums[i]);
    }
    for (int i = 0; i < TILES * TILES; i++)
        store_matrix_sync(c + (row + i / TILES * 16) * n + col + i % TILES * 16, sums[i], n, mem_row_major);
}

// Four warps share 64 × 64 tiles, whose rows have PAD spare halves.
template <int PAD> __global__ void staged(const half* a, const half* b, float* c, int n) {
    __shared__ __align__(32) half lefts[64][64 + PAD], rights[64][64 + PAD];
    int row = blockIdx.y * 64, col = blockIdx.x * 64, warp = threadIdx.x / 32;
    fragment<matrix_a, 16, 16, 16, half, row_major> left;
    fragment<matrix_b, 16, 16, 16, half, col_major> right;
    fragment<accumulator, 16, 16, 16, float> sums[4];
    for (auto& sum : sums) fill_fragment(sum, 0);
    for (int k = 0; k < n; k += 64) {
        for (int i = threadIdx.x; i < 512; i += 128) {
            *(int4*)&lefts[i / 8][i % 8 * 8] = *(const int4*)&a[(row + i / 8) * n + k + i % 8 * 8];
            *(int4*)&rights[i / 8][i % 8 * 8] = *(const int4*)&b[(col + i / 8) * n + k + i % 8 * 8];
        }
        __syncthreads();
        for (int step = 0; step < 64; step += 16) {
            load_matrix_sync(left, &lefts[16 * warp][step], 64 + PAD);
            for (int i = 0; i < 4; i++) {
                load_matrix_sync(right, &rights[16 * i][step], 64 + PAD);
                mma_sync(sums[i], left, right, sums[i]);
            }
        }
        __syncthreads();
    }
    for (int i = 0; i < 4; i++) store_matrix_sync(c + (row + 16 * warp) * n + col + 16 * i, sums[i], n, mem_row_major);
}

template <int M, int K, class In, class Sum> void rate(const std::string& type, void* out) {
    CASE("rate " + type, "all", repeat<4, M, K, In><<<264, 256>>>((Sum*)out, 32));
    CASE("rate " + type, "one", repeat<1, M, K, In><<<1, 32>>>((Sum*)out, 1024));
}

int main(int argc, char** argv) {
    wanted.assign(argv + 1, argv + argc);
    auto small = [](size_t i) { return half(float(i % 7)); };
    half *a = filled<half>(1 << 20, small), *b = filled<half>(1 << 20, small);
    float* c = zeros<float>(1 << 20);
    rate<16, 16, half, float>("half", c);
    rate<16, 16, __nv_bfloat16, float>("bfloat16", c);
    rate<16, 8, precision::tf32, float>("tf32", c);
    rate<16, 16, signed char, int>("int8", c);
    rate<8, 4, double, double>("double", c);
    for (int n : {256, 512, 1024}) {
        std::string family = named("product", n);
        CASE(family, "plain", plain<<<dim3(n / 16, n / 16), dim3(16, 16)>>>(a, b, c, n));
        CASE(family, "a tile a warp", by_warps<1><<<dim3(n / 16, n / 64), dim3(32, 4)>>>(a, b, c, n));
        CASE(family, "four tiles a warp", by_warps<2><<<dim3(n / 32, n / 128), dim3(32, 4)>>>(a, b, c, n));
        CASE(family, "staged", staged<0><<<dim3(n / 64, n / 64), 128>>>(a, b, c, n));
        CASE(family, "staged and padded", staged<8><<<dim3(n / 64, n / 64), 128>>>(a, b, c, n));
    }
    for (void* buffer : {(void*)a, (void*)b, (void*)c}) cudaFree(buffer);
}
