// Makes a texture of any kind from bytes, and reads it at some points.
#include <algorithm>
#include <cstdio>
#include <cstring>
#include <vector>

enum Way {
  FETCH, D1, D2, D3, LAYERS1, LAYERS2, CUBE, CUBES,
  LOD1, LOD2, LOD3, LOD_LAYERS1, LOD_LAYERS2, LOD_CUBE, LOD_CUBES,
  GRAD1, GRAD2, GRAD3, GRAD_LAYERS2, GRAD_CUBE, GATHER_X, GATHER_Y, GATHER_W,
};

struct Case {
  Way way;
  cudaResourceType memory;
  cudaChannelFormatKind kind;
  int bits, channels, width, height, depth, flags, levels;
  cudaTextureDesc sampler;
};

struct Point {
  float x, y, z;
  int layer;
  float level, dx[3], dy[3];
};

template <class T>
__global__ void fetch(cudaTextureObject_t t, Way way, const Point* points, T* out, int count) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= count) return;
  Point p = points[i];
  float2 dx2 = {p.dx[0], p.dx[1]}, dy2 = {p.dy[0], p.dy[1]};
  float4 dx = {p.dx[0], p.dx[1], p.dx[2], 0}, dy = {p.dy[0], p.dy[1], p.dy[2], 0};
  switch (way) {
    case FETCH: out[i] = tex1Dfetch<T>(t, p.layer); break;
    case D1: out[i] = tex1D<T>(t, p.x); break;
    case D2: out[i] = tex2D<T>(t, p.x, p.y); break;
    case D3: out[i] = tex3D<T>(t, p.x, p.y, p.z); break;
    case LAYERS1: out[i] = tex1DLayered<T>(t, p.x, p.layer); break;
    case LAYERS2: out[i] = tex2DLayered<T>(t, p.x, p.y, p.layer); break;
    case CUBE: out[i] = texCubemap<T>(t, p.x, p.y, p.z); break;
    case CUBES: out[i] = texCubemapLayered<T>(t, p.x, p.y, p.z, p.layer); break;
    case LOD1: out[i] = tex1DLod<T>(t, p.x, p.level); break;
    case LOD2: out[i] = tex2DLod<T>(t, p.x, p.y, p.level); break;
    case LOD3: out[i] = tex3DLod<T>(t, p.x, p.y, p.z, p.level); break;
    case LOD_LAYERS1: out[i] = tex1DLayeredLod<T>(t, p.x, p.layer, p.level); break;
    case LOD_LAYERS2: out[i] = tex2DLayeredLod<T>(t, p.x, p.y, p.layer, p.level); break;
    case LOD_CUBE: out[i] = texCubemapLod<T>(t, p.x, p.y, p.z, p.level); break;
    case LOD_CUBES: out[i] = texCubemapLayeredLod<T>(t, p.x, p.y, p.z, p.layer, p.level); break;
    case GRAD1: out[i] = tex1DGrad<T>(t, p.x, dx.x, dy.x); break;
    case GRAD2: out[i] = tex2DGrad<T>(t, p.x, p.y, dx2, dy2); break;
    case GRAD3: out[i] = tex3DGrad<T>(t, p.x, p.y, p.z, dx, dy); break;
    case GRAD_LAYERS2: out[i] = tex2DLayeredGrad<T>(t, p.x, p.y, p.layer, dx2, dy2); break;
    case GRAD_CUBE: out[i] = texCubemapGrad<T>(t, p.x, p.y, p.z, dx, dy); break;
    case GATHER_X: out[i] = tex2Dgather<T>(t, p.x, p.y, 0); break;
    case GATHER_Y: out[i] = tex2Dgather<T>(t, p.x, p.y, 1); break;
    case GATHER_W: out[i] = tex2Dgather<T>(t, p.x, p.y, 3); break;
  }
}

// That of a level. Layers and faces do not shrink.
inline cudaExtent extent_of(const Case& c, int level) {
  bool stacked = c.flags & (cudaArrayLayered | cudaArrayCubemap);
  return make_cudaExtent(std::max(c.width >> level, 1), std::max(c.height >> level, 1),
                         std::max(stacked ? c.depth : c.depth >> level, 1));
}

inline size_t bytes_of(const Case& c) {
  size_t count = 0;
  for (int level = 0; level < c.levels; level++) {
    cudaExtent e = extent_of(c, level);
    count += e.width * e.height * e.depth;
  }
  return count * c.bits / 8 * c.channels;
}

// Fills `out`, and returns the first error. `texels` has each level in turn.
inline cudaError_t read_texture(const Case& c, const char* texels, const std::vector<Point>& points, uint4* out) {
  int n = c.channels, size = c.bits / 8 * n, count = points.size();
  cudaChannelFormatDesc format = cudaCreateChannelDesc(c.bits, n > 1 ? c.bits : 0, n > 2 ? c.bits : 0, n > 3 ? c.bits : 0, c.kind);
  cudaExtent whole = make_cudaExtent(c.width, c.height, c.depth);
  cudaResourceDesc resource = {c.memory};
  cudaArray_t array = 0;
  cudaMipmappedArray_t mipmap = 0;
  char* flat = 0;
  size_t pitch, row = c.width * size;
  if (c.memory == cudaResourceTypeLinear) {
    (void)cudaMalloc(&flat, row + 64);
    (void)cudaMemset(flat, 0x33, row + 64);
    (void)cudaMemcpy(flat, texels, row, cudaMemcpyHostToDevice);
    resource.res.linear = {flat, format, row};
  } else if (c.memory == cudaResourceTypePitch2D) {
    (void)cudaMallocPitch(&flat, &pitch, row, c.height);
    (void)cudaMemcpy2D(flat, pitch, texels, row, row, c.height, cudaMemcpyHostToDevice);
    resource.res.pitch2D = {flat, format, whole.width, whole.height, pitch};
  } else {
    if (c.memory == cudaResourceTypeArray) {
      (void)cudaMalloc3DArray(&array, &format, whole, c.flags);
      resource.res.array.array = array;
    } else {
      (void)cudaMallocMipmappedArray(&mipmap, &format, whole, c.levels, c.flags);
      resource.res.mipmap.mipmap = mipmap;
    }
    for (int level = 0; level < c.levels; level++) {
      cudaMemcpy3DParms copy = {};
      cudaExtent e = copy.extent = extent_of(c, level);
      copy.dstArray = array;
      if (mipmap) (void)cudaGetMipmappedArrayLevel(&copy.dstArray, mipmap, level);
      copy.srcPtr = make_cudaPitchedPtr((void*)texels, e.width * size, e.width, e.height);
      copy.kind = cudaMemcpyHostToDevice;
      (void)cudaMemcpy3D(&copy);
      texels += e.width * e.height * e.depth * size;
    }
  }
  cudaTextureObject_t texture = 0;
  (void)cudaCreateTextureObject(&texture, &resource, &c.sampler, 0);
  cudaError_t error = cudaGetLastError();
  if (!error) {
    Point* at;
    uint4* got;
    (void)cudaMalloc(&at, count * sizeof(Point));
    (void)cudaMalloc(&got, count * sizeof(uint4));
    (void)cudaMemcpy(at, points.data(), count * sizeof(Point), cudaMemcpyHostToDevice);
    int blocks = (count + 127) / 128;
    if (c.kind >= cudaChannelFormatKindFloat || c.sampler.readMode == cudaReadModeNormalizedFloat)
      fetch<<<blocks, 128>>>(texture, c.way, at, (float4*)got, count);
    else if (c.kind == cudaChannelFormatKindSigned)
      fetch<<<blocks, 128>>>(texture, c.way, at, (int4*)got, count);
    else
      fetch<<<blocks, 128>>>(texture, c.way, at, got, count);
    error = cudaMemcpy(out, got, count * sizeof(uint4), cudaMemcpyDeviceToHost);
    (void)cudaDestroyTextureObject(texture);
    (void)cudaFree(at), (void)cudaFree(got);
  }
  (void)cudaFree(flat), (void)cudaFreeArray(array), (void)cudaFreeMipmappedArray(mipmap);
  (void)cudaGetLastError();
  return error;
}
