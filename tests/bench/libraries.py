#!/usr/bin/env python3
"""Times a 2,048³ Sgemm and transforms of 2²⁰ points on the CPU, beside NumPy: libraries.py WARPDECK

Each figure is the least wall time of five calls, on two threads.
"""

import os
import sys
import tempfile
import timeit
from pathlib import Path

from emulator import emulate

PROGRAM = """
#include <cublas_v2.h>
#include <cufft.h>
#include <chrono>
#include <cstdio>
#include <vector>
template <class Call> void measure(const char* name, Call call) {
  double least = 1e30;
  for (int run = 0; run < 5; ++run) {
    auto began = std::chrono::steady_clock::now();
    if (call() || cudaDeviceSynchronize()) exit(1);
    least = fmin(least, std::chrono::duration<double>(std::chrono::steady_clock::now() - began).count());
  }
  printf("%s %g\\n", name, least);
}
int main() {
  const int n = 2048;
  std::vector<float> ones(n * n, 1);
  float *a, *c, one = 1, zero = 0, corner;
  cudaMalloc(&a, n * n * 4), cudaMalloc(&c, n * n * 4), cudaMemcpy(a, ones.data(), n * n * 4, cudaMemcpyHostToDevice);
  cublasHandle_t handle;
  cufftHandle both, real;
  cublasCreate(&handle), cufftPlan1d(&both, 1 << 20, CUFFT_C2C, 1), cufftPlan1d(&real, 1 << 20, CUFFT_R2C, 1);
  measure("sgemm", [&] { return cublasSgemm(handle, CUBLAS_OP_N, CUBLAS_OP_N, n, n, n, &one, a, n, a, n, &zero, c, n); });
  cudaMemcpy(&corner, c + n * n - 1, 4, cudaMemcpyDeviceToHost);
  measure("complex", [&] { return cufftExecC2C(both, (cufftComplex*)a, (cufftComplex*)c, CUFFT_FORWARD); });
  measure("real", [&] { return cufftExecR2C(real, a, (cufftComplex*)c); });
  return corner != n;
}
"""


def main() -> None:
    os.environ["OPENBLAS_NUM_THREADS"] = "2"
    import numpy

    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, "libraries.cu")
        source.write_text(PROGRAM)
        ours = emulate(sys.argv[1], "run", source, 2)
    square, reals, signal = numpy.ones((2048, 2048), "f"), numpy.ones(1 << 20, "f"), numpy.ones(1 << 20, "F")
    peers = {"sgemm": lambda: square @ square, "complex": lambda: numpy.fft.fft(signal), "real": lambda: numpy.fft.rfft(reals)}
    print(f"{'':8} {'ms':>8} {'NumPy ms':>8} {'ratio':>8}")
    for name, call in peers.items():
        peer = min(timeit.repeat(call, number=1, repeat=5))
        print(f"{name:8} {ours[name][0] * 1e3:8.1f} {peer * 1e3:8.1f} {ours[name][0] / peer:8.2f}")


if __name__ == "__main__":
    main()
