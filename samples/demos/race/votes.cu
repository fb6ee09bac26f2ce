#include <cstdio>
const int VOTERS = 64, CHOICES = 4;

__global__ void tally(const int* votes, int* counts) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  int choice = votes[i];
  counts[choice] = counts[choice] + 1;
}

int main() {
  int host[VOTERS], result[CHOICES];
  for (int i = 0; i < VOTERS; i++) host[i] = i % CHOICES;

  int *votes, *counts;
  cudaMalloc(&votes, sizeof host);
  cudaMalloc(&counts, sizeof result);
  cudaMemcpy(votes, host, sizeof host, cudaMemcpyHostToDevice);
  cudaMemset(counts, 0, sizeof result);
  tally<<<2, VOTERS / 2>>>(votes, counts);
  cudaMemcpy(result, counts, sizeof result, cudaMemcpyDeviceToHost);
  cudaFree(votes);
  cudaFree(counts);

  int counted = 0;
  for (int count : result) counted += count;
  printf("%d votes were cast, and %d were counted\n", VOTERS, counted);
  return counted != VOTERS;
}
