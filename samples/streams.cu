// Streams: split the work into chunks, so that one is copied while another is computed.
#include <cstdio>
#include <cstdlib>

// Stops the program, with the line and the cause, if a CUDA call fails.
#define CHECK(call) check((call), __LINE__)
static void check(cudaError_t error, int line) {
  if (error == cudaSuccess) return;
  fprintf(stderr, "CUDA error at line %d: %s\n", line, cudaGetErrorString(error));
  exit(1);
}

__global__ void twice(float* values, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) values[i] *= 2;
}

int main() {
  const int chunks = 4;
  const int chunk = 4096;
  const int n = chunks * chunk;
  const size_t chunk_bytes = chunk * sizeof(float);

  // A copy overlaps other work only if its host memory is pinned, which malloc's is not.
  float *values, *d_values;
  CHECK(cudaMallocHost(&values, n * sizeof(float)));
  CHECK(cudaMalloc(&d_values, n * sizeof(float)));
  for (int i = 0; i < n; i++) values[i] = i;

  cudaStream_t streams[chunks];
  for (cudaStream_t& stream : streams) CHECK(cudaStreamCreate(&stream));

  // Events are time stamps that the GPU takes as it reaches them.
  cudaEvent_t start, stop;
  CHECK(cudaEventCreate(&start));
  CHECK(cudaEventCreate(&stop));
  CHECK(cudaEventRecord(start));

  // Work in one stream runs in order. Work in different streams may run at the same time.
  const int threads = 256;
  for (int s = 0; s < chunks; s++) {
    float* part = values + s * chunk;
    float* d_part = d_values + s * chunk;
    CHECK(cudaMemcpyAsync(d_part, part, chunk_bytes, cudaMemcpyHostToDevice, streams[s]));
    twice<<<chunk / threads, threads, 0, streams[s]>>>(d_part, chunk);
    CHECK(cudaGetLastError());
    CHECK(cudaMemcpyAsync(part, d_part, chunk_bytes, cudaMemcpyDeviceToHost, streams[s]));
  }

  CHECK(cudaEventRecord(stop));  // The default stream waits for the others.
  CHECK(cudaEventSynchronize(stop));
  float ms;
  CHECK(cudaEventElapsedTime(&ms, start, stop));

  int wrong = 0;
  for (int i = 0; i < n; i++) wrong += values[i] != 2.0f * i;

  for (cudaStream_t stream : streams) CHECK(cudaStreamDestroy(stream));
  CHECK(cudaEventDestroy(start));
  CHECK(cudaEventDestroy(stop));
  CHECK(cudaFree(d_values));
  CHECK(cudaFreeHost(values));
  printf("%s: %d of %d elements are right, in %.3f ms\n", wrong ? "FAIL" : "PASS", n - wrong, n, ms);
  return wrong ? 1 : 0;
}
