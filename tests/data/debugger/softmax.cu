// A softmax of each row, in two kernels. One row comes out wrong.
#include <cstdio>

__device__ float weight(float score) {
    return expf(score);
}

__global__ void weigh(const float *scores, float *weights, int cols) {
    int i = blockIdx.x * cols + threadIdx.x;
    weights[i] = weight(scores[i]);
}

__global__ void normalise(const float *weights, float *out, int cols) {
    int row = blockIdx.x, i = row * cols + threadIdx.x;
    float sum = 0;
    for (int col = 0; col < cols; col++)
        sum += weights[row * cols + col];
    out[i] = weights[i] / sum;
    if (threadIdx.x == 0) printf("row %d sums to %g\n", row, sum);
}

int main() {
    const int rows = 4, cols = 32;
    float host[rows * cols], *scores, *weights, *out;
    for (int i = 0; i < rows * cols; i++) host[i] = i % 7 - 3;
    host[2 * cols + 5] = 100;
    for (float **buffer : {&scores, &weights, &out}) cudaMalloc(buffer, sizeof host);
    cudaMemcpy(scores, host, sizeof host, cudaMemcpyHostToDevice);
    weigh<<<rows, cols>>>(scores, weights, cols);
    normalise<<<rows, cols>>>(weights, out, cols);
    cudaMemcpy(host, out, sizeof host, cudaMemcpyDeviceToHost);
    printf("%g\n", host[2 * cols + 5]);
}
