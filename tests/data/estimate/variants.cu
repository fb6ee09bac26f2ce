// Other kernels of the same families, with other sizes and types.
#include "timing.cuh"

template <class T> __global__ void flip_flat(const T* in, T* out, int rows, int columns) {
    int i = THREAD;
    if (i < rows * columns) out[i % columns * rows + i / columns] = in[i];
}

template <class T> __global__ void flip_columns(const T* in, T* out, int rows, int columns) {
    if (THREAD < columns) for (int r = 0; r < rows; r++) out[THREAD * rows + r] = in[r * columns + THREAD];
}

template <class T> __global__ void flip_plain(const T* in, T* out, int rows, int columns) {
    int c = THREAD, r = blockIdx.y * blockDim.y + threadIdx.y;
    if (r < rows && c < columns) out[c * rows + r] = in[r * columns + c];
}

template <class T, int side, bool swizzles> __global__ void flip_tile(const T* in, T* out, int rows, int columns) {
    __shared__ T tile[side][side];
    int x = threadIdx.x, left = blockIdx.x * side, top = blockIdx.y * side;
    for (int y = threadIdx.y; y < side; y += blockDim.y)
        if (top + y < rows && left + x < columns) tile[y][swizzles ? x ^ y : x] = in[(top + y) * columns + left + x];
    __syncthreads();
    for (int y = threadIdx.y; y < side; y += blockDim.y)
        if (left + y < columns && top + x < rows) out[(left + y) * rows + top + x] = tile[x][swizzles ? x ^ y : y];
}

template <class T> __global__ void dot_atomic(const T* a, const T* b, T* out, int n) {
    if (THREAD < n) atomicAdd(out, a[THREAD] * b[THREAD]);
}

template <class T> __global__ void dot_shared_atomic(const T* a, const T* b, T* out, int n) {
    __shared__ T sum;
    if (threadIdx.x == 0) sum = 0;
    __syncthreads();
    if (THREAD < n) atomicAdd(&sum, a[THREAD] * b[THREAD]);
    __syncthreads();
    if (threadIdx.x == 0) atomicAdd(out, sum);
}

template <class T> __global__ void dot_first_thread(const T* a, const T* b, T* out, int n) {
    __shared__ T part[512];
    part[threadIdx.x] = THREAD < n ? a[THREAD] * b[THREAD] : 0;
    __syncthreads();
    if (threadIdx.x > 0) return;
    T sum = 0;
    for (int i = 0; i < blockDim.x; i++) sum += part[i];
    atomicAdd(out, sum);
}

template <class T> __global__ void dot_tree(const T* a, const T* b, T* out, int n) {
    __shared__ T part[512];
    T sum = 0;
    for (int i = THREAD; i < n; i += gridDim.x * blockDim.x) sum += a[i] * b[i];
    part[threadIdx.x] = sum;
    for (int s = blockDim.x / 2; s >= 32; s /= 2) {
        __syncthreads();
        if (threadIdx.x < s) part[threadIdx.x] += part[threadIdx.x + s];
    }
    if (threadIdx.x >= 32) return;
    sum = part[threadIdx.x];
    for (int s = 16; s > 0; s /= 2) sum += __shfl_xor_sync(~0u, sum, s);
    if (threadIdx.x == 0) atomicAdd(out, sum);
}

template <class T> __global__ void count_global(const int* in, T* bins, int n, int kinds) {
    for (int i = THREAD; i < n; i += gridDim.x * blockDim.x) atomicAdd(&bins[in[i] % kinds], T(1));
}

template <class T> __global__ void count_shared(const int* in, T* bins, int n, int kinds) {
    __shared__ T own[2048];
    for (int i = threadIdx.x; i < kinds; i += blockDim.x) own[i] = 0;
    __syncthreads();
    for (int i = THREAD; i < n; i += gridDim.x * blockDim.x) atomicAdd(&own[in[i] % kinds], T(1));
    __syncthreads();
    for (int i = threadIdx.x; i < kinds; i += blockDim.x) atomicAdd(&bins[i], own[i]);
}

__global__ void count_runs(const int* in, int* bins, int each, int kinds) {
    int last = in[THREAD * each] % kinds, run = 0;
    for (int i = 0; i < each; i++) {
        int bin = in[THREAD * each + i] % kinds;
        if (bin != last) atomicAdd(&bins[last], run), last = bin, run = 0;
        run++;
    }
    atomicAdd(&bins[last], run);
}

template <class T, bool is_flipped> __global__ void gemm_flat(const T* a, const T* b, T* c, int m, int n, int depth) {
    int row = THREAD / n, column = THREAD % n;
    if (row >= m) return;
    T sum = 0;
    for (int k = 0; k < depth; k++) sum += a[row * depth + k] * b[is_flipped ? column * depth + k : k * n + column];
    c[row * n + column] = sum;
}

template <class T> __global__ void gemm_row(const T* a, const T* b, T* c, int m, int n, int depth) {
    for (int column = blockIdx.y * 16; column < blockIdx.y * 16 + 16; column++) {
        T sum = 0;
        for (int k = 0; k < depth; k++) sum += a[THREAD * depth + k] * b[k * n + column];
        c[THREAD * n + column] = sum;
    }
}

template <class T, int each, bool conflicts> __global__ void gemm_tile(const T* a, const T* b, T* c, int m, int n, int depth) {
    __shared__ T as[32][32], bs[32][32];
    int x = threadIdx.x, top = blockIdx.y * 32, column = blockIdx.x * 32 + x;
    T sum[each] = {};
    for (int k0 = 0; k0 < depth; k0 += 32) {
        for (int i = 0, y = threadIdx.y * each; i < each; i++, y++) {
            as[y][x] = a[(top + y) * depth + k0 + x];
            (conflicts ? bs[x][y] : bs[y][x]) = b[(k0 + y) * n + column];
        }
        __syncthreads();
        for (int k = 0; k < 32; k++)
            for (int i = 0; i < each; i++) sum[i] += as[threadIdx.y * each + i][k] * (conflicts ? bs[x][k] : bs[k][x]);
        __syncthreads();
    }
    for (int i = 0; i < each; i++) c[(top + threadIdx.y * each + i) * n + column] = sum[i];
}

template <class T> __global__ void mandelbrot(int* out, int side) {
    int x = THREAD, y = blockIdx.y * blockDim.y + threadIdx.y, k = 0;
    T cr = T(3) * x / side - 2, ci = T(3) * y / side - T(1.5), r = 0, i = 0;
    for (; k < 200 && r * r + i * i < 4; k++) { T next = r * r - i * i + cr; i = 2 * r * i + ci; r = next; }
    out[y * side + x] = k;
}

template <int form> __global__ void gravity(const float4* bodies, float* out, int n) {
    float4 own = bodies[THREAD];
    float pull = 0;
    for (int j = 0; j < n; j++) {
        float4 other = bodies[j];
        float x = other.x - own.x, y = other.y - own.y, z = other.z - own.z, d = x * x + y * y + z * z + 0.01f;
        if (form == 0) pull += x * other.w * rsqrtf(d * d * d);
        if (form == 1) pull += x * other.w / sqrtf(d * d * d);
        if (form == 2) pull += x * other.w / powf(d, 1.5f);
        if (form == 3) pull += x * other.w / sqrt(double(d) * d * d);
    }
    out[THREAD] = pull;
}

template <int form> __global__ void activate(const float* in, float* out, unsigned modulus) {
    float x = in[THREAD];
    unsigned h = THREAD;
    for (int k = 0; k < 24; k++) {
        if (form == 0) x = fmaxf(x * 0.9f - 0.1f, -x);
        if (form == 1) x = 1 / (1 + expf(-x));
        if (form == 2) x = __fdividef(1, 1 + __expf(-x));
        if (form == 3) x = tanhf(x + 0.5f);
        if (form == 4) x = log(1 + exp(double(-x)));
        if (form == 5) h = (h * h + k) % modulus;
        if (form == 6) h = (1ull * h * h * 977 + k) % modulus;
    }
    out[THREAD] = x + h;
}

template <class T> void flips(const char* name, T* in, T* out, int rows, int columns) {
    auto family = named(name, rows);
    auto tiles = [&](int x, int y) { return dim3((columns + x - 1) / x, (rows + y - 1) / y); };
    CASE(family, "flat", flip_flat<<<(rows * columns + 511) / 512, 512>>>(in, out, rows, columns));
    CASE(family, "columns", flip_columns<<<(columns + 63) / 64, 64>>>(in, out, rows, columns));
    CASE(family, "plain 8x8", flip_plain<<<tiles(8, 8), dim3(8, 8)>>>(in, out, rows, columns));
    CASE(family, "plain 64x4", flip_plain<<<tiles(64, 4), dim3(64, 4)>>>(in, out, rows, columns));
    CASE(family, "plain 4x64", flip_plain<<<tiles(4, 64), dim3(4, 64)>>>(in, out, rows, columns));
    CASE(family, "tile 16", flip_tile<T, 16, false><<<tiles(16, 16), dim3(16, 16)>>>(in, out, rows, columns));
    CASE(family, "tile 64", flip_tile<T, 64, false><<<tiles(64, 64), dim3(64, 4)>>>(in, out, rows, columns));
    CASE(family, "swizzled", flip_tile<T, 32, true><<<tiles(32, 32), dim3(32, 4)>>>(in, out, rows, columns));
}

template <class T> void dots(const char* name, T* a, T* out, int n) {
    auto family = named(name, n);
    int blocks = (n + 511) / 512;
    CASE(family, "atomic", dot_atomic<<<blocks, 512>>>(a, a + n, out, n));
    CASE(family, "shared atomic", dot_shared_atomic<<<blocks, 512>>>(a, a + n, out, n));
    CASE(family, "first thread", dot_first_thread<<<blocks, 512>>>(a, a + n, out, n));
    CASE(family, "tree each", dot_tree<<<blocks, 512>>>(a, a + n, out, n));
    CASE(family, "tree 264 blocks", dot_tree<<<264, 512>>>(a, a + n, out, n));
    CASE(family, "tree 8 blocks", dot_tree<<<8, 128>>>(a, a + n, out, n));
}

template <class T> void products(const char* name, T* a, T* c, int m, int n, int depth) {
    auto family = named(name, m);
    T* b = a + m * depth;
    dim3 tiles(n / 32, m / 32);
    CASE(family, "flat", gemm_flat<T, false><<<m * n / 128, 128>>>(a, b, c, m, n, depth));
    CASE(family, "flipped", gemm_flat<T, true><<<m * n / 128, 128>>>(a, b, c, m, n, depth));
    CASE(family, "row", gemm_row<<<dim3(m / 64, n / 16), 64>>>(a, b, c, m, n, depth));
    CASE(family, "tile", gemm_tile<T, 1, false><<<tiles, dim3(32, 32)>>>(a, b, c, m, n, depth));
    CASE(family, "conflicts", gemm_tile<T, 1, true><<<tiles, dim3(32, 32)>>>(a, b, c, m, n, depth));
    CASE(family, "tile by 8", gemm_tile<T, 8, false><<<tiles, dim3(32, 4)>>>(a, b, c, m, n, depth));
}

int main(int argc, char** argv) {
    wanted.assign(argv + 1, argv + argc);
    const int M = 1 << 20;
    float *a = random_floats(12 * M), *c = zeros<float>(12 * M);
    double* wide = filled<double>(4 * M, [](size_t i) { return i % 7 * 0.25; });
    int* whole = filled<int>(4 * M, [](size_t) { return next_random() >> 20; });
    int* skewed = filled<int>(2 * M, [](size_t) { return next_random() % 10 ? 5 : next_random() >> 20; });
    flips("transpose float", a, c, 1000, 1500);
    flips("transpose float", a, c, 3072, 4096);
    flips("transpose double", wide, (double*)c, 1024, 2048);
    dots("dot float", a, c, 3000000);
    dots("dot int", whole, (int*)c, 2000000);
    dots("dot double", wide, (double*)c, 500000);
    for (int* in : {whole, skewed}) {
        for (int kinds : {26, 2048}) {
            auto family = named(in == whole ? "histogram even" : "histogram skewed", kinds);
            CASE(family, "global", count_global<<<1024, 128>>>(in, (int*)c, 2 * M, kinds));
            CASE(family, "global float", count_global<<<1024, 128>>>(in, c + M, 2 * M, kinds));
            CASE(family, "shared", count_shared<<<264, 512>>>(in, (int*)c, 2 * M, kinds));
            CASE(family, "shared float", count_shared<<<264, 512>>>(in, c + M, 2 * M, kinds));
            CASE(family, "shared 4096 blocks", count_shared<<<4096, 128>>>(in, (int*)c, 2 * M, kinds));
            CASE(family, "runs", count_runs<<<256, 256>>>(in, (int*)c, 32, kinds));
        }
    }
    products("product float", a, c, 768, 640, 384);
    products("product double", wide, (double*)c, 320, 256, 256);
    CASE("mandelbrot", "float", mandelbrot<float><<<dim3(64, 64), dim3(16, 16)>>>((int*)c, 1024));
    CASE("mandelbrot", "double", mandelbrot<double><<<dim3(64, 64), dim3(16, 16)>>>((int*)c, 1024));
    CASE("mandelbrot", "small blocks", mandelbrot<float><<<dim3(256, 512), dim3(4, 2)>>>((int*)c, 1024));
    CASE("gravity", "rsqrtf", gravity<0><<<32, 128>>>((float4*)a, c, 2048));
    CASE("gravity", "sqrtf", gravity<1><<<32, 128>>>((float4*)a, c, 2048));
    CASE("gravity", "powf", gravity<2><<<32, 128>>>((float4*)a, c, 2048));
    CASE("gravity", "double", gravity<3><<<32, 128>>>((float4*)a, c, 2048));
    CASE("activate", "max", activate<0><<<4096, 256>>>(a, c, 0));
    CASE("activate", "sigmoid", activate<1><<<4096, 256>>>(a, c, 0));
    CASE("activate", "fast sigmoid", activate<2><<<4096, 256>>>(a, c, 0));
    CASE("activate", "tanh", activate<3><<<4096, 256>>>(a, c, 0));
    CASE("activate", "softplus double", activate<4><<<4096, 256>>>(a, c, 0));
    CASE("activate", "modulo", activate<5><<<4096, 256>>>(a, c, 1000003));
    CASE("activate", "long modulo", activate<6><<<4096, 256>>>(a, c, 1000003));
}
