// Each argument makes one mistake with a texture or a surface. Its line is marked with the argument and the kind of finding.
#include <string>

const int W = 8, H = 4;

__global__ void sample(cudaTextureObject_t image, float* out) {
  out[threadIdx.x] = tex2D<float>(image, threadIdx.x + 1.0f, 3.5f);  // destroyed use_after_free, freed_array use_after_free, unset bad_texture, surface_as_texture bad_texture, unwritten uninitialized, bytes_as_floats bad_texture, linear_as_2d bad_texture, freed_between use_after_free, destroyed_between use_after_free
}

__global__ void shift(cudaTextureObject_t list, float* out, int by) {
  out[threadIdx.x] = tex1Dfetch<float>(list, threadIdx.x + by);  // in_place race, freed_memory use_after_free, too_long out_of_bounds, unwritten_memory uninitialized
}

__global__ void twice(cudaTextureObject_t list, float* same, int turns) {
  for (int turn = 0; turn < turns; turn++) {
    float old = tex1Dfetch<float>(list, threadIdx.x);  // stale race
    same[threadIdx.x] = old + 1;
    __syncthreads();
  }
}

__global__ void paint(cudaSurfaceObject_t canvas, int step, int y) {
  surf2Dwrite(float(threadIdx.x), canvas, threadIdx.x * step, y);  // outside out_of_bounds, columns misaligned, one_texel race
}

__global__ void smear(cudaSurfaceObject_t canvas) {
  float left = surf2Dread<float>(canvas, threadIdx.x * 4 - 4, 0, cudaBoundaryModeZero);
  surf2Dwrite(left, canvas, threadIdx.x * 4, 0);  // neighbours race
}

__global__ void slant(cudaTextureObject_t image, float* out) {
  *out = tex2DGrad<float>(image, 0.5f, 0.5f, {4, 0}, {0, 1});
}

__global__ void store(float* to) {
  *to = 1;  // kernel_pointer host_pointer
}

int main(int argc, char** argv) {
  std::string mistake = argc > 1 ? argv[1] : "";
  float host[W * H] = {}, *out, *numbers;
  cudaMalloc(&out, sizeof host);
  cudaMalloc(&numbers, sizeof host);
  if (mistake != "unwritten_memory") cudaMemset(numbers, 0, sizeof host);
  cudaChannelFormatDesc format = cudaCreateChannelDesc<float>(), bytes = cudaCreateChannelDesc<uchar4>(), three = cudaCreateChannelDesc<float3>();
  cudaArray_t pixels, other;
  cudaMallocArray(&pixels, mistake == "bytes_as_floats" ? &bytes : &format, W, H, cudaArraySurfaceLoadStore);  // leak leak
  cudaMemcpy2DToArray(pixels, 0, 0, host, W * 4, W * 4, mistake == "unwritten" ? H - 1 : H, cudaMemcpyHostToDevice);

  cudaResourceDesc array = {cudaResourceTypeArray}, linear = {cudaResourceTypeLinear};
  array.res.array.array = pixels;
  linear.res.linear = {numbers, format, mistake == "too_long" ? 2 * sizeof host : sizeof host};
  cudaTextureDesc blended = {}, plain = {};
  blended.filterMode = mistake == "bytes_as_floats" ? cudaFilterModePoint : cudaFilterModeLinear;
  blended.maxAnisotropy = 8;
  cudaTextureObject_t image, list, spare;
  cudaSurfaceObject_t canvas;
  cudaCreateTextureObject(&image, &array, &blended, nullptr);
  cudaCreateTextureObject(&list, &linear, &plain, nullptr);
  cudaCreateSurfaceObject(&canvas, &array);

  if (mistake == "freed_between" || mistake == "destroyed_between") sample<<<1, W>>>(image, out);
  if (mistake == "destroyed" || mistake == "destroyed_between") cudaDestroyTextureObject(image);
  if (mistake == "freed_array" || mistake == "freed_between") cudaFreeArray(pixels);
  if (mistake == "freed_memory") cudaFree(numbers);
  sample<<<1, W>>>(mistake == "unset" ? 0 : mistake == "surface_as_texture" ? canvas : mistake == "linear_as_2d" ? list : image, out);
  shift<<<1, W * H>>>(list, mistake == "in_place" ? numbers : out, 1);
  if (mistake != "unwritten_memory") twice<<<1, W * H>>>(list, numbers, mistake == "stale" ? 2 : 1);
  paint<<<1, W>>>(canvas, mistake == "columns" ? 1 : mistake == "one_texel" ? 0 : 4, mistake == "outside" ? H : 0);
  if (mistake == "neighbours") smear<<<1, W>>>(canvas);
  if (mistake == "anisotropic") slant<<<1, 1>>>(image, out);
  if (mistake == "kernel_pointer") store<<<1, 1>>>((float*)pixels);
  if (cudaDeviceSynchronize()) return 0;

  if (mistake == "streams") {
    cudaStream_t stream;
    cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
    paint<<<1, W, 0, stream>>>(canvas, 4, 3);
    sample<<<1, W>>>(image, out);  // streams race
    cudaDeviceSynchronize();
  }
  if (mistake == "tall") cudaMemcpy2DToArray(pixels, 0, 1, host, W * 4, W * 4, H, cudaMemcpyHostToDevice);  // tall call_failed
  if (mistake == "pointer") cudaMemcpy(pixels, host, sizeof host, cudaMemcpyHostToDevice);  // pointer call_failed
  if (mistake == "plain_free") cudaFree(pixels);  // plain_free call_failed
  if (mistake == "three") cudaMallocArray(&other, &three, W, H);  // three call_failed
  linear.res.linear.devPtr = numbers + 1;
  if (mistake == "offset") cudaCreateTextureObject(&spare, &linear, &plain, nullptr);  // offset call_failed

  // A launch that was given before its texture goes still has it.
  sample<<<1, W>>>(image, out);
  cudaDestroyTextureObject(image), cudaDestroyTextureObject(list), cudaDestroySurfaceObject(canvas);
  if (mistake != "leak") cudaFreeArray(pixels);
  cudaFree(out), cudaFree(numbers);
}
