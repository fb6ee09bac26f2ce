// A PyTorch extension: the softmax of each row. train.py builds it and calls it.
#include <ATen/core/Tensor.h>
#include <ATen/ops/empty_like.h>
#include <c10/cuda/CUDAStream.h>
#include <torch/library.h>

// One thread for each row.
__global__ void softmax_rows(const float* x, float* y, int rows, int cols) {
  int row = blockIdx.x * blockDim.x + threadIdx.x;
  if (row >= rows) return;
  // expf overflows past 88, so the row's largest value is taken off first.
  float largest = -INFINITY;
  for (int c = 0; c < cols; c++) largest = fmaxf(largest, x[row * cols + c]);
  float sum = 0;
  for (int c = 0; c < cols; c++) {
    float power = expf(x[row * cols + c] - largest);
    y[row * cols + c] = power;
    sum += power;
  }
  for (int c = 0; c < cols; c++) y[row * cols + c] /= sum;
}

at::Tensor softmax(const at::Tensor& x) {
  TORCH_CHECK(x.is_cuda() && x.dim() == 2 && x.is_contiguous());
  at::Tensor y = at::empty_like(x);
  int rows = x.size(0), cols = x.size(1);
  int threads = 64, blocks = (rows + threads - 1) / threads;
  cudaStream_t stream = c10::cuda::getCurrentCUDAStream();
  softmax_rows<<<blocks, threads, 0, stream>>>(x.data_ptr<float>(),
                                               y.data_ptr<float>(), rows, cols);
  return y;
}

// This makes it torch.ops.sample.softmax.
TORCH_LIBRARY(sample, module) { module.def("softmax", softmax); }
