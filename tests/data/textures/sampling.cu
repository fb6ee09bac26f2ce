// Reads seeded textures of every kind at seeded points, and prints a hash of each one's results.
#include <cuda_fp16.h>

#include <cstdint>

#include "fetch.h"

const cudaChannelFormatKind S = cudaChannelFormatKindSigned, U = cudaChannelFormatKindUnsigned, F = cudaChannelFormatKindFloat;
const cudaResourceType ARRAY = cudaResourceTypeArray, MIPMAP = cudaResourceTypeMipmappedArray;
const int POINTS = 256;
uint64_t state;

uint32_t next() { return (state = state * 6364136223846793005 + 1442695040888963407) >> 32; }
float between(float low, float high) { return low + (high - low) * (next() / 4294967296.0); }

// With a tolerance, it prints that and the first few results.
void show(const char* name, Case c, float tolerance = 0) {
  static int number;
  state = ++number;
  std::vector<char> texels(bytes_of(c));
  for (size_t at = 0; at < texels.size(); at += c.bits / 8) {
    float real = between(-1, 1) * (1 << next() % 8);
    half small = real;
    uint32_t whole = next();
    memcpy(&texels[at], c.kind != F ? (void*)&whole : c.bits == 16 ? (void*)&small : &real, c.bits / 8);
  }
  std::vector<Point> points(POINTS);
  bool is_cube = c.flags & cudaArrayCubemap, is_unit = c.sampler.normalizedCoords;
  auto along = [&](int size) { return is_cube ? between(-1, 1) : is_unit ? between(-1.25, 2.25) : between(-2, size + 2); };
  for (Point& p : points) {
    p = {along(c.width), along(c.height), along(c.depth)};
    p.layer = int(next() % ((c.way == FETCH ? c.width : is_cube ? c.depth / 6 : c.depth) + 2)) - 1;
    p.level = between(-0.5, c.levels);
    for (int axis = 0; tolerance && axis < 3; axis++) p.dx[axis] = between(-2, 2) / c.width, p.dy[axis] = between(-2, 2) / c.width;
  }
  uint4 got[POINTS] = {};
  cudaError_t error = read_texture(c, texels.data(), points, got);
  if (tolerance) {
    printf("%s %g", name, tolerance);
    for (int i = 0; i < 64; i++)
      if (i % 4 < c.channels) printf(" %.4f", ((float*)got)[i]);
    puts("");
    return;
  }
  uint64_t hash = 14695981039346656037u;
  for (uint4 it : got)
    for (uint32_t word : {it.x, it.y, it.z, it.w}) hash = (hash ^ word) * 1099511628211;
  const cudaTextureDesc& s = c.sampler;
  printf("%s way %d, %dx%c%d, mode %d, filter %d %d, read %d, unit %d: %d %016llx\n", name, c.way, c.channels, "suf"[c.kind], c.bits,
         s.addressMode[0], s.filterMode, s.mipmapFilterMode, s.readMode, is_unit, error, (unsigned long long)hash);
}

cudaTextureDesc sampler(int mode, int filter, int read, int unit) {
  cudaTextureAddressMode m = cudaTextureAddressMode(mode);
  return {{m, m, m}, cudaTextureFilterMode(filter), cudaTextureReadMode(read), 0, {0.25, 0.5, 1, 0}, unit};
}

int main() {
  struct { cudaChannelFormatKind kind; int bits; } formats[] = {{F, 32}, {F, 16}, {U, 8}, {S, 8}, {U, 16}, {S, 16}, {U, 32}, {S, 32}};
  struct { Way way; int width, height, depth, flags; } shapes[] = {
      {D1, 37, 0, 0, 0}, {D2, 13, 16, 0, 0}, {D3, 5, 8, 7, 0}, {LAYERS1, 9, 0, 3, cudaArrayLayered}, {LAYERS2, 6, 5, 3, cudaArrayLayered}};
  for (auto [kind, bits] : formats) {
    bool is_short = kind != F && bits < 32;
    for (int channels : {1, 2, 4})
      for (int read = 0; read <= is_short; read++) {
        show("linear", {FETCH, cudaResourceTypeLinear, kind, bits, channels, 50, 0, 0, 0, 1, sampler(1, 0, read, 0)});
        for (int filter = 0; filter <= (kind == F || read); filter++) {
          show("pitched", {D2, cudaResourceTypePitch2D, kind, bits, channels, 11, 6, 0, 0, 1, sampler(1, filter, read, 0)});
          show("array", {D3, ARRAY, kind, bits, channels, 4, 5, 3, 0, 1, sampler(3, filter, read, 0)});
        }
        show("gather", {channels == 4 ? GATHER_W : Way(GATHER_X + channels - 1), ARRAY, kind, bits, channels, 7, 9, 0, cudaArrayTextureGather, 1, sampler(0, 0, read, 1)});
      }
  }
  for (auto [way, width, height, depth, flags] : shapes)
    for (int filter : {0, 1}) {
      for (int mode = 0; mode < 4; mode++)
        for (int unit : {0, 1}) show("modes", {way, ARRAY, F, 32, 2, width, height, depth, flags, 1, sampler(mode, filter, 0, unit)});
      for (int between_levels : {0, 1}) {
        Case c = {Way(way - D1 + LOD1), MIPMAP, F, 32, 1, width, height, depth, flags, 3, sampler(0, filter, 0, 1)};
        c.sampler.mipmapFilterMode = cudaTextureFilterMode(between_levels), c.sampler.maxMipmapLevelClamp = 2;
        show("mipmap", c);
        c.kind = U, c.bits = 8, c.channels = 4, c.sampler.readMode = cudaReadModeNormalizedFloat;
        c.sampler.mipmapLevelBias = 0.3, c.sampler.minMipmapLevelClamp = 0.25, c.sampler.maxMipmapLevelClamp = 1.6;
        c.sampler.disableTrilinearOptimization = 1;
        show("clamped mipmap", c);
      }
    }
  for (int filter : {0, 1})
    for (int mode : {0, 1})
      for (int seamless : {0, 1}) {
        Case c = {CUBE, ARRAY, F, 32, 1, 8, 8, 6, cudaArrayCubemap, 1, sampler(mode, filter, 0, 1)};
        c.sampler.seamlessCubemap = seamless;
        show(seamless ? "seamless" : "cube", c);
        c.way = LOD_CUBES, c.memory = MIPMAP, c.depth = 18, c.flags |= cudaArrayLayered, c.levels = 2, c.sampler.maxMipmapLevelClamp = 1;
        show(seamless ? "seamless" : "cube", c);
      }
  // A larger texture's coordinates keep more bits.
  for (int width : {8191, 8192, 8193, 16385, 32767, 32768, 32769, 65535, 65537})
    show("wide", {D1, ARRAY, F, 32, 1, width, 0, 0, 0, 1, sampler(0, 1, 0, 1)});
  for (int filter : {0, 1}) {
    Case c = {D2, ARRAY, U, 8, 4, 16, 16, 0, 0, 1, sampler(1, filter, 1, 0)};
    c.sampler.sRGB = 1;
    show("sRGB", c, 0.004);
  }
  for (auto [way, width, height, depth, flags] : shapes) {
    if (way == LAYERS1) continue;
    Case c = {way == LAYERS2 ? GRAD_LAYERS2 : Way(way - D1 + GRAD1), MIPMAP, U, 8, 1, width, height, depth, flags, 3, sampler(0, 1, 1, 1)};
    c.sampler.mipmapFilterMode = cudaFilterModeLinear, c.sampler.maxMipmapLevelClamp = 2;
    show("gradients", c, 0.01);
  }
}
