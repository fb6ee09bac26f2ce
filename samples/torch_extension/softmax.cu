// A PyTorch extension: the softmax of each row. train.py builds it and calls it.
#include <ATen/core/Tensor.h>
#include <ATen/ops/empty_like.h>
#include <c10/cuda/CUDAStream.h>
#include <torch/library.h>

// One thread for each row.
__global__ void softmax_rows(const float* x, float* y, int rows, int columns) {
  int row = blockIdx.x * blockDim.x + threadIdx.x;
  if (row >= rows) return;
  // expf overflows past 88, so each row is first shifted down by its largest value.
  float largest = -INFINITY;
  for (int c = 0; c < columns; c++) largest = fmaxf(largest, x[row * columns + c]);
  float sum = 0;
  for (int c = 0; c < columns; c++) {
    float power = expf(x[row * columns + c] - largest);
    y[row * columns + c] = power;
    sum += power;
  }
  for (int c = 0; c < columns; c++) y[row * columns + c] /= sum;
}

at::Tensor softmax(const at::Tensor& x) {
  TORCH_CHECK(x.is_cuda() && x.dim() == 2 && x.is_contiguous(), "x must be a contiguous matrix on a GPU");
  at::Tensor y = at::empty_like(x);
  int rows = x.size(0);
  int columns = x.size(1);
  const int threads = 64;
  softmax_rows<<<(rows + threads - 1) / threads, threads, 0, c10::cuda::getCurrentCUDAStream()>>>(
      x.data_ptr<float>(), y.data_ptr<float>(), rows, columns);
  return y;
}

// This makes it torch.ops.sample.softmax.
TORCH_LIBRARY(sample, module) { module.def("softmax", softmax); }
