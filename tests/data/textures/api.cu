// What the runtime answers about arrays, textures and surfaces, right calls and wrong.
#include <cstdio>
#include <cstring>
#include <vector>

#define SAY(...) (printf("%s: %s\n", #__VA_ARGS__, cudaGetErrorName(__VA_ARGS__)), (void)cudaGetLastError())
const cudaChannelFormatKind S = cudaChannelFormatKindSigned, U = cudaChannelFormatKindUnsigned, F = cudaChannelFormatKindFloat;
const cudaChannelFormatDesc FLOAT = {32, 0, 0, 0, F}, BYTE = {8, 0, 0, 0, U}, INT = {32, 0, 0, 0, S}, FLOAT4 = {32, 32, 32, 32, F}, HALF = {16, 0, 0, 0, F};
const cudaMemcpyKind H2H = cudaMemcpyHostToHost, H2D = cudaMemcpyHostToDevice, D2H = cudaMemcpyDeviceToHost, D2D = cudaMemcpyDeviceToDevice, ANY = cudaMemcpyDefault;
enum { LAYERED = 1, SURFACE = 2, CUBE = 4, GATHER = 8 };

void show(cudaChannelFormatDesc f) { printf("  format %d %d %d %d kind %d\n", f.x, f.y, f.z, f.w, f.f); }

void show(cudaArray_t array) {
  cudaChannelFormatDesc f;
  cudaExtent e;
  unsigned flags;
  if (cudaArrayGetInfo(&f, &e, &flags, array)) return;
  printf("  %zu x %zu x %zu flags %u", e.width, e.height, e.depth, flags), show(f);
}

cudaError_t flat(cudaChannelFormatDesc f, size_t w, size_t h, unsigned flags = 0) {
  cudaArray_t array = 0;
  cudaError_t error = cudaMallocArray(&array, &f, w, h, flags);
  if (!error && array) show(array), (void)cudaFreeArray(array);
  return error;
}

cudaError_t solid(size_t w, size_t h, size_t d, unsigned flags = 0) {
  cudaArray_t array = 0;
  cudaError_t error = cudaMalloc3DArray(&array, &BYTE, {w, h, d}, flags);
  if (!error && array) show(array), (void)cudaFreeArray(array);
  return error;
}

cudaError_t mipmap(size_t w, size_t h, size_t d, unsigned levels, unsigned flags = 0) {
  cudaMipmappedArray_t all = 0;
  cudaArray_t one;
  cudaError_t error = cudaMallocMipmappedArray(&all, &BYTE, {w, h, d}, levels, flags), end;
  if (error || !all) return error;
  for (int level = 0; !(end = cudaGetMipmappedArrayLevel(&one, all, level)); level++) show(one);
  printf("  then %s\n", cudaGetErrorName(end));
  return cudaFreeMipmappedArray(all);
}

void allocating() {
  show(cudaCreateChannelDesc<uchar4>()), show(cudaCreateChannelDesc<short2>()), show(cudaCreateChannelDescHalf());
  SAY(flat(FLOAT, 8, 0)); SAY(flat(FLOAT4, 8, 1)); SAY(flat(HALF, 8, 4, SURFACE)); SAY(flat(INT, 8, 4, GATHER));
  SAY(flat(FLOAT, 0, 0)); SAY(flat(FLOAT, 0, 4)); SAY(flat(FLOAT, 8, 0, GATHER)); SAY(flat(FLOAT, 8, 4, LAYERED));
  SAY(flat(FLOAT, 8, 8, CUBE)); SAY(flat(FLOAT, 8, 8, 0x1000)); SAY(flat(FLOAT, 8, 8, SURFACE | GATHER));
  SAY(flat(BYTE, 131072, 0)); SAY(flat(BYTE, 131073, 0)); SAY(flat(BYTE, 131073, 1)); SAY(flat(BYTE, 1, 65536)); SAY(flat(BYTE, 1, 65537));
  SAY(flat(BYTE, 32769, 0, SURFACE)); SAY(flat(BYTE, 131072, 1, SURFACE)); SAY(flat(BYTE, 32769, 1, GATHER));
  SAY(flat({32, 32, 32, 0, F}, 8, 8)); SAY(flat({8, 0, 0, 0, F}, 8, 8)); SAY(flat({64, 0, 0, 0, F}, 8, 8));
  SAY(flat({8, 16, 0, 0, U}, 8, 8)); SAY(flat({0, 0, 0, 0, U}, 8, 8)); SAY(flat({8, 0, 8, 0, U}, 8, 8));
  SAY(flat({24, 0, 0, 0, U}, 8, 8)); SAY(flat({8, 0, 0, 0, cudaChannelFormatKindNone}, 8, 8));
  SAY(flat(cudaCreateChannelDesc<double>(), 8, 8)); SAY(flat(cudaCreateChannelDesc<float3>(), 8, 8));
  SAY(flat({8, 8, 0, 0, cudaChannelFormatKindUnsignedNormalized8X2}, 8, 8));
  SAY(flat({8, 0, 0, 0, cudaChannelFormatKindUnsignedNormalized8X2}, 8, 8));
  SAY(solid(8, 0, 0)); SAY(solid(8, 4, 0)); SAY(solid(8, 4, 2)); SAY(solid(8, 0, 2)); SAY(solid(0, 0, 0)); SAY(solid(0, 4, 2));
  SAY(solid(8, 0, 2, LAYERED)); SAY(solid(8, 4, 2, LAYERED)); SAY(solid(8, 4, 0, LAYERED)); SAY(solid(8, 4, 2, GATHER));
  SAY(solid(8, 8, 6, CUBE)); SAY(solid(8, 4, 6, CUBE)); SAY(solid(8, 8, 12, CUBE)); SAY(solid(8, 8, 12, CUBE | LAYERED)); SAY(solid(8, 8, 8, CUBE | LAYERED));
  SAY(solid(16384, 1, 1)); SAY(solid(16385, 1, 1)); SAY(solid(1, 1, 32768)); SAY(solid(1, 1, 32769)); SAY(solid(1, 1, 2048, LAYERED)); SAY(solid(1, 1, 2049, LAYERED));
  SAY(solid(32769, 1, 1, LAYERED));
  SAY(mipmap(9, 4, 0, 2)); SAY(mipmap(9, 4, 0, 20)); SAY(mipmap(9, 0, 0, 0)); SAY(mipmap(4, 2, 8, 4)); SAY(mipmap(4, 2, 8, 4, LAYERED)); SAY(mipmap(2, 2, 6, 2, CUBE | SURFACE));
  SAY(mipmap(0, 0, 0, 1)); SAY(mipmap(32769, 1, 0, 2));
  cudaArray_t array;
  cudaChannelFormatDesc f;
  SAY(cudaMallocArray(0, &FLOAT, 8)); SAY(cudaMallocArray(&array, 0, 8));
  SAY(cudaFreeArray(0)); SAY(cudaFreeMipmappedArray(0)); SAY(cudaGetChannelDesc(&f, 0)); SAY(cudaArrayGetInfo(&f, 0, 0, 0));
  SAY(cudaGetMipmappedArrayLevel(&array, 0, 0));
  SAY(cudaMallocArray(&array, &FLOAT4, 8)); SAY(cudaGetChannelDesc(&f, array)); show(f);
  SAY(cudaArrayGetInfo(0, 0, 0, array)); SAY(cudaFree(array)); SAY(cudaFreeArray(array));
}

float host[256], back[256];

void dump(cudaArray_t array, size_t w, size_t h, size_t d) {
  cudaMemcpy3DParms p = {array, {}, {}, 0, {}, {back, w * 4, w, h}, {w, h, d}, D2H};
  printf("  %s", cudaGetErrorName(cudaMemcpy3D(&p)));
  for (size_t i = 0; i < w * h * d; i++) printf(" %g", back[i]);
  puts("");
}

cudaError_t copy3(cudaMemcpy3DParms p) { return cudaMemcpy3D(&p); }

void copying() {
  for (int i = 0; i < 256; i++) host[i] = i;
  cudaArray_t a, b, line, box, layers, bytes;
  float* device;
  cudaStream_t stream;
  (void)cudaStreamCreate(&stream);
  (void)cudaMalloc(&device, sizeof host), (void)cudaMemcpy(device, host, sizeof host, H2D);
  (void)cudaMallocArray(&a, &FLOAT, 4, 3), (void)cudaMallocArray(&b, &FLOAT, 6, 2), (void)cudaMallocArray(&line, &FLOAT, 5), (void)cudaMallocArray(&bytes, &BYTE, 16, 3);
  (void)cudaMalloc3DArray(&box, &FLOAT, {3, 2, 2}), (void)cudaMalloc3DArray(&layers, &FLOAT, {3, 0, 2}, LAYERED);
  SAY(cudaMemcpy2DToArray(a, 0, 0, host, 20, 16, 3, H2D)); dump(a, 4, 3, 1);
  SAY(cudaMemcpy2DToArray(a, 4, 1, device + 50, 16, 8, 2, D2D)); dump(a, 4, 3, 1);
  SAY(cudaMemcpy2DToArrayAsync(a, 0, 2, device + 70, 16, 16, 1, ANY, stream)); dump(a, 4, 3, 1);
  SAY(cudaMemcpy2DToArray(a, 0, 0, host, 20, 20, 3, H2D)); SAY(cudaMemcpy2DToArray(a, 0, 1, host, 16, 16, 3, H2D));
  SAY(cudaMemcpy2DToArray(a, 4, 0, host, 16, 16, 3, H2D)); SAY(cudaMemcpy2DToArray(a, 0, 0, host, 8, 16, 3, H2D));
  SAY(cudaMemcpy2DToArray(a, 0, 0, host, 0, 16, 1, H2D)); SAY(cudaMemcpy2DToArray(a, 0, 0, host, 8, 16, 1, H2D));
  SAY(cudaMemcpy2DToArray(a, 0, 0, host, 16, 16, 3, D2H)); SAY(cudaMemcpy2DToArray(a, 0, 0, host, 16, 16, 3, H2H));
  SAY(cudaMemcpy2DToArray(a, 0, 0, host, 16, 16, 3, D2D)); SAY(cudaMemcpy2DToArray(a, 0, 0, device, 16, 16, 3, H2D));
  SAY(cudaMemcpy2DToArray(a, 0, 0, host, 16, 0, 3, H2D)); SAY(cudaMemcpy2DToArray(a, 0, 0, host, 16, 16, 0, H2D));
  SAY(cudaMemcpy2DToArray(0, 0, 0, host, 16, 16, 3, H2D)); SAY(cudaMemcpy2DToArray(a, 0, 0, 0, 16, 16, 3, H2D));
  SAY(cudaMemcpy2DToArray(a, 2, 0, host, 16, 8, 3, H2D)); SAY(cudaMemcpy2DToArray(a, 0, 0, host, 16, 3, 3, H2D));
  SAY(cudaMemcpy2DToArray(line, 0, 0, host, 20, 20, 1, H2D)); dump(line, 5, 1, 1);
  SAY(cudaMemcpy2DToArray(line, 0, 0, host, 20, 20, 2, H2D)); SAY(cudaMemcpy2DToArray(box, 0, 0, host, 12, 12, 2, H2D));
  SAY(cudaMemcpyToArray(a, 0, 0, host + 100, 48, H2D)); dump(a, 4, 3, 1);
  SAY(cudaMemcpyToArray(a, 8, 0, host, 28, H2D)); dump(a, 4, 3, 1);
  SAY(cudaMemcpyToArrayAsync(b, 0, 0, device + 20, 48, D2D, stream)); dump(b, 6, 2, 1);
  SAY(cudaMemcpyArrayToArray(b, 4, 0, a, 8, 0, 32)); dump(b, 6, 2, 1);
  SAY(cudaMemcpy2DArrayToArray(b, 8, 0, a, 4, 1, 12, 2)); dump(b, 6, 2, 1);
  SAY(cudaMemcpy2DArrayToArray(b, 0, 0, a, 0, 0, 12, 2, H2D)); SAY(cudaMemcpy2DArrayToArray(b, 0, 0, a, 0, 0, 20, 2));
  SAY(cudaMemcpy2DArrayToArray(bytes, 0, 0, a, 0, 0, 16, 3));
  memset(back, 0, sizeof back);
  SAY(cudaMemcpyFromArray(back, a, 4, 1, 20, D2H)); SAY(cudaMemcpyFromArrayAsync(back + 5, a, 0, 0, 8, ANY, stream));
  SAY(cudaMemcpy2DFromArray(back + 7, 12, a, 4, 1, 8, 2, D2H)); SAY(cudaMemcpy2DFromArrayAsync(back + 13, 4, a, 12, 0, 4, 3, D2H, stream));
  SAY(cudaStreamSynchronize(stream));
  for (int i = 0; i < 16; i++) printf(" %g", back[i]);
  puts("");
  SAY(cudaMemcpy2DFromArray(back, 16, a, 0, 0, 16, 3, H2D)); SAY(cudaMemcpy2DFromArray(back, 8, a, 0, 0, 16, 3, D2H));
  SAY(cudaMemcpyFromArray(back, a, 0, 0, 52, D2H)); SAY(cudaMemcpyFromArray(back, a, 0, 0, 48, H2D));
  SAY(cudaMemcpyToArray(a, 0, 0, host, 52, H2D)); SAY(cudaMemcpyToArray(a, 16, 0, host, 4, H2D)); SAY(cudaMemcpyToArray(a, 0, 0, host, 0, H2D));
  SAY(cudaMemcpyToArray(a, 0, 0, host, 6, H2D)); SAY(cudaMemcpyToArray(box, 0, 0, host, 48, H2D));
  (void)cudaMemcpyToArray(a, 0, 0, host, 48, H2D);  // A copy that failed may have written a part.
  SAY(copy3({0, {}, {host, 16, 4, 3}, box, {}, {}, {3, 2, 2}, H2D})); dump(box, 3, 2, 2);
  for (size_t x : {0, 1, 4, 8}) SAY(copy3({0, {x, 1, 1}, {device, 32, 8, 3}, box, {1, 1, 0}, {}, {2, 1, 2}, D2D})), dump(box, 3, 2, 2);
  SAY(copy3({0, {4, 1, 1}, {device, 16, 4, 3}, box, {1, 1, 0}, {}, {2, 1, 2}, D2D})); dump(box, 3, 2, 2);
  SAY(copy3({a, {1, 1, 0}, {}, box, {0, 0, 1}, {}, {3, 2, 1}, D2D})); dump(box, 3, 2, 2);
  SAY(copy3({0, {}, {host, 12, 3, 1}, layers, {}, {}, {3, 1, 2}, H2D})); dump(layers, 3, 1, 2);
  SAY(copy3({0, {}, {host, 16, 4, 3}, box, {}, {}, {12, 2, 2}, H2D})); SAY(copy3({0, {}, {host, 64, 4, 3}, box, {}, {}, {4, 2, 2}, H2D}));
  SAY(copy3({0, {}, {host, 16, 4, 3}, box, {0, 0, 1}, {}, {3, 2, 2}, H2D})); SAY(copy3({0, {}, {host, 8, 2, 3}, box, {}, {}, {3, 2, 2}, H2D}));
  SAY(copy3({0, {}, {host, 16, 4, 1}, box, {}, {}, {3, 2, 2}, H2D})); SAY(copy3({0, {}, {host, 16, 4, 3}, box, {}, {}, {3, 2, 2}, D2H}));
  SAY(copy3({0, {}, {host, 16, 4, 3}, box, {}, {}, {3, 2, 2}, H2H})); SAY(copy3({0, {}, {host, 16, 4, 3}, box, {}, {}, {3, 2, 0}, H2D}));
  SAY(copy3({0, {}, {host, 16, 4, 3}, box, {}, {device, 16, 4, 3}, {3, 2, 2}, H2D})); SAY(copy3({0, {}, {}, box, {}, {}, {3, 2, 2}, H2D}));
  SAY(copy3({a, {}, {}, bytes, {}, {}, {4, 3, 1}, D2D})); SAY(copy3({a, {}, {}, b, {}, {}, {4, 2, 1}, H2D}));
  for (cudaArray_t it : {a, b, line, box, layers, bytes}) (void)cudaFreeArray(it);
  (void)cudaFree(device), (void)cudaStreamDestroy(stream);
}

cudaResourceDesc over(cudaArray_t array) {
  cudaResourceDesc r = {cudaResourceTypeArray};
  return r.res.array.array = array, r;
}

cudaResourceDesc over(void* p, cudaChannelFormatDesc f, size_t bytes) {
  cudaResourceDesc r = {cudaResourceTypeLinear};
  return r.res.linear = {p, f, bytes}, r;
}

cudaResourceDesc over(void* p, cudaChannelFormatDesc f, size_t w, size_t h, size_t pitch) {
  cudaResourceDesc r = {cudaResourceTypePitch2D};
  return r.res.pitch2D = {p, f, w, h, pitch}, r;
}

cudaError_t texture(cudaResourceDesc r, int filter = 0, int read = 0, int address = 0, int normalized = 0, int mip_filter = 0) {
  cudaTextureDesc d = {{cudaTextureAddressMode(address)}, cudaTextureFilterMode(filter), cudaTextureReadMode(read)}, got;
  d.normalizedCoords = normalized, d.borderColor[1] = 0.5, d.mipmapFilterMode = cudaTextureFilterMode(mip_filter);
  cudaTextureObject_t t;
  cudaResourceDesc same;
  cudaError_t error = cudaCreateTextureObject(&t, &r, &d, 0);
  if (error) return error;
  (void)cudaGetTextureObjectTextureDesc(&got, t), (void)cudaGetTextureObjectResourceDesc(&same, t);
  printf("  address %d %d filter %d read %d normalized %d border %g; type %d same %d\n", got.addressMode[0], got.addressMode[1], got.filterMode, got.readMode,
         got.normalizedCoords, got.borderColor[1], same.resType, same.res.linear.devPtr == r.res.linear.devPtr);
  return cudaDestroyTextureObject(t);
}

cudaError_t surface(cudaResourceDesc r) {
  cudaSurfaceObject_t s;
  cudaResourceDesc same;
  cudaError_t error = cudaCreateSurfaceObject(&s, &r);
  if (error) return error;
  (void)cudaGetSurfaceObjectResourceDesc(&same, s);
  printf("  type %d same %d\n", same.resType, same.res.array.array == r.res.array.array);
  return cudaDestroySurfaceObject(s);
}

void objects() {
  cudaArray_t floats, bytes, ints, halves, writable, unit;
  char *p, *pinned;
  cudaChannelFormatDesc UNIT = {8, 0, 0, 0, cudaChannelFormatKindUnsignedNormalized8X1};
  (void)cudaMallocArray(&floats, &FLOAT, 8, 8), (void)cudaMallocArray(&bytes, &BYTE, 8, 8), (void)cudaMallocArray(&ints, &INT, 8, 8);
  (void)cudaMallocArray(&halves, &HALF, 8, 8), (void)cudaMallocArray(&writable, &FLOAT, 8, 8, SURFACE), (void)cudaMallocArray(&unit, &UNIT, 8, 8);
  (void)cudaMalloc(&p, 4096), (void)cudaMallocHost(&pinned, 4096);
  SAY(texture(over(floats))); SAY(texture(over(floats), 1, 0, 2, 1)); SAY(texture(over(floats), 0, 0, 2)); SAY(texture(over(floats), 0, 0, 3)); SAY(texture(over(floats), 0, 1));
  SAY(texture(over(halves), 1, 0)); SAY(texture(over(halves), 1, 1)); SAY(texture(over(unit), 1, 0)); SAY(texture(over(unit), 1, 1));
  SAY(texture(over(bytes), 0, 0)); SAY(texture(over(bytes), 1, 0)); SAY(texture(over(bytes), 1, 1)); SAY(texture(over(bytes), 0, 0, 0, 0, 1));
  SAY(texture(over(ints), 0, 0)); SAY(texture(over(ints), 0, 1)); SAY(texture(over(ints), 1, 0)); SAY(texture(over(ints), 1, 1));
  SAY(texture(over(floats), 2)); SAY(texture(over(floats), 0, 2)); SAY(texture(over(floats), 0, 0, 4)); SAY(texture(over(0)));
  SAY(texture({cudaResourceType(7)})); SAY(texture({cudaResourceTypeMipmappedArray}));
  SAY(texture(over(p, FLOAT, 4096))); SAY(texture(over(p, FLOAT, 4096), 1, 0, 1, 1)); SAY(texture(over(p, BYTE, 4096), 1)); SAY(texture(over(p, INT, 4096), 0, 1));
  SAY(texture(over(p, FLOAT, 0))); SAY(texture(over(p, FLOAT, 6))); SAY(texture(over(p, FLOAT, 8192))); SAY(texture(over(p, FLOAT, 64 << 20)));
  SAY(texture(over(p, BYTE, 1ull << 32))); SAY(texture(over(p + 4, FLOAT, 64))); SAY(texture(over(p + 256, FLOAT, 64))); SAY(texture(over(p + 512, FLOAT, 64)));
  SAY(texture(over(0, FLOAT, 64))); SAY(texture(over((void*)((size_t)host & ~511), FLOAT, 64))); SAY(texture(over(pinned, FLOAT, 64)));
  SAY(texture(over(p, {32, 32, 32, 0, F}, 96))); SAY(texture(over(p, {}, 64)));
  SAY(texture(over(p, FLOAT, 8, 8, 512), 1)); SAY(texture(over(p, FLOAT, 8, 8, 32))); SAY(texture(over(p, FLOAT, 8, 8, 48))); SAY(texture(over(p, FLOAT, 16, 8, 32)));
  SAY(texture(over(p + 32, FLOAT, 8, 8, 32))); SAY(texture(over(p + 256, FLOAT, 8, 8, 32))); SAY(texture(over(p, FLOAT, 0, 8, 32))); SAY(texture(over(p, FLOAT, 8, 0, 32)));
  SAY(texture(over(p, FLOAT, 8, 16, 512))); SAY(texture(over(p, BYTE, 8, 70000, 32))); SAY(texture(over(p, BYTE, 8, 8, 32), 1));
  SAY(surface(over(writable))); SAY(surface(over(floats))); SAY(surface(over(0))); SAY(surface(over(p, FLOAT, 64))); SAY(surface(over(p, FLOAT, 8, 8, 32)));
  cudaTextureObject_t t;
  cudaResourceDesc r = over(floats);
  cudaTextureDesc d = {};
  cudaResourceViewDesc view = {cudaResViewFormatUnsignedInt1, 8, 8}, seen = {};
  SAY(cudaCreateTextureObject(0, &r, &d, 0)); SAY(cudaCreateTextureObject(&t, 0, &d, 0)); SAY(cudaCreateTextureObject(&t, &r, 0, 0));
  SAY(cudaCreateTextureObject(&t, &r, &d, 0)); SAY(cudaGetTextureObjectResourceViewDesc(&seen, t));
  SAY(cudaDestroyTextureObject(t)); SAY(cudaDestroyTextureObject(t)); SAY(cudaGetTextureObjectTextureDesc(&d, t)); SAY(cudaGetTextureObjectResourceDesc(&r, 0));
  SAY(cudaDestroyTextureObject(0)); SAY(cudaDestroySurfaceObject(0));
  r = over(floats), d = {};
  SAY(cudaCreateTextureObject(&t, &r, &d, &view)); SAY(cudaGetTextureObjectResourceViewDesc(&seen, t)); SAY(cudaDestroyTextureObject(t));
  printf("  view %d %zu %zu\n", seen.format, seen.width, seen.height);
  view.format = cudaResViewFormatFloat2;
  SAY(cudaCreateTextureObject(&t, &r, &d, &view));
  view = {cudaResViewFormatFloat1, 4, 8};
  SAY(cudaCreateTextureObject(&t, &r, &d, &view));
  r = over(p, FLOAT, 64);
  SAY(cudaCreateTextureObject(&t, &r, &d, &view));
  size_t most = 0;
  SAY(cudaDeviceGetTexture1DLinearMaxWidth(&most, &FLOAT, 0));
  printf("  %zu\n", most);
  for (cudaArray_t it : {floats, bytes, ints, halves, writable, unit}) (void)cudaFreeArray(it);
  (void)cudaFree(p), (void)cudaFreeHost(pinned);
}

void limits() {
  cudaDeviceProp p;
  (void)cudaGetDeviceProperties(&p, 0);
  for (int* it = p.maxTexture2D; it < p.maxSurfaceCubemapLayered + 2; it++) printf("%d ", *it);
  printf("and %d %d\n", p.maxTexture1D, p.maxTexture1DMipmap);
  for (int id = 21, value; id <= 77; id++) {
    bool is_other = (id > 29 && id < 42) || id == 44 || id == 50 || id == 75 || id == 76;
    if (!is_other && !cudaDeviceGetAttribute(&value, cudaDeviceAttr(id), 0)) printf("%d=%d ", id, value);
  }
  puts("");
}

int main() {
  setvbuf(stdout, 0, _IOLBF, 0);
  limits(), allocating(), objects(), copying();
}
