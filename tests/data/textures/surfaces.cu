// Stores to and loads from each kind of surface, inside it and outside.
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <vector>

enum Shape { D1, D2, D3, LAYERS1, LAYERS2, CUBE, CUBES };
struct Place { int x, y, z; };

#define BY_SHAPE(verb, ...)                                                              \
  switch (shape) {                                                                       \
    case D1: surf1D##verb(__VA_ARGS__, p.x, MODE); break;                                \
    case D2: surf2D##verb(__VA_ARGS__, p.x, p.y, MODE); break;                           \
    case D3: surf3D##verb(__VA_ARGS__, p.x, p.y, p.z, MODE); break;                      \
    case LAYERS1: surf1DLayered##verb(__VA_ARGS__, p.x, p.z, MODE); break;               \
    case LAYERS2: surf2DLayered##verb(__VA_ARGS__, p.x, p.y, p.z, MODE); break;          \
    case CUBE: surfCubemap##verb(__VA_ARGS__, p.x, p.y, p.z, MODE); break;               \
    case CUBES: surfCubemapLayered##verb(__VA_ARGS__, p.x, p.y, p.z, MODE); break;       \
  }

template <class T, cudaSurfaceBoundaryMode MODE>
__global__ void load(cudaSurfaceObject_t surface, Shape shape, const Place* places, T* out) {
  Place p = places[threadIdx.x];
  BY_SHAPE(read, out + threadIdx.x, surface)
}

template <class T, cudaSurfaceBoundaryMode MODE>
__global__ void store(cudaSurfaceObject_t surface, Shape shape, Place p, T value) {
  BY_SHAPE(write, value, surface)
}

void print(const char* what, const void* bytes, size_t count, size_t each) {
  printf("  %s", what);
  for (size_t i = 0; i < count; i++) printf(i % each ? "%02x" : " %02x", ((const unsigned char*)bytes)[i]);
  puts("");
}

// The array's texels are `channels` times `bits`, which need not be the size of a T.
template <class T, cudaSurfaceBoundaryMode MODE>
void exercise(Shape shape, int bits, int channels) {
  const cudaExtent extents[] = {{3, 0, 0}, {3, 2, 0}, {3, 2, 2}, {3, 0, 2}, {3, 2, 2}, {2, 2, 6}, {2, 2, 12}};
  const unsigned flags[] = {0, 0, 0, cudaArrayLayered, cudaArrayLayered, cudaArrayCubemap, cudaArrayCubemap | cudaArrayLayered};
  cudaChannelFormatDesc format = {bits, channels > 1 ? bits : 0, channels > 2 ? bits : 0, channels > 2 ? bits : 0, cudaChannelFormatKindUnsigned};
  cudaExtent e = extents[shape];
  cudaResourceDesc resource = {cudaResourceTypeArray};
  cudaArray_t array;
  cudaMalloc3DArray(&array, &format, e, flags[shape] | cudaArraySurfaceLoadStore);
  resource.res.array.array = array;
  cudaSurfaceObject_t surface;
  cudaCreateSurfaceObject(&surface, &resource);
  e.height += !e.height, e.depth += !e.depth;
  int texel = bits / 8 * channels, row = e.width * texel, size = sizeof(T), last = (row / size - 1) * size, h = e.height, d = e.depth;
  std::vector<unsigned char> bytes(row * h * d);
  for (size_t i = 0; i < bytes.size(); i++) bytes[i] = i + 1;
  cudaPitchedPtr host = {bytes.data(), size_t(row), e.width, e.height};
  cudaMemcpy3DParms in = {0, {}, host, array, {}, {}, e, cudaMemcpyHostToDevice}, out = {array, {}, {}, 0, {}, host, e, cudaMemcpyDeviceToHost};
  cudaMemcpy3D(&in);

  std::vector<Place> places = {{0, 0, 0}, {last, h - 1, d - 1}, {0, h - 1, d / 2}};
  if (MODE != cudaBoundaryModeTrap)
    places.insert(places.end(), {{-size, 0, 0}, {last + size, 0, 0}, {4096, h - 1, 0}, {0, -1, d - 1}, {last, h, 0}, {last, 0, -1}, {0, 0, d}, {0, h - 1, 65536}});
  int count = places.size();
  Place* at;
  T *got, loaded[16];
  cudaMalloc(&at, count * sizeof(Place)), cudaMalloc(&got, sizeof loaded);
  cudaMemcpy(at, places.data(), count * sizeof(Place), cudaMemcpyHostToDevice);
  load<T, MODE><<<1, count>>>(surface, shape, at, got);
  cudaMemcpy(loaded, got, count * size, cudaMemcpyDeviceToHost);
  for (int i = 0; i < count; i++) {
    T value;
    memset(&value, 0xf0 + i, size);
    store<T, MODE><<<1, 1>>>(surface, shape, places[i], value);
  }
  printf("shape %d mode %d size %d in %d x %d: %s\n", shape, MODE, size, channels, bits, cudaGetErrorName(cudaMemcpy3D(&out)));
  print("loaded", loaded, count * size, size), print("left", bytes.data(), bytes.size(), row);
  cudaDestroySurfaceObject(surface), cudaFreeArray(array), cudaFree(at), cudaFree(got);
}

template <class T>
void every_mode(Shape shape, int bits, int channels) {
  exercise<T, cudaBoundaryModeTrap>(shape, bits, channels);
  exercise<T, cudaBoundaryModeZero>(shape, bits, channels);
  exercise<T, cudaBoundaryModeClamp>(shape, bits, channels);
}

int main() {
  for (Shape shape : {D1, D2, D3, LAYERS1, LAYERS2, CUBE, CUBES}) every_mode<float>(shape, 32, 1);
  every_mode<char>(D2, 8, 1), every_mode<short2>(D2, 16, 2), every_mode<uchar4>(D2, 8, 4);
  every_mode<long long>(D2, 32, 2), every_mode<float4>(D2, 32, 4), every_mode<ulonglong2>(D1, 32, 4);
  every_mode<char>(D2, 32, 1), every_mode<float>(D2, 32, 4);
}
