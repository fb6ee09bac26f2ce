// A texture: enlarge a small picture, and let the hardware blend between its pixels.
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <vector>

// Stops the program, with the line and the cause, if a CUDA call fails.
#define CHECK(call) check((call), __LINE__)
static void check(cudaError_t error, int line) {
  if (error == cudaSuccess) return;
  fprintf(stderr, "CUDA error at line %d: %s\n", line, cudaGetErrorString(error));
  exit(1);
}

const int SMALL = 8, ZOOM = 4, LARGE = SMALL * ZOOM;

__global__ void enlarge(cudaTextureObject_t picture, float* out) {
  int x = blockIdx.x * blockDim.x + threadIdx.x;
  int y = blockIdx.y * blockDim.y + threadIdx.y;
  // A texel's centre is at + 0.5. Between centres, a read blends the four nearest texels.
  float value = tex2D<float>(picture, (x + 0.5f) / ZOOM, (y + 0.5f) / ZOOM);
  out[y * LARGE + x] = value;
}

// Where a pixel of the large picture lies among the small one's, which end at their edges.
static float place(int at) { return fmin(fmax((at + 0.5f) / ZOOM - 0.5f, 0), SMALL - 1); }

int main() {
  std::vector<float> small(SMALL * SMALL), large(LARGE * LARGE);
  for (int i = 0; i < SMALL * SMALL; i++) small[i] = (i % SMALL) * (i / SMALL);

  // An array is memory that only textures, surfaces and copies can reach.
  cudaArray_t d_small;
  cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
  CHECK(cudaMallocArray(&d_small, &format, SMALL, SMALL));
  size_t row = SMALL * sizeof(float);
  CHECK(cudaMemcpy2DToArray(d_small, 0, 0, small.data(), row, row, SMALL, cudaMemcpyHostToDevice));

  cudaResourceDesc resource = {};
  resource.resType = cudaResourceTypeArray;
  resource.res.array.array = d_small;
  cudaTextureDesc reading = {};
  reading.addressMode[0] = reading.addressMode[1] = cudaAddressModeClamp;
  reading.filterMode = cudaFilterModeLinear;
  cudaTextureObject_t picture;
  CHECK(cudaCreateTextureObject(&picture, &resource, &reading, nullptr));

  float* d_large;
  CHECK(cudaMalloc(&d_large, large.size() * sizeof(float)));
  enlarge<<<dim3(LARGE / 16, LARGE / 8), dim3(16, 8)>>>(picture, d_large);
  CHECK(cudaGetLastError());

  CHECK(cudaMemcpy(large.data(), d_large, large.size() * sizeof(float), cudaMemcpyDeviceToHost));
  CHECK(cudaDestroyTextureObject(picture));
  CHECK(cudaFreeArray(d_small));
  CHECK(cudaFree(d_large));

  // The hardware's weights are in 256ths. These are all in 64ths, so the check can use ==.
  int wrong = 0;
  for (int i = 0; i < LARGE * LARGE; i++) wrong += large[i] != place(i % LARGE) * place(i / LARGE);
  printf("%s: %d of %d pixels are right\n", wrong ? "FAIL" : "PASS", LARGE * LARGE - wrong, LARGE * LARGE);
  return wrong ? 1 : 0;
}
