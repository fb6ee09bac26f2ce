// What an sm_90 has and the emulator lacks. Each is marked with its scene and a part of its name.
#include <cooperative_groups.h>
#include <cuda.h>

#include <cstring>

__global__ void __cluster_dims__(2, 1, 1) ranks(int* out) {
  out[blockIdx.x] = cooperative_groups::this_cluster().block_rank();  // rank cluster_ctarank
}

__global__ void plain(int* out) { out[blockIdx.x] = 1; }

__global__ void store(const __grid_constant__ CUtensorMap map) {
  asm volatile("cp.async.bulk.tensor.1d.global.shared::cta.tile.bulk_group [%0, {%1}], [%1];" ::"l"(&map), "r"(0));  // tensor bulk.tensor
}

__global__ void group(float* out) {
  float d[4] = {};
  asm volatile("wgmma.mma_async.sync.aligned.m64n8k16.f32.f16.f16 {%0, %1, %2, %3}, %4, %4, 1, 1, 1, 0, 0;" : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3]) : "l"(out));  // group wgmma
  *out = d[0];
}

int main(int, char** argv) {
  auto is = [&](const char* scene) { return !strcmp(argv[1], scene); };
  int* out;
  CUtensorMap map{};
  cudaLaunchAttribute pairs{cudaLaunchAttributeClusterDimension};
  pairs.val.clusterDim = {2, 1, 1};
  cudaLaunchConfig_t shape{4, 32, 0, nullptr, &pairs, 1};
  cudaMalloc(&out, 16);
  if (is("rank")) ranks<<<4, 32>>>(out);
  if (is("launch")) cudaLaunchKernelEx(&shape, plain, out);  // launch clusters
  if (is("tensor")) store<<<1, 1>>>(map);
  if (is("group")) group<<<1, 128>>>((float*)out);
  if (is("map")) cuTensorMapReplaceAddress(&map, out);  // map cuTensorMapReplaceAddress
  cudaFree(out);
}
