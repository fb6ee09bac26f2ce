// Structures, a recursive function, a two-dimensional block, and a write past the end.
struct Point { float x, y; };

__device__ int factorial(int n) {
    if (n < 2) return 1;
    int rest = factorial(n - 1);
    return n * rest;
}

__global__ void table(Point *points, int *out) {
    int x = threadIdx.x, y = threadIdx.y;
    Point own = {x * 0.5f, y * 2.0f};
    points[y * 4 + x] = own;
    int product = factorial(x + 1);
    out[y * 4 + x] = product;
}

__global__ void count(int *out) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    int twice = 2 * i;
    out[i] = twice;
}

int main() {
    Point *points;
    int *out;
    cudaMalloc(&points, 12 * sizeof(Point));
    cudaMalloc(&out, 1000 * sizeof(int));
    table<<<1, dim3(4, 3)>>>(points, out);
    count<<<4, 256>>>(out);
    cudaDeviceSynchronize();
}
