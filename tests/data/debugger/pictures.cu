// An image, its grey twin with a column missed, and a signal. The argument is the signal's length.
#include <cstdlib>

__global__ void paint(uchar3 *rgb, int width, int height) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    bool in_disc = (x - 48) * (x - 48) + (y - 32) * (y - 32) < 500;
    rgb[y * width + x] = make_uchar3(in_disc ? 250 : x, in_disc ? 200 : 2 * y, in_disc ? 20 : 160);
}

__global__ void grey(const uchar3 *rgb, unsigned char *out, int width, int height) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    uchar3 pixel = rgb[y * width + x];
    if (x < width - 1) out[y * width + x] = (pixel.x + pixel.y + pixel.z) / 3;
}

__global__ void wave(float *signal, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    signal[i] = i == n / 3 ? sqrtf(-i) : __sinf(20.0f * i / n) * i / n;
}

int main(int count, char **arguments) {
    const int width = 96, height = 64, n = count > 1 ? atoi(arguments[1]) : 4096;
    uchar3 *rgb;
    unsigned char *out;
    float *signal;
    cudaMalloc(&rgb, width * height * sizeof(uchar3));
    cudaMalloc(&out, width * height);
    cudaMalloc(&signal, n * sizeof(float));
    paint<<<dim3(6, 4), dim3(16, 16)>>>(rgb, width, height);
    grey<<<dim3(6, 4), dim3(16, 16)>>>(rgb, out, width, height);
    wave<<<n / 256, 256>>>(signal, n);
    cudaDeviceSynchronize();
}
