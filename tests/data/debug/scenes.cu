// Small programs for the debugger's tests, chosen by the first argument. A comment "@name" names its line.
#include <cooperative_groups.h>
#include <cstdio>
#include <cstring>
#include <cuda_fp16.h>

#define WIDTH 8
#define TWICE(x) (2 * (x))
constexpr int LIMIT = WIDTH * 2;
enum class Mode { Off, On = 4 };

__device__ int square(int x) {
    int result = x * x;  // @square
    return result;       // @return
}

__device__ int factorial(int n) {
    if (n < 2)
        return 1;                       // @base
    int product = n * factorial(n - 1);  // @recurse
    return product;                     // @unwind
}

template <typename T, int SCALE>
__global__ void steps(T *out, int n) {
    __shared__ T seen[WIDTH];
    int i = blockIdx.x * blockDim.x + threadIdx.x;  // @index
    T sum = 0;                                      // @zero

    for (int k = 0; k < threadIdx.x; k++) {  // @for
        sum += square(k);                    // @body
    }
    for (int k = 0; k < 3; k++) sum += SCALE;  // @one-line
    seen[threadIdx.x] = sum;                   // @share
    __syncthreads();                           // @barrier
    Mode mode = i % 2 ? Mode::On : Mode::Off;
    if (i < n && mode == Mode::On) {
        out[i] = seen[WIDTH - 1 - threadIdx.x];  // @odd
    }
    if (i == 1)
        out[0] = factorial(3);  // @call
    if (n < 0)
        out[0] = 0;  // @never
}  // @end

__global__ void fill(float *data, float step) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    data[i] = i * step;  // @fill
}

__global__ void bump(float *data, int only) {
    float old = data[threadIdx.x];  // @old
    if (threadIdx.x == only)
        data[only] = old + 1;  // @bump
}

__global__ void exponentials(const float *in, float *out) {
    float e = expf(in[threadIdx.x]);  // @exp
    float sum = e;
    for (int offset = 4; offset > 0; offset /= 2)
        sum += __shfl_xor_sync(0xff, sum, offset);
    out[threadIdx.x] = e / sum;  // @divide
}

__global__ void total(const float *in, float *sum) {
    float best = -INFINITY;                        // @lowest
    float own = fmaxf(best, in[blockIdx.x]) * 0.5f;
    float gap = best - best;                       // @gap
    __half narrow = __float2half(own * 1e9f);      // @narrow
    atomicAdd(sum, own + in[blockIdx.x]);          // @add
}

__global__ void overrun(const int *in, int *out) {
    int i = threadIdx.x;
    printf("first %d\n", i);
    for (int k = 0; k < 2; k++)
        printf("again %d\n", k);  // @print
    int value = in[i];            // @read
    out[0] = value;               // @after
}

__global__ void tickets(int *next) {
    int ticket = atomicAdd(next, 1);
    next[1 + blockIdx.x] = ticket;  // @ticket
}

__global__ void neighbours(int *data) {
    data[blockIdx.x] = 10 + blockIdx.x;
    cooperative_groups::this_grid().sync();
    int later = data[(blockIdx.x + 1) % gridDim.x];
    data[8 + blockIdx.x] = later;  // @later
}

__global__ void endless(int *data) {
    int count = 0;
    while (data[0] == 0)
        count += threadIdx.x;  // @spin
    data[1] = count;
}

__global__ void lengthy(float *data) {
    float sum = 0;
    for (int k = 0; k < 1500; k++)
        sum += k * threadIdx.x % 7;  // @long
    data[threadIdx.x] = sum;
}

struct Shape {
    int sides;
    __device__ virtual int corners() const { return 0; }
};

struct Square : Shape {
    __device__ int corners() const override {
        return sides + 1;  // @method
    }
};

template <int COUNT>
struct Tally {
    template <typename T, bool EXTRA>
    __device__ T unused(T) {}

    __device__ int of(const Shape &given) {
        auto times = [&] {
            return given.corners() * COUNT;  // @lambda
        };
        return times();
    }
};

static __device__ Shape *shape;

namespace {
__global__ void make() {
    shape = new Square;
    shape->sides = 3;
}

__global__ void use(int *out) { out[0] = Tally<7>().of(*shape); }
}  // namespace

#include <mma.h>

// Rows 2 and 5 of the left matrix each get an infinity, and a column of the right one is zero.
__global__ void tensor_cores(float *out, float large) {
    using namespace nvcuda::wmma;
    __shared__ __align__(32) half a[256], b[256];
    for (int i = threadIdx.x; i < 256; i += 32) a[i] = 1, b[i] = i % 16 != 3;
    __syncwarp();
    if (threadIdx.x == 9) a[2 * 16 + 7] = large;  // @row2
    if (threadIdx.x == 4) a[5 * 16] = large;      // @row5
    __syncwarp();
    fragment<matrix_a, 16, 16, 16, half, row_major> left;
    fragment<matrix_b, 16, 16, 16, half, row_major> right;
    fragment<accumulator, 16, 16, 16, float> sum;
    fill_fragment(sum, 0);
    load_matrix_sync(left, a, 16);
    load_matrix_sync(right, b, 16);
    mma_sync(sum, left, right, sum);  // @product
    store_matrix_sync(out, sum, 16, mem_row_major);
}

int main(int, char **arguments) {
    auto is = [&](const char *name) { return strcmp(arguments[1], name) == 0; };
    int *whole;
    float *real, *other;
    cudaMalloc(&whole, 32 * sizeof(int));
    cudaMemset(whole, 0, 32 * sizeof(int));
    cudaMalloc(&real, 256 * sizeof(float));
    cudaMalloc(&other, 256 * sizeof(float));
    if (is("steps")) {
        fill<<<1, 8>>>(real, 1);
        steps<int, 5><<<4, WIDTH>>>(whole, 30);
        steps<int, 5><<<4, WIDTH>>>(whole, 20);
    } else if (is("history")) {
        const float given = 77;
        fill<<<2, 8>>>(real, 2);
        cudaMemcpy(real + 6, &given, sizeof given, cudaMemcpyHostToDevice);
        for (int round = 0; round < 12; round++)
            bump<<<1, 8>>>(real, round == 7 ? 3 : 0);
    } else if (is("softmax")) {
        fill<<<1, 8>>>(real, 14);
        exponentials<<<1, 8>>>(real, other);
        cudaMemset(real, 0, sizeof(float));
        total<<<8, 1>>>(other, real);
    } else if (is("tensor_cores")) {
        tensor_cores<<<1, 32>>>(real, 1e6f);
    } else if (is("overrun")) {
        overrun<<<1, 40>>>(whole, whole);
    } else if (is("company")) {
        tickets<<<6, 1>>>(whole);
        void *parameters[] = {&whole};
        cudaLaunchCooperativeKernel((void *)neighbours, 4, 2, parameters);
    } else if (is("endless")) {
        endless<<<1, 4>>>(whole);
    } else if (is("lengthy")) {
        lengthy<<<1, 256>>>(real);
    } else if (is("classes")) {
        make<<<1, 1>>>();
        use<<<1, 2>>>(whole);
    }
    cudaDeviceSynchronize();
}
