// Launches whose memory is tangled in every way that a capture has to follow.
#include <cstdio>
#include <vector>

#ifndef BIAS
#define BIAS 0
#endif

struct Node {
    Node* next;
    float value;
};
struct View {
    int count;
    float* data;
};

__constant__ float weights[3];
__device__ int calls;
__device__ float* last;
__device__ float unrelated[1 << 20];

namespace lists {
template <typename T, int STEPS>
__global__ void walk(Node* first, View view, const T* low, T* high, float2 shift, bool is_on) {
    int i = threadIdx.x;
    Node* node = first;
    for (int step = 0; step < STEPS + i; step++) node = node->next;
    if (is_on && i < view.count) {
        view.data[i] += node->value * weights[i] + shift.y + BIAS;
        high[i] = low[i] + calls + last[0];
    }
    __syncthreads();
    if (i == 0) {
        calls++;
        first->next = first->next->next;
    }
}
}

__global__ void add(const float* a, float* sum, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) sum[i] += a[i];
}

__global__ void touch() { unrelated[threadIdx.x] = 1; }

int main() {
    Node* nodes[5];
    for (Node*& node : nodes) cudaMalloc(&node, sizeof(Node));
    for (int i = 0; i < 5; i++) {
        Node node{nodes[(i + 1) % 5], i + 0.5f};
        cudaMemcpy(nodes[i], &node, sizeof node, cudaMemcpyHostToDevice);
    }
    const int n = 300000;
    std::vector<float> ones(n, 1);
    float *a, *sum, three[3] = {1, 2, 3};
    int* halves;
    cudaMalloc(&a, n * sizeof(float));
    cudaMalloc(&sum, n * sizeof(float));
    cudaMalloc(&halves, 8 * sizeof(int));
    cudaMemcpy(a, ones.data(), n * sizeof(float), cudaMemcpyHostToDevice);
    cudaMemset(sum, 0, n * sizeof(float));
    cudaMemset(halves, 1, 8 * sizeof(int));
    cudaMemcpyToSymbol(weights, three, sizeof three);
    float* middle = a + 7;
    cudaMemcpyToSymbol(last, &middle, sizeof middle);
    for (int round = 0; round < 3; round++) {
        add<<<(n + 255) / 256, 256>>>(a, sum, n);
        lists::walk<int, 2><<<1, 3>>>(nodes[0], View{3, sum + 10}, halves, halves + 4, make_float2(0, 0.1f), true);
    }
    touch<<<1, 1>>>();
    cudaDeviceSynchronize();
    printf("done\n");
}
