"""The inputs of scale.py, and what is timed on each. Programs read their size from $SIZE."""

import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Callable

from editors import make_cu
from ide import END, F5, F7, FLOOD

F4, F9, F11, F12, DEBUG, LEADER, ALT = "\x1bOS", "\x1b[20~", "\x1b[23~", "\x1b[24~", "\x1b[20;5~", "\x1c", "\x1b"
HAS_GPU = shutil.which("nvidia-smi") is not None
OPENED, ENDED, TRACED = ("", "TOP_MARK"), "exit code 0", " from line "
HEAD = '// TOP_MARK\n#include <cstdio>\n#include <cstdlib>\nstatic long size() { return atol(getenv("SIZE")); }\n'
COURSE = Path(__file__).parents[2] / "samples/course"


@dataclass
class Command:
    arguments: str
    prints: str = ""
    codes: tuple = (0,)
    before: str = ""
    is_built: bool = True
    """Whether an untimed run fills the build cache first."""


@dataclass
class Pane:
    steps: list
    """Keys, each with the text that they bring on screen. The last are timed."""
    arguments: str = "a.cu"
    before: str = ""
    is_built: bool = True


@dataclass
class Job:
    name: str
    unit: str
    sizes: tuple
    files: Callable
    rows: Callable
    setup: str = ""


def cold(row):
    row.is_built = False
    return row


def keys(*steps, opening="a.cu"):
    """A pane that needs no build."""
    return Pane([OPENED, *steps], opening, is_built=False)


def line_of(source, mark):
    return source[:source.index(mark)].count("\n") + 1


def at_line(line):
    return f"\x07{line}\r", f" {line}:"


def watched(source, line, expression, which=""):
    """Every way to run a.cu, with the debugger at the line that has this text."""
    line = line_of(source, line)
    return {
        "run": Command("run a.cu"),
        "check": Command("check a.cu"),
        "trace": Command("trace a.cu --json --for h100", '"estimate"'),
        "debug": Command(f"debug a.cu --at a.cu:{line} {which} --print '{expression}'", expression),
        "F5": Pane([OPENED, (F5, ENDED)]),
        "F4": Pane([OPENED, (F4, ENDED)]),
        "F9": Pane([OPENED, (F9, TRACED)]),
        "Debug": Pane([OPENED, at_line(line), (DEBUG, "Before line")]),
    }


def fixed_rows(_):
    rows = {name: cold(Command(name)) for name in ["--help", "new", "demo", "learn list", "sessions", "jobs"]}
    rows |= {name: cold(Command(name, codes=(0, 1, 2))) for name in ["gpus", "doctor", "attach", "watch"]}
    return rows | {
        "setup, to its question": cold(Command("setup", "MB to download", (1, 2))),
        "Help": keys((ALT + "h", "Menu: every action")),
        "the palette": keys(("\x10redraw", "Redraw the screen")),
        "GPUs": keys((ALT + "5" + ALT + "z", "zoomed")),
        "Doctor": keys((LEADER + "vd", "Libraries")),
        "Learn": keys((ALT + "L", "One thread")),
        "a demo": cold(Pane([("", "1/")], "demo indexing")),
    }


def text_rows(lines):
    last = (lines - 5) // 13 - 1
    return {
        "open": keys(),
        "Ctrl+End": keys((END, "END_MARK")),
        "find": keys(("\x06END_MARK", "// END_MARK")),
        "replace all": keys((ALT + "rblockDim\tSIDE", "SIDE"), (ALT + "a", "* SIDE.x")),
        "comment all": keys(("\x01\x1f", "// // END_MARK")),
        "undo it": keys(("\x01\x1f", "// // END_MARK"), ("\x1a", f"{lines - 1} // END_MARK")),
        "save": keys(("Q", "a.cu ●"), ("\x7f \x13", "Saved")),
        "Vim's :%s": keys((LEADER + "xv", "NORMAL"), (":%s/saxpy/scaled/g\r", "launch_%d(float *x, float *y) { scaled" % last)),
    }


def many_kernels(count):
    kernel = "__global__ void k{0}(float* x) {{\n  x[threadIdx.x] += {0};\n}}\n"
    launches = "".join(f"  k{n}<<<1, 64>>>(x);\n" for n in range(count))
    body = f"int main() {{\n  float* x;\n  cudaMalloc(&x, 256);\n  cudaMemset(x, 0, 256);\n{launches}  return cudaFree(x);\n}}\n"
    return HEAD + "".join(map(kernel.format, range(count))) + body


def kernel_rows(count):
    return {
        "build": cold(Command("build a.cu")),
        "asm": cold(Command("asm a.cu", "ld.param")),
        "Assembly": Pane([OPENED, at_line(6), (ALT + "m", "ld.param")]),
        "Grid": keys((at_line(3 * count + 3)[0], f"k{count - 1}<<<1, 64>>> ─")),
        "go to a kernel": keys((ALT + f"kk{count - 1}", f"line {3 * count + 2}")),
    } | watched(many_kernels(count), f"+= {count - 1};", "x[0]")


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


def project_rows(_):
    return {
        "first run": cold(Command("run a.cu")),
        "run again": Command("run a.cu"),
        "run after an edit": cold(Command("run a.cu", before="echo 'int added;' >> src/p0.cpp")),
        "F5": Pane([OPENED, (F5, ENDED)]),
    }


def loose_rows(count):
    return project_rows(count) | {"replace in all": keys((LEADER + "xPvalue\tgiven", "→given"), ("\r", "[y] Replace"), ("y", "takes that back"))}


def many_files(count):
    return {f"d{n // 500}/f{n}.cu": f"int f{n};\n" for n in range(count)} | {"a.cu": HEAD + "int main() {}\n", "z/needle.cu": "int thimble;\n"}


def file_rows(_):
    return {
        "the start page": cold(Pane([("", "a.cu")], ".")),
        "Ctrl+O": keys(("\x0fneedl", "needle.cu")),
        "Files": keys((ALT + "9", "· a.cu")),
        "Search": keys((LEADER + "/thimble", "needle.cu")),
        "run": Command("run a.cu"),
    }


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


def launch_rows(count):
    rows = watched(LAUNCHES, "+= turn", "turn", f"--launch {count}") | {
        "launches": Command("launches a.cu --json", "count"),
        "capture": Command(f"capture a.cu --kernel count --nth {count} -o last.launch.toml", before="rm -rf last.*"),
        "sweep": Command("sweep a.cu -D STEP=1,2 --repeats 1"),
        "Launches": Pane([OPENED, (F5, ENDED), (ALT + "7", "shape or size")]),
        "Sweep": Pane([OPENED, (F12, "What to sweep"), ("\r", "Fastest" if HAS_GPU else "STEP=1024  runs")]),
    }
    return rows | ({"profile": Command("profile a.cu"), "Profile": Pane([OPENED, (F11, "ccupancy")])} if HAS_GPU else {})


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


def buffer_rows(mb):
    write = f"echo '{FILL.replace('out.count', str(mb << 16)) % (mb << 16)}' > fill.launch.toml"
    return watched(BUFFER, "out[i] =", "i", f"--block {mb * 256 - 1}") | {
        "capture": Command("capture a.cu --kernel fill --limit-mb 4096 -o all.launch.toml", before="rm -rf all.*"),
        "run a launch file": Command("run fill.launch.toml", before=write),
        "compare": Command("compare fill.launch.toml fill.launch.toml", "agree", before=write),
        "Buffers": Pane([OPENED, (F9, TRACED), (LEADER + "da", "1 NaN")]),
    }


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


def library_rows(_):
    return watched(LIBRARY, "Sort(sorting)", "first") | {
        "asm": Command("asm a.cu", "ld.param"),
        "Assembly": Pane([OPENED, at_line(line_of(LIBRARY, "Sort(sorting)")), (ALT + "m", "ld.shared")]),
    }


PRINTING = HEAD + """
__global__ void say() { printf("thread %d of block %d\\n", threadIdx.x, blockIdx.x); }
int main() {
  for (int n = 0; n < size() / 100; ++n) say<<<1, 100>>>(), cudaDeviceSynchronize();
}
"""


def races(count):
    lines = "".join(f"  cells[{n}] = threadIdx.x;\n" for n in range(count))
    return HEAD + f"__global__ void race(int* cells) {{\n{lines}}}\nint main() {{\n  int* cells;\n  cudaMalloc(&cells, {4 * count});\n  race<<<2, 64>>>(cells);\n  return cudaFree(cells);\n}}\n"


def only(source):
    return lambda _: {"a.cu": source}


def handed_in(count):
    solution = (COURSE / "solutions/map.cu").read_text()
    return {f"class/student{n}/map.cu": f"{solution}int student{n};\n" for n in range(count)}


JOBS = [
    Job("fixed", "file", (1,), only(HEAD + "int main() {}\n"), fixed_rows),
    Job("grid", "blocks", (1, 100_000, 1_000_000), only(""),
        lambda n: {"grid": cold(Command(f"grid --grid {n} --block 1024 --view data --index 'blockIdx.x * 1024 + threadIdx.x ^ 5'"))}),
    Job("text", "lines", (300, 50_000, 500_000), lambda n: {"a.cu": make_cu(n)}, text_rows,
        "git init && git add . && git -c user.name=a -c user.email=a@localhost commit -m a"),
    Job("line", "bytes", (10_000, 100_000, 1_000_000), lambda n: {"a.cu": "TOP_MARK" + "x + " * (n // 4) + "END_MARK"},
        lambda _: {"End": keys((END, "END_MARK"))}),
    Job("diagnostics", "warnings", (2, 1000, 10_000),
        lambda n: {"a.cu": "// TOP_MARK\nint main() {\n" + "".join(f"int unused_{it};\n" for it in range(n)) + "}\n"},
        lambda n: {"F7": keys((F7, f"Problems {n}")), "build, cached": Command("build a.cu --json", "unused_1")}),
    Job("findings", "racing lines", (2, 100, 1000), lambda n: {"a.cu": races(n)},
        lambda _: {"check": Command("check a.cu", "race", (1,)), "F4": Pane([OPENED, (F4, ENDED)])}),
    Job("kernels", "kernels", (2, 40, 400), lambda n: {"a.cu": many_kernels(n)}, kernel_rows),
    Job("loose files", "files", (2, 20, 200), lambda n: project(n, {}), loose_rows),
    Job("Makefile", "files", (2, 20, 200), lambda n: project(n, MAKEFILE), project_rows),
    Job("CMake", "files", (2, 20, 200), lambda n: project(n, CMAKE), project_rows),
    Job("folder", "files", (10, 10_000, 100_000), many_files, file_rows),
    Job("launches", "launches", (1, 10_000, 100_000), only(LAUNCHES), launch_rows),
    Job("streams", "buffers, events and copies", (1, 1000, 10_000), only(CALLS), lambda n: watched(CALLS, "] = turn", "turn", f"--launch {n}")),
    Job("pipeline", "pieces of one buffer", (1, 1000, 10_000), only(PIECES), lambda _: {it: Command(f"{it} a.cu") for it in ["run", "check", "trace"]}),
    Job("buffer", "MB", (1, 100, 1000), only(BUFFER), buffer_rows),
    Job("loop", "rounds of one block", (1, 10_000, 100_000), only(LOOP), lambda n: watched(LOOP, "sum += ", "sum", f"--hit {n}")),
    Job("CUB", "blocks of keys", (1, 400, 4000), only(LIBRARY), library_rows),
    Job("printf", "lines from kernels", (100, 20_000, 200_000), only(PRINTING), lambda _: {
        "run": Command("run a.cu"), "F5": Pane([OPENED, (F5, ENDED)]), "Printed": Pane([OPENED, (F9, TRACED), (LEADER + "dp", "thread 1 of")])}),
    Job("output", "MB", (1, 20, 200), only(FLOOD.replace("LINES", 'atol(getenv("SIZE")) * 15625')), lambda n: {
        "F5": Pane([OPENED, (F5, ENDED)]),
        "Shell": keys((LEADER + "s", "Shell"), (f"yes a line of a flood | head -c {n}000000; echo ALL''DONE\r", "ALLDONE"))}),
    Job("class", "solutions", (1, 2, 20), handed_in, lambda _: {"learn check": cold(Command("learn check class --json", '"passed": true'))}),
]
