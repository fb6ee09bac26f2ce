// Kernels of the textbook families, naive and tuned. The model's form was settled with these in view.
#include "timing.cuh"

__global__ void transpose_naive(const float* in, float* out, int n) {
    int x = THREAD, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x < n && y < n) out[x * n + y] = in[y * n + x];
}

__global__ void transpose_gather(const float* in, float* out, int n) {
    int x = THREAD, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x < n && y < n) out[y * n + x] = in[x * n + y];
}

__global__ void transpose_rows(const float* in, float* out, int n) {
    for (int x = 0, y = THREAD; x < n; x++) out[x * n + y] = in[y * n + x];
}

template <int pad, int rows> __global__ void transpose_tiled(const float* in, float* out, int n) {
    __shared__ float tile[32][32 + pad];
    int x = threadIdx.x, y = threadIdx.y, left = blockIdx.x * 32, top = blockIdx.y * 32;
    for (int j = 0; j < 32; j += rows) tile[y + j][x] = in[(top + y + j) * n + left + x];
    __syncthreads();
    for (int j = 0; j < 32; j += rows) out[(left + y + j) * n + top + x] = tile[x][y + j];
}

__global__ void sum_atomic(const float* in, float* out, int n) { if (THREAD < n) atomicAdd(out, in[THREAD]); }

template <int step> __global__ void sum_tree(const float* in, float* out, int n) {
    extern __shared__ float part[];
    unsigned t = threadIdx.x;
    part[t] = THREAD < n ? in[THREAD] : 0;
    __syncthreads();
    if (step < 3) {
        for (unsigned s = 1; s < blockDim.x; s *= 2) {
            if (step == 1 && t % (2 * s) == 0) part[t] += part[t + s];
            if (step == 2 && 2 * s * t < blockDim.x) part[2 * s * t] += part[2 * s * t + s];
            __syncthreads();
        }
    } else {
        for (unsigned s = blockDim.x / 2; s > 0; s /= 2) {
            if (t < s) part[t] += part[t + s];
            __syncthreads();
        }
    }
    if (t == 0) out[blockIdx.x] = part[0];
}

__global__ void sum_in_place(float* data, float* out) {
    float* own = data + blockIdx.x * blockDim.x;
    for (int s = blockDim.x / 2; s > 0; s /= 2) {
        if (threadIdx.x < s) own[threadIdx.x] += own[threadIdx.x + s];
        __syncthreads();
    }
    if (threadIdx.x == 0) out[blockIdx.x] = own[0];
}

__global__ void sum_shuffle(const float* in, float* out, int n) {
    float sum = 0;
    for (int i = THREAD; i < n; i += gridDim.x * blockDim.x) sum += in[i];
    for (int s = 16; s > 0; s /= 2) sum += __shfl_down_sync(~0u, sum, s);
    if (threadIdx.x % 32 == 0) atomicAdd(out, sum);
}

__global__ void sum_chunks(const float* in, float* out, int each) {
    float sum = 0;
    for (int i = 0; i < each; i++) sum += in[THREAD * each + i];
    out[THREAD] = sum;
}

__global__ void histogram_global(const unsigned char* in, unsigned* bins, int n) {
    if (THREAD < n) atomicAdd(&bins[in[THREAD]], 1);
}

__global__ void histogram_copies(const unsigned char* in, unsigned* bins, int n) {
    if (THREAD < n) atomicAdd(&bins[blockIdx.x % 64 * 256 + in[THREAD]], 1);
}

template <bool is_chunked> __global__ void histogram_shared(const unsigned char* in, unsigned* bins, int n) {
    __shared__ unsigned own[256];
    own[threadIdx.x] = 0;
    __syncthreads();
    int threads = gridDim.x * blockDim.x, each = n / threads;
    if (is_chunked) for (int i = 0; i < each; i++) atomicAdd(&own[in[THREAD * each + i]], 1);
    else for (int i = THREAD; i < n; i += threads) atomicAdd(&own[in[i]], 1);
    __syncthreads();
    if (own[threadIdx.x]) atomicAdd(&bins[threadIdx.x], own[threadIdx.x]);
}

template <bool is_swapped> __global__ void product_naive(const float* a, const float* b, float* c, int n) {
    int x = THREAD, y = blockIdx.y * blockDim.y + threadIdx.y, row = is_swapped ? x : y, column = is_swapped ? y : x;
    float sum = 0;
    for (int k = 0; k < n; k++) sum += a[row * n + k] * b[k * n + column];
    c[row * n + column] = sum;
}

__global__ void product_in_memory(const float* a, const float* b, float* c, int n) {
    int column = THREAD, row = blockIdx.y * blockDim.y + threadIdx.y;
    for (int k = 0; k < n; k++) c[row * n + column] += a[row * n + k] * b[k * n + column];
}

template <int T> __global__ void product_tiled(const float* a, const float* b, float* c, int n) {
    __shared__ float as[T][T], bs[T][T];
    int x = threadIdx.x, y = threadIdx.y, row = blockIdx.y * T + y, column = blockIdx.x * T + x;
    float sum = 0;
    for (int k0 = 0; k0 < n; k0 += T) {
        as[y][x] = a[row * n + k0 + x];
        bs[y][x] = b[(k0 + y) * n + column];
        __syncthreads();
        for (int k = 0; k < T; k++) sum += as[y][k] * bs[k][x];
        __syncthreads();
    }
    c[row * n + column] = sum;
}

__global__ void product_registers(const float* a, const float* b, float* c, int n) {
    __shared__ float as[64][16], bs[16][64];
    int x = threadIdx.x, y = threadIdx.y, top = blockIdx.y * 64, left = blockIdx.x * 64;
    float sum[4][4] = {};
    for (int k0 = 0; k0 < n; k0 += 16) {
        for (int i = 0; i < 4; i++) {
            as[y + 16 * i][x] = a[(top + y + 16 * i) * n + k0 + x];
            bs[y][x + 16 * i] = b[(k0 + y) * n + left + x + 16 * i];
        }
        __syncthreads();
        for (int k = 0; k < 16; k++)
            for (int i = 0; i < 4; i++)
                for (int j = 0; j < 4; j++) sum[i][j] += as[y * 4 + i][k] * bs[k][x * 4 + j];
        __syncthreads();
    }
    for (int i = 0; i < 4; i++)
        for (int j = 0; j < 4; j++) c[(top + y * 4 + i) * n + left + x * 4 + j] = sum[i][j];
}

template <bool by_column> __global__ void matvec_thread(const float* a, const float* x, float* y, int n) {
    float sum = 0;
    for (int k = 0; k < n; k++) sum += a[by_column ? k * n + THREAD : THREAD * n + k] * x[k];
    y[THREAD] = sum;
}

__global__ void matvec_warp(const float* a, const float* x, float* y, int n) {
    int row = THREAD / 32;
    float sum = 0;
    for (int k = threadIdx.x % 32; k < n; k += 32) sum += a[row * n + k] * x[k];
    for (int s = 16; s > 0; s /= 2) sum += __shfl_down_sync(~0u, sum, s);
    if (threadIdx.x % 32 == 0) y[row] = sum;
}

template <class T, int form> __global__ void series(const float* in, float* out, int terms) {
    T x = in[THREAD], sum = 0;
    for (int k = 1; k <= terms; k++) {
        if (form == 0) sum = sum * x + T(0.25);
        if (form == 1) sum += x / (k + sum);
        if (form == 2) sum += sin(x * k);
        if (form == 3) sum += __sinf(x * k);
        if (form == 4) sum += pow(x, T(k));
        if (form == 5) sum += sqrt(x + k);
        if (form == 6) sum = sum * 0.5 + x;
    }
    out[THREAD] = sum;
}

__global__ void branches(const float* in, float* out, int shift, int turns) {
    float x = in[THREAD];
    switch (threadIdx.x >> shift & 3) {
        case 0: for (int k = 0; k < turns; k++) x = x * x + 0.1f; break;
        case 1: for (int k = 0; k < turns; k++) x = x * 0.9f + 0.2f; break;
        case 2: for (int k = 0; k < turns; k++) x = 0.3f - x * x; break;
        default: for (int k = 0; k < turns; k++) x = 0.7f - x * 0.4f;
    }
    out[THREAD] = x;
}

__global__ void saxpy(const float* x, float* y, int n) {
    for (int i = THREAD; i < n; i += gridDim.x * blockDim.x) y[i] = 0.5f * x[i] + y[i];
}

__global__ void blur(const float* in, float* out, int n, int radius) {
    int x = THREAD, y = blockIdx.y * blockDim.y + threadIdx.y;
    float sum = 0;
    for (int j = y - radius; j <= y + radius; j++)
        for (int i = x - radius; i <= x + radius; i++)
            if (i >= 0 && i < n && j >= 0 && j < n) sum += in[j * n + i];
    out[y * n + x] = sum;
}

int main(int argc, char** argv) {
    wanted.assign(argv + 1, argv + argc);
    const int M = 1 << 20;
    float *a = random_floats(16 * M), *b = random_floats(M), *c = zeros<float>(16 * M);
    for (int n : {512, 2048, 4096}) {
        auto family = named("transpose", n);
        dim3 tiles(n / 32, n / 32);
        CASE(family, "naive 32x32", transpose_naive<<<tiles, dim3(32, 32)>>>(a, c, n));
        CASE(family, "naive 16x16", transpose_naive<<<dim3(n / 16, n / 16), dim3(16, 16)>>>(a, c, n));
        CASE(family, "naive 256x1", transpose_naive<<<dim3(n / 256, n), 256>>>(a, c, n));
        CASE(family, "gather 32x8", transpose_gather<<<dim3(n / 32, n / 8), dim3(32, 8)>>>(a, c, n));
        CASE(family, "gather 256x1", transpose_gather<<<dim3(n / 256, n), 256>>>(a, c, n));
        CASE(family, "rows", transpose_rows<<<n / 128, 128>>>(a, c, n));
        CASE(family, "tiled", transpose_tiled<0, 32><<<tiles, dim3(32, 32)>>>(a, c, n));
        CASE(family, "padded", transpose_tiled<1, 32><<<tiles, dim3(32, 32)>>>(a, c, n));
        CASE(family, "tiled by 4", transpose_tiled<0, 8><<<tiles, dim3(32, 8)>>>(a, c, n));
        CASE(family, "padded by 4", transpose_tiled<1, 8><<<tiles, dim3(32, 8)>>>(a, c, n));
    }
    for (int n : {M / 4, 4 * M}) {
        auto family = named("sum", n);
        CASE(family, "atomic", sum_atomic<<<n / 256, 256>>>(a, c, n));
        CASE(family, "modulo", sum_tree<1><<<n / 256, 256, 1024>>>(a, c, n));
        CASE(family, "strided", sum_tree<2><<<n / 256, 256, 1024>>>(a, c, n));
        CASE(family, "sequential", sum_tree<3><<<n / 256, 256, 1024>>>(a, c, n));
        CASE(family, "sequential 1024", sum_tree<3><<<n / 1024, 1024, 4096>>>(a, c, n));
        CASE(family, "in place", sum_in_place<<<n / 256, 256>>>(c + M, c));
        CASE(family, "shuffle each", sum_shuffle<<<n / 256, 256>>>(a, c, n));
        CASE(family, "shuffle 256 blocks", sum_shuffle<<<256, 256>>>(a, c, n));
        CASE(family, "shuffle 1 block", sum_shuffle<<<1, 1024>>>(a, c, n));
        CASE(family, "chunks", sum_chunks<<<n / 256 / 256, 256>>>(a, c, 256));
    }
    CASE(named("sum", M / 4), "serial", sum_chunks<<<1, 1>>>(a, c, M / 4));
    for (int kinds : {256, 8, 1}) {
        int n = 4 * M;
        auto family = named("histogram", kinds);
        auto* in = filled<unsigned char>(n, [&](size_t) { return next_random() % kinds; });
        auto* bins = (unsigned*)c;
        CASE(family, "global", histogram_global<<<n / 256, 256>>>(in, bins, n));
        CASE(family, "copies", histogram_copies<<<n / 256, 256>>>(in, bins, n));
        CASE(family, "shared each", histogram_shared<false><<<n / 256, 256>>>(in, bins, n));
        CASE(family, "shared 512 blocks", histogram_shared<false><<<512, 256>>>(in, bins, n));
        CASE(family, "shared 16 blocks", histogram_shared<false><<<16, 256>>>(in, bins, n));
        CASE(family, "shared chunks", histogram_shared<true><<<128, 256>>>(in, bins, n));
    }
    for (int n : {128, 512}) {
        auto family = named("product", n);
        dim3 by16(n / 16, n / 16), by32(n / 32, n / 32);
        CASE(family, "naive 16", product_naive<false><<<by16, dim3(16, 16)>>>(a, b, c, n));
        CASE(family, "naive 32", product_naive<false><<<by32, dim3(32, 32)>>>(a, b, c, n));
        CASE(family, "swapped", product_naive<true><<<by32, dim3(32, 32)>>>(a, b, c, n));
        CASE(family, "in memory", product_in_memory<<<by16, dim3(16, 16)>>>(a, b, c, n));
        CASE(family, "tiled 8", product_tiled<8><<<dim3(n / 8, n / 8), dim3(8, 8)>>>(a, b, c, n));
        CASE(family, "tiled 16", product_tiled<16><<<by16, dim3(16, 16)>>>(a, b, c, n));
        CASE(family, "tiled 32", product_tiled<32><<<by32, dim3(32, 32)>>>(a, b, c, n));
        CASE(family, "registers", product_registers<<<dim3(n / 64, n / 64), dim3(16, 16)>>>(a, b, c, n));
    }
    for (int n : {1024, 4096}) {
        auto family = named("matvec", n);
        CASE(family, "rows", matvec_thread<false><<<n / 256, 256>>>(a, b, c, n));
        CASE(family, "columns", matvec_thread<true><<<n / 256, 256>>>(a, b, c, n));
        CASE(family, "warps", matvec_warp<<<n / 8, 256>>>(a, b, c, n));
    }
    CASE("series", "horner", series<float, 0><<<2048, 256>>>(a, c, 32));
    CASE("series", "horner double", series<double, 0><<<2048, 256>>>(a, c, 32));
    CASE("series", "divide", series<float, 1><<<2048, 256>>>(a, c, 32));
    CASE("series", "divide double", series<double, 1><<<2048, 256>>>(a, c, 32));
    CASE("series", "sine", series<float, 2><<<2048, 256>>>(a, c, 32));
    CASE("series", "fast sine", series<float, 3><<<2048, 256>>>(a, c, 32));
    CASE("series", "power", series<float, 4><<<2048, 256>>>(a, c, 32));
    CASE("series", "root", series<float, 5><<<2048, 256>>>(a, c, 32));
    CASE("series", "double constant", series<float, 6><<<2048, 256>>>(a, c, 32));
    CASE("branches", "by lane", branches<<<2048, 256>>>(a, c, 0, 256));
    CASE("branches", "by warp", branches<<<2048, 256>>>(a, c, 5, 256));
    for (int blocks : {1, 32, 1024, 16384}) CASE("saxpy", named("blocks", blocks), saxpy<<<blocks, 256>>>(a, c, 4 * M));
    CASE("saxpy", "threads 32", saxpy<<<4 * M / 32, 32>>>(a, c, 4 * M));
    for (int radius : {1, 3}) {
        CASE("blur", named("radius", radius), blur<<<dim3(64, 64), dim3(16, 16)>>>(a, c, 1024, radius));
        CASE("blur", named("columns, radius", radius), blur<<<dim3(1024, 4), dim3(1, 256)>>>(a, c, 1024, radius));
    }
}
