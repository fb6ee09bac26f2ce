// Scenes for what a trace keeps of memory and of printf. The argument picks one.
#include <cstdio>
#include <cstring>
#include <vector>

__global__ void twice(const float *in, float *out, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) out[i] = 2 * in[i];
}

__global__ void talk(int rounds) {
    for (int round = 0; round < rounds; round++)
        if (threadIdx.x % 32 == 1) printf("round %d of thread %d\n", round, threadIdx.x);
    if (threadIdx.x == 0) printf("block %d is done\n", blockIdx.x);
}

__global__ void product(const float *a, const float *b, float *c, int m, int n, int k) {
    int row = blockIdx.y * blockDim.y + threadIdx.y, column = blockIdx.x * blockDim.x + threadIdx.x;
    float sum = 0;
    for (int i = 0; i < k; i++) sum += a[row * k + i] * b[i * n + column];
    c[row * n + column] = sum;
}

__global__ void column_sums(const float *in, float *sums, int n, int m) {
    float sum = 0;
    for (int i = 0; i < m; i++) sum += in[i * n + threadIdx.x];
    sums[threadIdx.x] = sum;
}

__global__ void block_to_a_row(float *rows, int length) {
    for (int i = threadIdx.x; i < length; i += blockDim.x) rows[blockIdx.x * length + i] = i;
}

__global__ void two_rows_each(float *out, int width, int height) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = 2 * (blockIdx.y * blockDim.y + threadIdx.y);
    out[y * width + x] = 1;
    out[(y + 1) * width + x] = 2;
}

__global__ void flat_transpose(const float *in, float *out, int rows, int cols) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    out[i % cols * rows + i / cols] = in[i];
}

__global__ void grey(const unsigned char *rgb, unsigned char *out, int w, int h) {
    int i = (blockIdx.y * blockDim.y + threadIdx.y) * w + blockIdx.x * blockDim.x + threadIdx.x;
    out[i] = (rgb[3 * i] + rgb[3 * i + 1] + rgb[3 * i + 2]) / 3;
}

template <class T> T *device(size_t count) {
    T *pointer;
    cudaMalloc(&pointer, count * sizeof(T));
    return pointer;
}

// Only half of the input is copied, and the last 24 outputs get no thread.
void doubling(int n) {
    std::vector<float> host(n);
    for (int i = 0; i < n; i++) host[i] = i;
    float *in = device<float>(n), *out = device<float>(n);
    cudaMemcpy(in, host.data(), n / 2 * sizeof(float), cudaMemcpyHostToDevice);
    twice<<<n / 128, 128>>>(in, out, n - 24);
    twice<<<1, 4>>>(out, out, 4);
    cudaMemset(out, 0, n * sizeof(float));
    cudaFree(in);
}

int main(int, char **argv) {
    if (!strcmp(argv[1], "small")) doubling(1024);
    if (!strcmp(argv[1], "large")) doubling(1 << 18);
    if (!strcmp(argv[1], "talk")) talk<<<2, 64>>>(2);
    if (!strcmp(argv[1], "chatter")) talk<<<4, 64>>>(2000);
    if (!strcmp(argv[1], "matrices")) {
        auto matrix = [](int rows, int columns) { return device<float>(rows * columns); };
        product<<<dim3(6, 1), dim3(8, 8)>>>(matrix(8, 16), matrix(16, 48), matrix(8, 48), 8, 48, 16);
        column_sums<<<1, 40>>>(matrix(10, 40), matrix(1, 40), 40, 10);
        block_to_a_row<<<6, 32>>>(matrix(6, 100), 100);
        two_rows_each<<<dim3(3, 1), dim3(8, 8)>>>(matrix(16, 24), 24, 16);
        flat_transpose<<<5, 32>>>(matrix(8, 20), matrix(20, 8), 8, 20);
        grey<<<dim3(3, 2), dim3(8, 8)>>>(device<unsigned char>(24 * 16 * 3), device<unsigned char>(24 * 16), 24, 16);
    }
    cudaDeviceSynchronize();
}
