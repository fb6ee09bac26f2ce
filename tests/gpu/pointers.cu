// Launches that are hard to capture: a linked list, a pointer in a variable, pooled and pinned memory, a fault.
#include <cstdio>

struct Node {
  int value;
  Node* next;
};

__device__ Node* head;
static __constant__ int factor;

__global__ void walk(int* out, const int* begin, const int* end, const int* pinned) {
  int sum = *pinned;
  for (Node* node = head; node; node = node->next) sum += node->value * factor;
  for (const int* at = begin; at != end; at++) sum += *at;
  out[threadIdx.x] = sum + threadIdx.x;
}

__global__ void stray(int* out) { out[1ull << 36] = 1; }

int main() {
  Node* next = nullptr;
  for (int value = 1; value <= 3; value++) {
    Node node = {value, next};
    cudaMalloc(&next, sizeof node);
    cudaMemcpy(next, &node, sizeof node, cudaMemcpyHostToDevice);
  }
  int ten = 10, *out, *ones, *pinned, first;
  cudaMemcpyToSymbol(head, &next, sizeof next);
  cudaMemcpyToSymbol(factor, &ten, sizeof ten);
  cudaMalloc(&out, 32 * sizeof(int));
  cudaMemset(out, 0, 32 * sizeof(int));
  cudaMallocAsync(&ones, 16, 0);
  cudaMemset(ones, 1, 16);
  cudaMallocHost(&pinned, sizeof(int));
  *pinned = 7;
  walk<<<1, 32>>>(out, ones, ones + 4, pinned);
  cudaMemcpy(&first, out, sizeof first, cudaMemcpyDeviceToHost);
  printf("%d\n", first);
  stray<<<1, 1>>>(out);
  return cudaDeviceSynchronize() != cudaErrorIllegalAddress;
}
