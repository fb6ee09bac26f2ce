// Kernels that had no part in the model. Their times were first looked at once it was fixed.
#include "timing.cuh"

#define INDEX int(blockIdx.x * blockDim.x + threadIdx.x)
#define ROW int(blockIdx.y * blockDim.y + threadIdx.y)

template <class T> __global__ void turn(const T* in, T* out, int n, int each) {
    for (int j = 0, y = ROW * each; j < each; j++, y++) out[INDEX * n + y] = in[y * n + INDEX];
}

template <class T, int pad> __global__ void turn_diagonal(const T* in, T* out, int n) {
    __shared__ T tile[32][32 + pad];
    int by = blockIdx.x, bx = (blockIdx.x + blockIdx.y) % gridDim.x, x = threadIdx.x;
    for (int y = threadIdx.y; y < 32; y += 16) tile[y][x] = in[(by * 32 + y) * n + bx * 32 + x];
    __syncthreads();
    for (int y = threadIdx.y; y < 32; y += 16) out[(bx * 32 + y) * n + by * 32 + x] = tile[x][y];
}

template <class T> __global__ void turn_in_place(T* data, int n) {
    if (INDEX <= ROW) return;
    T kept = data[ROW * n + INDEX];
    data[ROW * n + INDEX] = data[INDEX * n + ROW];
    data[INDEX * n + ROW] = kept;
}

__global__ void max_atomic(const int* in, int* out, int n) { if (INDEX < n) atomicMax(out, in[INDEX]); }

__global__ void max_interleaved(int* data, int* out) {
    int* own = data + blockIdx.x * blockDim.x * 2;
    for (int s = 1; s <= blockDim.x; s *= 2) {
        if (threadIdx.x % s == 0) own[2 * threadIdx.x] = max(own[2 * threadIdx.x], own[2 * threadIdx.x + s]);
        __syncthreads();
    }
    if (threadIdx.x == 0) out[blockIdx.x] = own[0];
}

template <int each> __global__ void max_coarse(const int* in, int* out) {
    __shared__ int part[128];
    int most = 0;
    for (int j = 0; j < each; j++) most = max(most, in[(blockIdx.x * each + j) * 128 + threadIdx.x]);
    part[threadIdx.x] = most;
    for (int s = 64; s > 0; s >>= 1) {
        __syncthreads();
        if (threadIdx.x < s) part[threadIdx.x] = max(part[threadIdx.x], part[threadIdx.x + s]);
    }
    if (threadIdx.x == 0) atomicMax(out, part[0]);
}

__global__ void max_ranges(const int* in, int* out, int each) {
    int most = 0;
    for (int i = INDEX * each; i < (INDEX + 1) * each; i++) most = max(most, in[i]);
    atomicMax(out, most);
}

__global__ void row_sums(const float* in, float* out, int rows, int columns, bool by_column) {
    float sum = 0;
    if (by_column) for (int k = 0; k < rows; k++) sum += in[k * columns + INDEX];
    else for (int k = 0; k < columns; k++) sum += in[INDEX * columns + k];
    out[INDEX] = sum;
}

__global__ void row_sums_block(const float* in, float* out, int columns) {
    float sum = 0;
    for (int k = threadIdx.x; k < columns; k += blockDim.x) sum += in[blockIdx.x * columns + k];
    for (int s = 16; s > 0; s /= 2) sum += __shfl_down_sync(~0u, sum, s);
    if (threadIdx.x % 32 == 0) atomicAdd(&out[blockIdx.x], sum);
}

__global__ void row_sums_atomic(const float* in, float* out, int columns) { atomicAdd(&out[INDEX / columns], in[INDEX]); }

__global__ void bins_global(const float* in, int* bins, int count, int spread) { atomicAdd(&bins[int(in[INDEX] * count) * spread], 1); }

__global__ void bins_by_warp(const float* in, int* bins, int count, int n) {
    __shared__ int own[8][64];
    for (int i = threadIdx.x; i < 512; i += 256) own[i / 64][i % 64] = 0;
    __syncthreads();
    for (int i = INDEX; i < n; i += gridDim.x * 256) atomicAdd(&own[threadIdx.x / 32][int(in[i] * count)], 1);
    __syncthreads();
    int sum = 0;
    for (int w = 0; w < 8 && threadIdx.x < count; w++) sum += own[w][threadIdx.x];
    if (sum) atomicAdd(&bins[threadIdx.x], sum);
}

__global__ void bins_local(const float* in, int* bins, int count, int n) {
    int own[64] = {};
    for (int i = INDEX; i < n; i += gridDim.x * blockDim.x) own[int(in[i] * count)]++;
    for (int b = 0; b < count; b++) atomicAdd(&bins[b], own[b]);
}

__global__ void bins_gather(const float* in, int* bins, int count, int each) {
    int found = 0;
    for (int i = 0; i < each; i++) found += int(in[blockIdx.x * each + i] * count) == threadIdx.x;
    atomicAdd(&bins[threadIdx.x], found);
}

__global__ void multiply(const float* __restrict__ a, const float* __restrict__ b, float* c, int n, bool down) {
    int row = down ? INDEX : ROW, column = down ? ROW : INDEX;
    float sum = 0;
    for (int k = 0; k < n; k++) sum += a[row * n + k] * b[k * n + column];
    c[row * n + column] = sum;
}

__global__ void multiply_atomic(const float* a, const float* b, float* c, int n) {
    atomicAdd(&c[blockIdx.y * n + INDEX], a[blockIdx.y * n + blockIdx.z] * b[blockIdx.z * n + INDEX]);
}

template <int each> __global__ void multiply_coarse(const float* a, const float* b, float* c, int n) {
    __shared__ float as[16][16], bs[16][16];
    int x = threadIdx.x, y = threadIdx.y, left = blockIdx.x * 16 * each + x;
    float sum[each] = {};
    for (int k0 = 0; k0 < n; k0 += 16) {
        as[y][x] = a[ROW * n + k0 + x];
        for (int j = 0; j < each; j++) {
            bs[y][x] = b[(k0 + y) * n + left + 16 * j];
            __syncthreads();
            for (int k = 0; k < 16; k++) sum[j] += as[y][k] * bs[k][x];
            __syncthreads();
        }
    }
    for (int j = 0; j < each; j++) c[ROW * n + left + 16 * j] = sum[j];
}

template <class T, int form> __global__ void iterate(const float* in, float* out, int turns) {
    T x = in[INDEX] + 1, y = x, sum = 0;
    for (int k = 0; k < turns; k++) {
        if (form == 0) y = (y + x / y) / 2;
        if (form == 1) y = y * (T(1.5) - T(0.5) * x * y * y);
        if (form == 2) sum += 4 / (1 + (x + k) * (x + k));
        if (form == 3) sum += exp(-x * k) * cos(x + k);
        if (form == 4) sum += log(x + k);
    }
    out[INDEX] = y + sum;
}

template <class T> __global__ void collatz(int* out) {
    int steps = 0;
    for (T v = INDEX % 50000 + 1; v != 1; steps++) v = v % 2 ? 3 * v + 1 : v / 2;
    out[INDEX] = steps;
}

struct Particle { float x, y, z, vx, vy, vz, mass, charge; };
__global__ void move_structures(Particle* all) { all[INDEX].x += all[INDEX].vx * 0.01f; }
__global__ void move_arrays(float* x, const float* vx) { x[INDEX] += vx[INDEX] * 0.01f; }
__global__ void move_shuffled(float* x, const float* vx, const int* order) { x[order[INDEX]] += vx[order[INDEX]] * 0.01f; }

__constant__ float weights[33];
template <int form> __global__ void convolve(const float* in, const float* mask, float* out) {
    __shared__ float tile[288];
    if (form == 2) {
        for (int i = threadIdx.x; i < 288; i += 256) tile[i] = in[blockIdx.x * 256 + i];
        __syncthreads();
    }
    float sum = 0;
    for (int k = 0; k < 33; k++) sum += (form == 2 ? tile[threadIdx.x + k] : in[INDEX + k]) * (form ? weights[k] : mask[k]);
    out[INDEX] = sum;
}

template <class T> void turns(const char* name, T* in, T* out, int n) {
    auto family = named(name, n);
    CASE(family, "32x8", turn<<<dim3(n / 32, n / 8), dim3(32, 8)>>>(in, out, n, 1));
    CASE(family, "32x8 by 4", turn<<<dim3(n / 32, n / 32), dim3(32, 8)>>>(in, out, n, 4));
    CASE(family, "8x32", turn<<<dim3(n / 8, n / 32), dim3(8, 32)>>>(in, out, n, 1));
    CASE(family, "1x64", turn<<<dim3(n, n / 64), dim3(1, 64)>>>(in, out, n, 1));
    CASE(family, "diagonal", turn_diagonal<T, 0><<<dim3(n / 32, n / 32), dim3(32, 16)>>>(in, out, n));
    CASE(family, "diagonal padded", turn_diagonal<T, 1><<<dim3(n / 32, n / 32), dim3(32, 16)>>>(in, out, n));
    CASE(family, "in place", turn_in_place<<<dim3(n / 16, n / 16), dim3(16, 16)>>>(out, n));
}

int main(int argc, char** argv) {
    wanted.assign(argv + 1, argv + argc);
    const int M = 1 << 20;
    float *a = random_floats(8 * M), *c = zeros<float>(16 * M);
    int* whole = filled<int>(8 * M, [](size_t) { return next_random() % (2 * M); });
    int* counts = zeros<int>(M);
    turns("transpose float", a, c, 1024);
    turns("transpose float", a, c, 2560);
    turns("transpose byte", (char*)a, (char*)c, 2048);
    for (int n : {M / 8, 8 * M}) {
        auto family = named("maximum", n);
        CASE(family, "atomic", max_atomic<<<n / 256, 256>>>(whole, counts, n));
        CASE(family, "interleaved", max_interleaved<<<n / 512, 256>>>((int*)c, counts));
        CASE(family, "tree", max_coarse<1><<<n / 128, 128>>>(whole, counts));
        CASE(family, "tree by 16", max_coarse<16><<<n / 2048, 128>>>(whole, counts));
        CASE(family, "ranges of 64", max_ranges<<<n / 64 / 128, 128>>>(whole, counts, 64));
        CASE(family, "one block", max_ranges<<<1, 256>>>(whole, counts, n / 256));
    }
    CASE("row sums", "rows", row_sums<<<2048 / 128, 128>>>(a, c, 2048, 2048, false));
    CASE("row sums", "columns", row_sums<<<2048 / 128, 128>>>(a, c, 2048, 2048, true));
    CASE("row sums", "blocks", row_sums_block<<<2048, 128>>>(a, c, 2048));
    CASE("row sums", "atomic", row_sums_atomic<<<4 * M / 256, 256>>>(a, c, 2048));
    for (int n : {M / 16, 2 * M}) {
        for (int count : {10, 64}) {
            auto family = named(named("histogram", n).c_str(), count);
            CASE(family, "global", bins_global<<<n / 256, 256>>>(a, counts, count, 1));
            CASE(family, "spread", bins_global<<<n / 256, 256>>>(a, counts, count, 64));
            CASE(family, "by warp", bins_by_warp<<<128, 256>>>(a, counts, count, n));
            CASE(family, "local", bins_local<<<64, 128>>>(a, counts, count, n));
            CASE(family, "gather", bins_gather<<<n / 1024, count>>>(a, counts, count, 1024));
        }
    }
    for (int n : {256, 640}) {
        auto family = named("product", n);
        float* b = a + M;
        CASE(family, "32x8", multiply<<<dim3(n / 32, n / 8), dim3(32, 8)>>>(a, b, c, n, false));
        CASE(family, "16x16 down", multiply<<<dim3(n / 16, n / 16), dim3(16, 16)>>>(a, b, c, n, true));
        CASE(family, "4x4", multiply<<<dim3(n / 4, n / 4), dim3(4, 4)>>>(a, b, c, n, false));
        CASE(family, "tiled", multiply_coarse<1><<<dim3(n / 16, n / 16), dim3(16, 16)>>>(a, b, c, n));
        CASE(family, "coarse", multiply_coarse<4><<<dim3(n / 64, n / 16), dim3(16, 16)>>>(a, b, c, n));
        if (n == 256) CASE(family, "atomic", multiply_atomic<<<dim3(1, n, n), 256>>>(a, b, c, n));
    }
    for (int blocks : {16, 2048}) {
        auto family = named("arithmetic", blocks);
        int turns = blocks == 16 ? 200 : 40;
        CASE(family, "heron", iterate<float, 0><<<blocks, 128>>>(a, c, turns));
        CASE(family, "heron double", iterate<double, 0><<<blocks, 128>>>(a, c, turns));
        CASE(family, "newton", iterate<float, 1><<<blocks, 128>>>(a, c, turns));
        CASE(family, "pi", iterate<float, 2><<<blocks, 128>>>(a, c, turns));
        CASE(family, "pi double", iterate<double, 2><<<blocks, 128>>>(a, c, turns));
        CASE(family, "damped", iterate<float, 3><<<blocks, 128>>>(a, c, turns));
        CASE(family, "logarithm", iterate<float, 4><<<blocks, 128>>>(a, c, turns));
        CASE(family, "logarithm double", iterate<double, 4><<<blocks, 128>>>(a, c, turns));
        CASE(family, "collatz", collatz<unsigned><<<blocks, 128>>>((int*)c));
        CASE(family, "collatz long", collatz<long long><<<blocks, 128>>>((int*)c));
    }
    CASE("particles", "structures", move_structures<<<2 * M / 256, 256>>>((Particle*)c));
    CASE("particles", "arrays", move_arrays<<<2 * M / 256, 256>>>(c, a));
    CASE("particles", "shuffled", move_shuffled<<<2 * M / 256, 256>>>(c, a, whole));
    CASE("convolution", "global", convolve<0><<<2 * M / 256, 256>>>(a, a + 4 * M, c));
    CASE("convolution", "constant", convolve<1><<<2 * M / 256, 256>>>(a, a + 4 * M, c));
    CASE("convolution", "shared", convolve<2><<<2 * M / 256, 256>>>(a, a + 4 * M, c));
}
