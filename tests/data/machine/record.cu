// Runs kernels form0, form1, ... of a module on a GPU: record MODULE INPUTS RESULTS.
// For each kernel INPUTS holds a count of threads and then four words a thread. RESULTS gets two.
#include <cstdio>
#include <cstdlib>
#include <string>
#include <vector>

constexpr int kBlock = 64, kMostThreads = 4096;

static void check(cudaError_t status) {
  if (status == cudaSuccess) return;
  fprintf(stderr, "%s\n", cudaGetErrorString(status));
  exit(1);
}

int main(int argc, char** argv) {
  if (argc != 4) return 2;
  FILE *inputs = fopen(argv[2], "rb"), *results = fopen(argv[3], "wb");
  if (!inputs || !results) return 2;
  cudaLibrary_t module;
  check(cudaLibraryLoadFromFile(&module, argv[1], nullptr, nullptr, 0, nullptr, nullptr, 0));
  unsigned long long *in, *out, threads;
  check(cudaMalloc(&in, kMostThreads * 32));
  check(cudaMalloc(&out, kMostThreads * 16));
  for (int form = 0; fread(&threads, 8, 1, inputs); ++form) {
    std::vector<unsigned long long> words(threads * 4);
    if (fread(words.data(), 32, threads, inputs) != threads) return 2;
    cudaKernel_t kernel;
    void* arguments[] = {&in, &out};
    check(cudaLibraryGetKernel(&kernel, module, ("form" + std::to_string(form)).c_str()));
    check(cudaMemcpy(in, words.data(), threads * 32, cudaMemcpyHostToDevice));
    check(cudaMemset(out, 0, threads * 16));
    check(cudaLaunchKernel((const void*)kernel, threads / kBlock, kBlock, arguments, 0, nullptr));
    check(cudaMemcpy(words.data(), out, threads * 16, cudaMemcpyDeviceToHost));
    fwrite(words.data(), 16, threads, results);
  }
  cudaDeviceProp device;
  check(cudaGetDeviceProperties(&device, 0));
  printf("%s, CUDA %d.%d\n", device.name, CUDART_VERSION / 1000, CUDART_VERSION % 1000 / 10);
  return fclose(results) != 0;
}
