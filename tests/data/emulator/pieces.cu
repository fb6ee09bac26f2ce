// A long pipeline over the pieces of one buffer, with no wait until its end. The argument adds a mistake.
#include <cstring>

constexpr int kPieces = 600, kInts = 1024;

__global__ void twice(int* piece) { piece[threadIdx.x] *= 2; }

// The address is hidden, so nothing tells beforehand that this writes the host's memory.
__global__ void stray(unsigned long long hidden) { *(int*)~hidden = 7; }

int main(int, char** argv) {
  cudaStream_t streams[2];
  int *pinned, *all;
  cudaMallocHost(&pinned, kPieces * kInts * 4);
  cudaMalloc(&all, kPieces * kInts * 4);
  for (auto& stream : streams) cudaStreamCreate(&stream);
  for (int at = 0; at < kPieces * kInts; at += kInts) {
    cudaStream_t stream = streams[at / kInts % 2];
    pinned[at] = 1;
    cudaMemcpyAsync(all + at, pinned + at, kInts * 4, cudaMemcpyHostToDevice, stream);
    twice<<<1, 32, 0, stream>>>(all + at);
    cudaMemcpyAsync(pinned + at, all + at, kInts * 4, cudaMemcpyDeviceToHost, stream);
  }
  stray<<<1, 1, 0, streams[0]>>>(~(unsigned long long)pinned);
  if (!strcmp(argv[1], "race")) twice<<<1, 32, 0, streams[0]>>>(all + 101 * kInts);
  if (!strcmp(argv[1], "missing_sync")) cudaStreamSynchronize(streams[0]), pinned[301 * kInts]++;
  cudaDeviceSynchronize();
  return pinned[0] != 7 || pinned[kInts] != 2 || cudaFree(all) || cudaFreeHost(pinned);
}
