// Runs each of KERNELS for every thread in turn, and prints a line of thread:index for its writes.
#include <cstdio>

struct Dim3 { unsigned x, y, z; } threadIdx, blockIdx, blockDim, gridDim;
long thread;
int sink;
int min(int a, int b) { return a < b ? a : b; }

struct Array {
  long offset;
  int &operator[](long index) { return printf("%ld:%ld ", thread, offset + index), sink; }
  int &operator*() { return (*this)[0]; }
  Array operator+(long by) { return {offset + by}; }
  void operator+=(long by) { offset += by; }
};

Dim3 at(Dim3 extent, unsigned number) {
  return {number % extent.x, number / extent.x % extent.y, number / extent.x / extent.y};
}

int main() {
  int n;
  scanf("%u %u %u %u %u %u %d", &gridDim.x, &gridDim.y, &gridDim.z, &blockDim.x, &blockDim.y,
        &blockDim.z, &n);
  long each = blockDim.x * blockDim.y * blockDim.z;
  void (*kernels[])(Array, int) = {KERNELS};
  for (auto kernel : kernels) {
    for (thread = 0; thread < each * gridDim.x * gridDim.y * gridDim.z; thread++) {
      blockIdx = at(gridDim, thread / each);
      threadIdx = at(blockDim, thread % each);
      kernel({0}, n);
    }
    puts("");
  }
}
