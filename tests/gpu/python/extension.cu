// A PyTorch extension whose kernel has a pointer in a structure, and both kinds of variable.
#include <ATen/core/Tensor.h>
#include <torch/library.h>

__constant__ float weights[3];
__device__ int launches;

struct Row {
  int length;
  const float* values;
};

template <class T>
__global__ void smooth(Row in, T* out, float gain) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i == 0) launches++;
  if (i >= in.length) return;
  float sum = 0;
  for (int k = -1; k <= 1; k++) {
    if (i + k >= 0 && i + k < in.length) sum += weights[k + 1] * in.values[i + k];
  }
  out[i] = gain * sum;
}

void smooth_into(const at::Tensor& x, const at::Tensor& y, double gain) {
  float host[3] = {0.25f, 0.5f, 0.25f};
  cudaMemcpyToSymbol(weights, host, sizeof host);
  Row row = {int(x.numel()), x.data_ptr<float>()};
  smooth<<<(x.numel() + 127) / 128, 128>>>(row, y.data_ptr<float>(), float(gain));
}

TORCH_LIBRARY(checks, m) { m.def("smooth_into", smooth_into); }
