// An inclusive scan of 16 ones. It should give 1, 2, 3 and so on.
#include <cstdio>

__global__ void scan(const int *in, int *out, int n) {
    __shared__ int sums[16];
    int t = threadIdx.x;
    sums[t] = in[t];
    __syncthreads();
    for (int offset = 1; offset < n; offset *= 2) {
        int left = 0;
        if (t > offset) left = sums[t - offset];
        __syncthreads();
        sums[t] += left;
        __syncthreads();
    }
    out[t] = sums[t];
}

int main() {
    int host[16], *in, *out;
    for (int &one : host) one = 1;
    cudaMalloc(&in, sizeof host);
    cudaMalloc(&out, sizeof host);
    cudaMemcpy(in, host, sizeof host, cudaMemcpyHostToDevice);
    scan<<<1, 16>>>(in, out, 16);
    cudaMemcpy(host, out, sizeof host, cudaMemcpyDeviceToHost);
    for (int sum : host) printf("%d ", sum);
    printf("\n");
}
