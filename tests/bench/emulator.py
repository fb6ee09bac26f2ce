#!/usr/bin/env python3
"""Times the emulator: beside PoCL, beside another build, on two workers, and on small and repeated launches.

    micromamba create -p DIR -c conda-forge pocl pyopencl numpy
    DIR/bin/python emulator.py WARPDECK [--old OTHER_WARPDECK] [KERNELS.cuh ...]

A file of kernels is built as CUDA and as OpenCL. KERNEL(name, grid x, grid y, block x, block y) has inputs
a and b and an output c, of 1 << 23 floats each. A kernel's figure is the best of four launches. Each gets new
inputs and a cleared output, so none can be skipped as a repeat. A ratio above 1 means that warpdeck was slower.
"""

import argparse
import math
import os
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

HERE = Path(__file__).parent
ELEMENTS = 1 << 23
RUNS = 4
# Linux adds another thread's time to the process's only at a tick or once that thread has stopped.
SETTLING = 0.002

# OpenCL 1.2 has no shuffle, so there the lanes pass values through local memory.
OPENCL = """
#define KERNEL(name, ...) __kernel void name(__global const float* a, __global const float* b, __global float* c)
#define GLOBAL __global
#define EACH(get) ((uint3)((uint)get(0), (uint)get(1), (uint)get(2)))
#define threadIdx EACH(get_local_id)
#define blockIdx EACH(get_group_id)
#define blockDim EACH(get_local_size)
#define gridDim EACH(get_num_groups)
#define __shared__ __local
#define __syncthreads() barrier(CLK_LOCAL_MEM_FENCE)
#define atomicAdd atomic_add
#define STORE_HALF(value, index, array) vstore_half(value, index, (__local half*)array)
#define LOAD_HALF(index, array) vload_half(index, (__local half*)array)
#define SHUFFLES(threads) __local float passed[threads]
#define ADD_FROM_LANE(sum, mask) { passed[threadIdx.x] = sum; __syncthreads(); sum += passed[threadIdx.x ^ mask]; __syncthreads(); }
""" + "".join(f"#define {name}f {name}\n" for name in "exp log sqrt rsqrt tanh erf fmin fmax fabs sin cos pow floor".split())

CUDA = """
#include <chrono>
#include <cstdio>
#include <ctime>
#include <cuda_fp16.h>
#include <thread>
#include <vector>
#define KERNEL(name, ...) extern "C" __global__ void name(const float* a, const float* b, float* c)
#define GLOBAL
#define STORE_HALF(value, index, array) (((__half*)array)[index] = __float2half(value))
#define LOAD_HALF(index, array) __half2float(((__half*)array)[index])
#define SHUFFLES(threads)
#define ADD_FROM_LANE(sum, mask) sum += __shfl_xor_sync(~0u, sum, mask)
@KERNELS@
int main(int argc, char** argv) {
  const size_t count = @ELEMENTS@, bytes = count * sizeof(float);
  std::vector<float> inputs[2], result(count);
  for (size_t which = 0; which < 2; ++which)
    for (size_t i = 0; i < count + @RUNS@; ++i) inputs[which].push_back(i * (37 + which * 16) % 1009 / 1024.f);
  float* buffers[3];
  for (float*& buffer : buffers) cudaMalloc(&buffer, bytes);
  auto measure = [&](const char* name, auto kernel, dim3 grid, dim3 block) {
    if (argc > 1 && !strstr(argv[1], name)) return;
    double cpu = 1e30, wall = 1e30, sum = 0;
    for (int run = 0; run < @RUNS@; ++run) {
      for (int which : {0, 1}) cudaMemcpy(buffers[which], &inputs[which][run], bytes, cudaMemcpyHostToDevice);
      cudaMemset(buffers[2], 0, bytes);
      cudaDeviceSynchronize();
      clock_t start = clock();
      auto began = std::chrono::steady_clock::now();
      kernel<<<grid, block>>>(buffers[0], buffers[1], buffers[2]);
      cudaDeviceSynchronize();
      wall = fmin(wall, std::chrono::duration<double>(std::chrono::steady_clock::now() - began).count());
      std::this_thread::sleep_for(std::chrono::duration<double>(@SETTLING@));
      cpu = fmin(cpu, double(clock() - start) / CLOCKS_PER_SEC);
    }
    cudaMemcpy(result.data(), buffers[2], bytes, cudaMemcpyDeviceToHost);
    for (float value : result) sum += value;
    printf("%s %.9g %.9g %.9g\\n", name, cpu, wall, sum);
  };
  @LAUNCHES@
  for (float* buffer : buffers) cudaFree(buffer);
}
"""

Shapes = dict[str, list[int]]


def shapes_in(text: str) -> Shapes:
    return {name: [int(n) for n in shape.split(",")] for name, shape in re.findall(r"^KERNEL\((\w+),(.*)\)", text, re.M)}


def cuda_program(text: str) -> str:
    launches = (f'measure("{name}", {name}, dim3({x}, {y}), dim3({w}, {h}));' for name, (x, y, w, h) in shapes_in(text).items())
    parts = {"KERNELS": text, "ELEMENTS": str(ELEMENTS), "RUNS": str(RUNS), "SETTLING": str(SETTLING), "LAUNCHES": "\n  ".join(launches)}
    return re.sub(r"@(\w+)@", lambda found: parts[found[1]], CUDA)


def emulate(binary: str, way: str, source: Path, workers: int) -> dict[str, list[float]]:
    """The numbers that a program prints after each name."""
    with tempfile.TemporaryDirectory() as config:
        Path(config, "warpdeck").mkdir()
        Path(config, "warpdeck/settings.toml").write_text(f"[emulator]\nworkers = {workers}\n")
        environment = os.environ | {"XDG_CONFIG_HOME": config, "NVCC_APPEND_FLAGS": "-O2"}
        place = [] if way == "trace" else ["--on", "cpu"]
        done = subprocess.run([binary, way, source, *place], env=environment, capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stdout + done.stderr)
    rows = re.findall(r"^(\w+)((?: [-+.\de]+)+)$", done.stdout, re.M)
    return {name: [float(number) for number in numbers.split()] for name, numbers in rows}


def on_pocl(text: str) -> dict[str, tuple[float, float]]:
    """Each kernel's CPU time and the sum of its output."""
    import numpy
    import pyopencl

    context = pyopencl.create_some_context(interactive=False)
    queue, program = pyopencl.CommandQueue(context), pyopencl.Program(context, OPENCL + text).build()
    buffers = [pyopencl.Buffer(context, pyopencl.mem_flags.READ_WRITE, ELEMENTS * 4) for _ in range(3)]
    a, b = ((numpy.arange(ELEMENTS + RUNS) * step % 1009 / 1024).astype("f") for step in (37, 53))
    results = {}
    for name, (grid_x, grid_y, block_x, block_y) in shapes_in(text).items():
        output, kernel, times = numpy.zeros(ELEMENTS, "f"), pyopencl.Kernel(program, name), []
        for run in range(RUNS):
            for buffer, content in zip(buffers, (a[run:][:ELEMENTS], b[run:][:ELEMENTS], output)):
                pyopencl.enqueue_copy(queue, buffer, content)
            time.sleep(SETTLING)
            start = time.process_time()
            kernel(queue, (grid_x * block_x, grid_y * block_y), (block_x, block_y), *buffers).wait()
            time.sleep(SETTLING)
            times.append(time.process_time() - start)
        pyopencl.enqueue_copy(queue, output, buffers[2])
        results[name] = min(times), float(output.sum(dtype="d"))
    return results


def compare(kernels: Path, binary: str, old: str | None) -> bool:
    """Prints a table for one file, and returns whether all results agreed."""
    text = kernels.read_text()
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, "kernels.cu")
        source.write_text(cuda_program(text))
        two, one = (emulate(binary, "run", source, workers) for workers in (2, 1))
        before = emulate(old, "run", source, 2) if old else {}
    print(f"\n{kernels.name:18} {'CPU ms':>8} {'PoCL ms':>8} {'to PoCL':>8} {'2 to 1':>8}" + (f" {'to old':>8}" if old else ""))
    rows, all_agree = [], True
    for name, (peer, peer_sum) in on_pocl(text).items():
        cpu, wall, total = two[name]
        agrees = math.isclose(total, peer_sum, rel_tol=1e-3)
        all_agree &= agrees
        rows.append([cpu / peer, wall / one[name][1], *([cpu / before[name][0]] if old else [])])
        ratios = "".join(f" {ratio:8.2f}" for ratio in rows[-1])
        print(f"{name:18} {cpu * 1e3:8.1f} {peer * 1e3:8.1f}{ratios}{'' if agrees else '  RESULTS DIFFER'}")
    for title, summary in ("geometric mean", lambda all: math.prod(all) ** (1 / len(all))), ("worst", max):
        print(f"{title:36}" + "".join(f" {summary(column):8.2f}" for column in zip(*rows)))
    return all_agree


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("warpdeck")
    parser.add_argument("kernels", nargs="*", type=Path, default=sorted(HERE.glob("kernels/*.cuh")))
    parser.add_argument("--old", help="another build to compare with")
    arguments = parser.parse_intermixed_args()
    agreements = [compare(kernels, arguments.warpdeck, arguments.old) for kernels in arguments.kernels]
    run, check = (emulate(arguments.warpdeck, way, HERE / "launches.cu", 2) for way in ("run", "check"))
    print(f"\nA launch of 32 threads: {run['small'][0] * 1e6:.1f} µs")
    for name in "same", "managed", "in_place":
        first, hundred = check[name]
        print(f"100 launches under check, {name}: {hundred / first:.1f} times the first")
    sys.exit(not all(agreements))


if __name__ == "__main__":
    main()
