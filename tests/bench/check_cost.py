#!/usr/bin/env python3
"""What `check` costs beside a plain CPU run: check_cost.py WARPDECK [KERNELS.cuh ...]

The kernels are written and timed as for emulator.py. Each launch gets a new output buffer, so all are checked.
"""

import math
import sys
import tempfile
from pathlib import Path

from emulator import HERE, cuda_program, emulate

CLEAR = "cudaMemset(buffers[2], 0, bytes);"
SCATTERED = """
#include <cstdio>
#include <ctime>
#include <sys/resource.h>
const unsigned COUNT = 20000000;
__global__ void scatter(unsigned* v) {
  unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < COUNT) v[i * 2654435761ull % COUNT] = i;
}
int main() {
  unsigned* v;
  cudaMalloc(&v, COUNT * sizeof *v);
  scatter<<<COUNT / 256 + 1, 256>>>(v);
  cudaFree(v);
  rusage usage;
  getrusage(RUSAGE_SELF, &usage);
  printf("scatter %g %ld\\n", double(clock()) / CLOCKS_PER_SEC, usage.ru_maxrss / 1024);
}
"""


def both_ways(text: str) -> list[dict[str, list[float]]]:
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, "kernels.cu")
        source.write_text(text)
        return [emulate(sys.argv[1], way, source, 2) for way in ("run", "check")]


def mean(ratios: list[float]) -> float:
    return math.prod(ratios) ** (1 / len(ratios))


def main() -> None:
    every = []
    for kernels in [*map(Path, sys.argv[2:])] or [*sorted(HERE.glob("kernels/*.cuh")), HERE / "checked.cuh"]:
        text = cuda_program(kernels.read_text())
        assert CLEAR in text
        run, check = both_ways(text.replace(CLEAR, f"cudaFree(buffers[2]), cudaMalloc(&buffers[2], bytes), {CLEAR}"))
        ratios = {name: check[name][0] / run[name][0] for name in run}
        print(f"\n{kernels.name:18} {'run ms':>8} {'check':>8}")
        for name, ratio in ratios.items():
            print(f"{name:18} {run[name][0] * 1e3:8.1f} {ratio:8.1f}")
        print(f"{'geometric mean':27} {mean([*ratios.values()]):8.2f}")
        every += ratios.values()
    print(f"\n{f'all {len(every)}':27} {mean(every):8.2f}")
    seconds, peak = both_ways(SCATTERED)[1]["scatter"]
    print(f"20 million scattered stores under check: {seconds:.1f} s, {peak:.0f} MiB")


if __name__ == "__main__":
    main()
