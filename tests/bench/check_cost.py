#!/usr/bin/env python3
"""What `check` and `trace` cost beside a plain CPU run: check_cost.py WARPDECK [KERNELS.cuh ...]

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


def each_way(text: str, *ways: str) -> list[dict[str, list[float]]]:
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, "kernels.cu")
        source.write_text(text)
        return [emulate(sys.argv[1], way, source, 2) for way in ways]


def print_means(title: str, rows: list[tuple[float, float]]) -> None:
    print(f"{title:27}" + "".join(f" {math.prod(column) ** (1 / len(rows)):8.2f}" for column in zip(*rows)))


def main() -> None:
    every = []
    for kernels in [*map(Path, sys.argv[2:])] or [*sorted(HERE.glob("kernels/*.cuh")), HERE / "checked.cuh"]:
        text = cuda_program(kernels.read_text())
        assert CLEAR in text
        text = text.replace(CLEAR, f"cudaFree(buffers[2]), cudaMalloc(&buffers[2], bytes), {CLEAR}")
        run, check, trace = each_way(text, "run", "check", "trace")
        rows = {name: (check[name][0] / cpu, trace[name][0] / cpu) for name, (cpu, *_) in run.items()}
        print(f"\n{kernels.name:18} {'run ms':>8} {'check':>8} {'trace':>8}")
        for name, (checked, traced) in rows.items():
            print(f"{name:18} {run[name][0] * 1e3:8.1f} {checked:8.1f} {traced:8.1f}")
        print_means("geometric mean", [*rows.values()])
        every += rows.values()
    print()
    print_means(f"all {len(every)}", every)
    seconds, peak = each_way(SCATTERED, "check")[0]["scatter"]
    print(f"20 million scattered stores under check: {seconds:.1f} s, {peak:.0f} MiB")


if __name__ == "__main__":
    main()
