// Repeats launches in ways that must not be taken for the same work. The argument picks one.
#include <cstdio>
#include <cstring>

__device__ int bias;

__global__ void add_bias(const int* in, int* out) { out[threadIdx.x] = in[threadIdx.x] + bias; }
__global__ void increment(int* counts) { ++counts[threadIdx.x]; }  // INCREMENTS
__global__ void tally(int* counts) { atomicAdd(counts, 1); }
__global__ void climb(int* counts) { counts[threadIdx.x] = min(counts[threadIdx.x] + 1, 5); }
__global__ void scatter(const int* places, int* out) { out[places[threadIdx.x]] = threadIdx.x; }  // SCATTERS
__global__ void agree(const int* in, int* out) { out[0] = in[threadIdx.x]; }  // AGREES
__global__ void clash(int* out) { out[0] = threadIdx.x; }  // CLASHES
__global__ void stall(int* counts) {
  while (blockIdx.x == 50) atomicAdd(counts, 1);
}
// Slow enough that its memory is worth copying and comparing.
__global__ void settle(const int* in, int* out) {
  int value = out[threadIdx.x];
  for (int turn = 0; turn < in[1] * 100; ++turn) value = max(value ^ (turn & in[2]), in[0]);
  out[threadIdx.x] = value;
}

static int first(const int* buffer) {
  int value;
  cudaMemcpy(&value, buffer, sizeof value, cudaMemcpyDeviceToHost);
  return value;
}

static void set(int* buffer, int index, int value) { cudaMemcpy(buffer + index, &value, sizeof value, cudaMemcpyHostToDevice); }

static void print_results(int* in, int* out) {
  auto thrice = [&] {
    for (int launch = 0; launch < 3; ++launch) add_bias<<<1, 32>>>(in, out);
    printf("%d ", first(out));
  };
  int ten = 10;
  thrice();
  set(in, 0, 1), thrice();
  cudaMemcpyToSymbol(bias, &ten, sizeof ten), thrice();
  cudaMemset(out, 0, 4), thrice();
  increment<<<1, 32>>>(in), thrice();
  increment<<<1, 32>>>(out), thrice();
  for (auto kernel : {increment, tally, climb}) {
    cudaMemset(out, 0, 128);
    for (int launch = 0; launch < 20; ++launch) kernel<<<1, 32>>>(out);
    printf("%d ", first(out));
  }
  set(out, 0, 1), climb<<<1, 32>>>(out);
  printf("%d ", first(out));
  cudaMallocManaged(&in, 128), cudaMallocManaged(&out, 128);
  memset(in, 0, 128), memset(out, 0, 128);
  in[0] = 5, thrice();
  in[0] = 6, thrice();
  out[0] = 0, thrice();
  auto settled = [&] {
    for (int launch = 0; launch < 6; ++launch) settle<<<1, 32>>>(in, out);
    return first(out);
  };
  in[0] = 1, in[1] = 10, out[0] = 0, printf("%d ", settled());
  in[0] = 7, printf("%d ", settled());
  in[0] = 3, printf("%d ", settled());
  out[0] = 0, printf("%d\n", settled());
  cudaFree(in), cudaFree(out);
}

int main(int, char** argv) {
  int *in, *out;
  cudaMalloc(&in, 128), cudaMalloc(&out, 128);
  auto is = [&](const char* name) { return !strcmp(argv[1], name); };
  for (int i = 0; i < 32; ++i) set(in, i, is("values") ? 0 : i);
  if (is("results")) print_results(in, out);
  else if (is("endless")) increment<<<1, 32>>>(in), stall<<<100, 1024>>>(in);
  else
    for (int launch = 1; launch <= 510; ++launch) {
      if (launch == 500 && is("unwritten")) cudaMemcpy(in, out, 128, cudaMemcpyDeviceToDevice);
      else if (launch == 500) set(in, 7, is("bounds") ? 32 : 8);
      if (is("unwritten")) increment<<<1, 32>>>(in);
      else if (is("values")) agree<<<1, 32>>>(in, out);
      else if (is("always")) clash<<<1, 32>>>(out);
      else scatter<<<1, 32>>>(in, out);
    }
  cudaFree(in), cudaFree(out);
}
