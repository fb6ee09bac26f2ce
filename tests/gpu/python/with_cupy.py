import cupy as cp

gather = cp.RawKernel(r"""
extern "C" __global__ void gather(const float* const* rows, int count, int n, float* out) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  float sum = 0;
  for (int row = 0; row < count; row++) sum += rows[row][i] * (row + 1);
  out[i] = sum;
}
""", "gather")

rows = [cp.arange(200, dtype=cp.float32) / (row + 3) for row in range(3)]
table = cp.array([row.data.ptr for row in rows], dtype=cp.uint64)
out = cp.zeros(200, dtype=cp.float32)
for count in (2, 3):
    gather((2,), (128,), (table, cp.int32(count), cp.int32(200), out))
print("sum", float(out.sum()))
