// Prints what cudaOccupancyMaxActiveBlocksPerMultiprocessor says of kernels that differ in
// registers, shared memory and barriers. h200.tsv is its output:
//   nvcc -arch=native record.cu -o record && ./record > h200.tsv
#include <cstdio>

// Keeps more values alive than any kernel below has registers for.
template <int Shared, int Barriers> __device__ __forceinline__ void work(float *data) {
  __shared__ char tile[Shared ? Shared : 1];
  float held[260];
#pragma unroll
  for (int i = 0; i < 260; i++) held[i] = ((volatile float *)data)[i];
  if (Shared) ((volatile char *)tile)[threadIdx.x] = data[0];
  if (Barriers) asm volatile("bar.sync %0;" ::"n"(Barriers ? Barriers - 1 : 0));
#pragma unroll
  for (int i = 0; i < 260; i++) ((volatile float *)data)[i] = held[259 - i];
}

template <int Registers, int Shared, int Barriers>
__global__ void __maxnreg__(Registers) kernel(float *data) {
  work<Shared, Barriers>(data);
}

template <int Registers, int Shared = 0, int Barriers = 0> void record(int opt_in = -1) {
  auto function = kernel<Registers, Shared, Barriers>;
  if (opt_in >= 0) cudaFuncSetAttribute(function, cudaFuncAttributeMaxDynamicSharedMemorySize, opt_in);
  cudaFuncAttributes attributes;
  cudaFuncGetAttributes(&attributes, function);
  for (int dynamic : {0, 6273, 20000, 49152, 49153, 115712, 232448}) {
    printf("%d\t%zu\t%d\t%d\t%d\t%d", attributes.numRegs, attributes.sharedSizeBytes, Barriers,
           opt_in, attributes.maxThreadsPerBlock, dynamic);
    for (int threads : {1, 32, 33, 64, 96, 128, 160, 200, 256, 288, 384, 512, 640, 768, 800, 1024, 1025}) {
      int blocks = -1;
      cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, function, threads, dynamic);
      printf("\t%d", blocks);
    }
    puts("");
  }
}

int main() {
  printf("registers\tstatic_shared\tbarriers\topt_in\tmax_threads\tdynamic_shared\t"
         "1\t32\t33\t64\t96\t128\t160\t200\t256\t288\t384\t512\t640\t768\t800\t1024\t1025\n");
  record<24>(), record<32>(), record<33>(), record<40>(), record<41>(), record<56>();
  record<64>(), record<65>(), record<72>(), record<81>(), record<96>(), record<128>();
  record<129>(), record<168>(), record<169>(), record<255>();
  record<32, 1025, 1>(), record<32, 8192, 1>(), record<48, 29152, 1>(), record<32, 49152, 1>();
  record<32, 0, 2>(), record<32, 0, 3>(), record<32, 0, 5>(), record<32, 0, 16>();
  record<30>(232448), record<30, 4096, 1>(115712), record<28>(20000);
  return cudaGetLastError();
}
