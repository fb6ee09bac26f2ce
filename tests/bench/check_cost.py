#!/usr/bin/env python3
"""What `check` and `trace` cost beside a plain CPU run: check_cost.py WARPDECK [ROUNDS]"""

import math
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

WAYS = {"run": ["run", "--on", "cpu"], "check": ["check", "--on", "cpu"], "trace": ["trace"]}
MANY_BLOCKS = """
#include <cstdio>
#include <cstdlib>
#include <sys/resource.h>
__global__ void count(unsigned* total) {
  __shared__ unsigned row[32];
  row[threadIdx.x] = 1;
  __syncthreads();
  __threadfence();
  if (threadIdx.x == 0) atomicAdd(total, row[31]);
}
int main(int, char** argv) {
  unsigned* total;
  cudaMalloc(&total, sizeof *total);
  cudaMemset(total, 0, sizeof *total);
  count<<<atoi(argv[1]), 32>>>(total);
  cudaFree(total);
  rusage usage;
  getrusage(RUSAGE_SELF, &usage);
  printf("peak %ld\\n", usage.ru_maxrss);
}
"""


def output(way, source, *arguments):
    command = [sys.argv[1], *WAYS[way], source, "--", *arguments]
    environment = os.environ | {"NVCC_APPEND_FLAGS": "-O2"}
    ended = subprocess.run(command, env=environment, capture_output=True, text=True)
    # The exit code says little: `check` rightly finds that throughput.cu frees nothing.
    return ended.stdout or sys.exit(ended.stderr)


def times(folder):
    # CPU time, summed over the workers, hardly depends on what else the machine is doing.
    text = Path(__file__).with_name("throughput.cu").read_text()
    text, starts = re.subn(r"auto start = .*", "auto start = clock();", text)
    text, ends = re.subn(r"best = fmin.*", "best = fmin(best, (clock() - start) * 1e3 / CLOCKS_PER_SEC);", text)
    assert starts == ends == 1
    source = folder / "throughput.cu"
    source.write_text(text)
    best = {way: {} for way in WAYS}
    for _ in range(int(sys.argv[2]) if len(sys.argv) > 2 else 3):
        for way in WAYS:
            text = output(way, source)
            for kernel, ms in re.findall(r"^(\w+) +kernel +([\d.]+) ms", text, re.M):
                best[way][kernel] = min(float(ms), best[way].get(kernel, math.inf))
    plain = best["run"]
    for way, ms in best.items():
        each = "  ".join(f"{name} {ms[name]:.0f} ms ({ms[name] / plain[name]:.1f}x)" for name in ms)
        print(f"{way:5}  {each}  all {sum(ms.values()) / sum(plain.values()):.1f}x")


def memory(folder):
    source = folder / "many_blocks.cu"
    source.write_text(MANY_BLOCKS)
    output("run", source, "1")  # The compiler's memory would count as the program's.
    for way in WAYS:
        for blocks in ("1000", "1000000"):
            peak = int(re.search(r"peak (\d+)", output(way, source, blocks))[1])
            print(f"{way:5}  {blocks:>7} blocks  {peak / 1024:.0f} MiB")


with tempfile.TemporaryDirectory() as name:
    times(Path(name))
    memory(Path(name))
