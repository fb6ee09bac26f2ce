// The same launch again and again, while what its texture shows changes in each way that it can.
#include <cstdio>

__global__ void look(const cudaTextureObject_t* chosen, float* out) { *out = tex1D<float>(*chosen, 0.5f); }
__global__ void paint(cudaSurfaceObject_t canvas) { surf1Dwrite(surf1Dread<float>(canvas, 0) + 1, canvas, 0); }

int main() {
  cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
  cudaResourceDesc resources[2] = {};
  cudaTextureDesc plain = {};
  cudaTextureObject_t textures[2], *chosen;
  cudaSurfaceObject_t canvas;
  float *out, values[] = {1, 20, 300};
  cudaMalloc(&out, sizeof *out), cudaMalloc(&chosen, sizeof *chosen);
  for (int i = 0; i < 2; i++) {
    cudaMallocArray(&resources[i].res.array.array, &format, 1, 0, cudaArraySurfaceLoadStore);
    cudaMemcpy2DToArray(resources[i].res.array.array, 0, 0, values + i, 4, 4, 1, cudaMemcpyHostToDevice);
    cudaCreateTextureObject(textures + i, resources + i, &plain, nullptr);
  }
  cudaCreateSurfaceObject(&canvas, resources + 1);
  auto show = [&] {
    float got;
    for (int i = 0; i < 4; i++) look<<<1, 1>>>(chosen, out);
    cudaMemcpy(&got, out, sizeof got, cudaMemcpyDeviceToHost);
    printf("%g\n", got);
  };
  for (int i = 0; i < 2; i++) cudaMemcpy(chosen, textures + i, sizeof *chosen, cudaMemcpyHostToDevice), show();
  cudaMemcpy2DToArray(resources[1].res.array.array, 0, 0, values + 2, 4, 4, 1, cudaMemcpyHostToDevice), show();
  for (int i = 0; i < 5; i++) paint<<<1, 1>>>(canvas);
  show();
  cudaDeviceReset();
}
