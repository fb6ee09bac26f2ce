"""The inputs of scale.py. Programs read their size from $SIZE."""

from pathlib import Path

HEAD = '// TOP_MARK\n#include <cstdio>\n#include <cstdlib>\nstatic long size() { return atol(getenv("SIZE")); }\n'
COURSE = Path(__file__).parents[2] / "samples/course"


def lecture(steps):
    step = '[[step]]\nsource = "a.cu"\nlines = {}\ncaption = "One more kernel."\nview = "grid"\n'
    return {"a.cu": many_kernels(steps), "a.demo.toml": 'version = 1\ntitle = "Kernels"\n' + "".join(step.format(6 + 3 * n) for n in range(steps))}


def many_kernels(count):
    kernel = "__global__ void k{0}(float* x) {{\n  x[threadIdx.x] += {0};\n}}\n"
    launches = "".join(f"  k{n}<<<1, 64>>>(x);\n" for n in range(count))
    body = f"int main() {{\n  float* x;\n  cudaMalloc(&x, 256);\n  cudaMemset(x, 0, 256);\n{launches}  return cudaFree(x);\n}}\n"
    return HEAD + "".join(map(kernel.format, range(count))) + body


def project(count, build_file):
    """Half are headers, and of the sources a tenth are CUDA."""
    parts = range(count // 2)
    files = {f"include/p{n}.h": f"#pragma once\nint part{n}(int);\n" for n in parts}
    for n in parts:
        kernel = f"__global__ void k{n}() {{}}\n", f"k{n}<<<1, 1>>>(); "
        name, (before, within) = (f"src/p{n}.cpp", ("", "")) if n % 10 != 9 else (f"src/p{n}.cu", kernel)
        files[name] = f'#include "p{n}.h"\n{before}int part{n}(int value) {{ {within}return value + 1; }}\n'
    includes, calls = "".join(f'#include "p{n}.h"\n' for n in parts), "".join(f"  sum = part{n}(sum);\n" for n in parts)
    files["a.cu"] = f"// TOP_MARK\n{includes}int main() {{\n  int sum = 0;\n{calls}  return sum != {len(parts)};\n}}\n"
    return files | build_file


MAKEFILE = {"Makefile": """
a: a.o $(addsuffix .o,$(basename $(wildcard src/*.cu src/*.cpp)))
\tnvcc $^ -o $@
%.o: %.cu
\tnvcc -Iinclude -c $< -o $@
%.o: %.cpp
\tg++ -Iinclude -c $< -o $@
"""}


CMAKE = {"CMakeLists.txt": """
cmake_minimum_required(VERSION 3.18)
project(a CXX CUDA)
file(GLOB parts src/*)
add_executable(a a.cu ${parts})
target_include_directories(a PRIVATE include)
"""}


def many_files(count):
    return {f"d{n // 500}/f{n}.cu": f"int f{n};\n" for n in range(count)} | {"a.cu": HEAD + "int main() {}\n", "z/needle.cu": "int thimble;\n"}


LAUNCHES = HEAD + """
#ifndef STEP
#define STEP 1
#endif
__global__ void count(int* counts, int turn) {
  counts[threadIdx.x] += turn * STEP;
}
int main() {
  int* counts;
  cudaMalloc(&counts, 128);
  cudaMemset(counts, 0, 128);
  for (int turn = 0; turn < size(); ++turn) count<<<1, 32>>>(counts, turn);
  return cudaFree(counts);
}
"""


CALLS = HEAD + """
__global__ void step(int* cell, int turn) {
  cell[threadIdx.x] = turn;
}
int main() {
  cudaStream_t streams[2];
  int *pinned, **cells = new int*[size()];
  cudaMallocHost(&pinned, size() * sizeof(int));
  for (auto& stream : streams) cudaStreamCreate(&stream);
  for (int turn = 0; turn < size(); ++turn) {
    cudaEvent_t done;
    cudaEventCreate(&done);
    cudaMalloc(cells + turn, 128);
    step<<<1, 32, 0, streams[0]>>>(cells[turn], turn);
    cudaEventRecord(done, streams[0]);
    cudaStreamWaitEvent(streams[1], done);
    cudaMemcpyAsync(pinned + turn, cells[turn], sizeof(int), cudaMemcpyDeviceToHost, streams[1]);
  }
  for (int turn = 0; turn < size(); ++turn) cudaFree(cells[turn]);
  return pinned[size() - 1] != size() - 1 || cudaFreeHost(pinned);
}
"""


PIECES = HEAD + """
__global__ void twice(int* piece) {
  piece[threadIdx.x] *= 2;
}
int main() {
  cudaStream_t streams[4];
  int *pinned, *all;
  cudaMallocHost(&pinned, size() * 4096);
  cudaMalloc(&all, size() * 4096);
  for (auto& stream : streams) cudaStreamCreate(&stream);
  for (long at = 0; at < size() * 1024; at += 1024) {
    cudaStream_t stream = streams[at / 1024 % 4];
    pinned[at] = 1;
    cudaMemcpyAsync(all + at, pinned + at, 4096, cudaMemcpyHostToDevice, stream);
    twice<<<1, 1024, 0, stream>>>(all + at);
    cudaMemcpyAsync(pinned + at, all + at, 4096, cudaMemcpyDeviceToHost, stream);
  }
  return cudaDeviceSynchronize() || pinned[0] != 2 || cudaFree(all) || cudaFreeHost(pinned);
}
"""


BUFFER = HEAD + """
__global__ void fill(float4* out) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  out[i] = make_float4(i, 1, 2, i == 5000 ? nanf("") : 3);
}
int main() {
  float4* out;
  cudaMalloc(&out, size() << 20);
  fill<<<size() * 256, 256>>>(out);
  return cudaFree(out);
}
"""


FILL = 'version = 1\nsource = "a.cu"\nkernel = "fill"\ngrid = ["out.count / 256"]\nblock = [256]\n[arguments]\nout = { zeros = %d }\n'


LOOP = HEAD + """
__global__ void walk(float* sums, int rounds) {
  __shared__ float seen[64];
  float sum = 0;
  for (int round = 0; round < rounds; ++round) {
    seen[threadIdx.x] = round;
    __syncthreads();
    sum += seen[63 - threadIdx.x];
    __syncthreads();
  }
  sums[threadIdx.x] = sum;
}
int main() {
  float* sums;
  cudaMalloc(&sums, 256);
  walk<<<1, 64>>>(sums, size());
  return cudaFree(sums);
}
"""


LIBRARY = HEAD + """
#include <cub/cub.cuh>
template <int N> __global__ void fill(unsigned* keys) {
  using Scan = cub::BlockScan<unsigned, 128>;
  using Sort = cub::BlockRadixSort<unsigned, 128, N>;
  __shared__ typename Scan::TempStorage scanning;
  __shared__ typename Sort::TempStorage sorting;
  unsigned mine[N], first = threadIdx.x * 2654435761u;
  Scan(scanning).InclusiveSum(first, first);
  for (int n = 0; n < N; ++n) mine[n] = first * (n + 1);
  Sort(sorting).Sort(mine);
  keys[blockIdx.x * 128 + threadIdx.x] = mine[0];
}
int main() {
  int count = size() * 128;
  unsigned *keys, *sorted;
  cudaMalloc(&keys, count * 4);
  cudaMalloc(&sorted, count * 4);
  fill<4><<<size(), 128>>>(keys);
  void* room = nullptr;
  size_t bytes;
  cub::DeviceRadixSort::SortKeys(room, bytes, keys, sorted, count);
  cudaMalloc(&room, bytes);
  cub::DeviceRadixSort::SortKeys(room, bytes, keys, sorted, count);
  return cudaFree(room) || cudaFree(keys) || cudaFree(sorted);
}
"""


PRINTING = HEAD + """
__global__ void say() { printf("thread %d of block %d\\n", threadIdx.x, blockIdx.x); }
int main() {
  for (int n = 0; n < size() / 100; ++n) say<<<1, 100>>>(), cudaDeviceSynchronize();
}
"""


GRAPH = HEAD + """
__global__ void count(int* counts) { ++counts[threadIdx.x]; }
int main() {
  int *counts, first;
  cudaMalloc(&counts, 128);
  cudaMemset(counts, 0, 128);
  cudaStream_t stream;
  cudaGraph_t graph;
  cudaGraphExec_t ready;
  cudaStreamCreate(&stream);
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  for (int n = 0; n < size(); ++n) count<<<1, 32, 0, stream>>>(counts);
  cudaStreamEndCapture(stream, &graph);
  cudaGraphInstantiateWithFlags(&ready, graph, 0);
  cudaGraphLaunch(ready, stream);
  cudaMemcpy(&first, counts, 4, cudaMemcpyDeviceToHost);
  return first != size() || cudaGraphExecDestroy(ready) || cudaGraphDestroy(graph) || cudaFree(counts);
}
"""


NESTED = HEAD + """
__global__ void child(int* row) { row[threadIdx.x] = 1; }
__global__ void parent(int* rows) { child<<<1, 32>>>(rows + 32 * blockIdx.x); }
int main() {
  int *rows, last;
  cudaDeviceSetLimit(cudaLimitDevRuntimePendingLaunchCount, size());
  cudaMalloc(&rows, size() * 128);
  parent<<<size(), 1>>>(rows);
  cudaMemcpy(&last, rows + size() * 32 - 1, 4, cudaMemcpyDeviceToHost);
  return last != 1 || cudaFree(rows);
}
"""


def races(count):
    lines = "".join(f"  cells[{n}] = threadIdx.x;\n" for n in range(count))
    return HEAD + f"__global__ void race(int* cells) {{\n{lines}}}\nint main() {{\n  int* cells;\n  cudaMalloc(&cells, {4 * count});\n  race<<<2, 64>>>(cells);\n  return cudaFree(cells);\n}}\n"


def handed_in(count):
    solution = (COURSE / "solutions/map.cu").read_text()
    return {f"class/student{n}/map.cu": f"{solution}int student{n};\n" for n in range(count)}
