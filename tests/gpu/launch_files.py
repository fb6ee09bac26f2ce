#!/usr/bin/env python3
"""Runs, checks, profiles, sweeps and captures launch files on a real GPU.

Usage: tests/gpu/launch_files.py WARPDECK
It needs nvcc, compute-sanitizer and ncu on PATH.
"""

import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

DATA = Path(__file__).resolve().parent.parent / "data/launch"
WARPDECK = Path(sys.argv[1]).resolve()
SCALE = """version = 1
source = "kernels.cuh"
kernel = "scale<float>"
grid = ["ceil_div(n, block.x)"]
block = [256]
[arguments]
in = { range = 1000 }
out = { zeros = 1000, expect = { kernel = "scale<float>", grid = 2, block = 256 } }
factor = 2
n = 512
"""

# Each is a series of: a command line, its exit code, and words that it must print.
SERIES = [
    [("run --on gpu structures.launch.toml", 0, "particles, rounded, moved are as expected")],
    [("run --on gpu shared.launch.toml", 0, "whole is as expected")],
    [("run --on gpu scale.launch.toml -- n=1000", 1, "out[512] is 1024.0", "thread (0,0,0) of block (2,0,0)")],
    [("run --on gpu scale.launch.toml -- out=null", 1, "kernels.cuh:12", "illegal memory access")],
    [("run --on gpu scale.launch.toml -- block=2000", 1, "2000 threads a block is over the limit")],
    [("check --on gpu scale.launch.toml -- n=1010", 1, "kernels.cuh:12", "read in[1000]")],
    [("check --on gpu product.launch.toml", 0, "no findings")],
    [("profile product.launch.toml", 0, "tiled<16>", "occupancy")],
    [("sweep product.launch.toml -DTILE=8,32 --repeats 2 -- n=1024", 0, "TILE=32")],
    [("sweep scale.launch.toml --arg 32,256 --repeats 2 -- block={}", 0, "Median kernel time")],
    *(
        [
            (f"capture program.cu --on {first} -k walk --nth 2 -o {first}.launch.toml", 0, "saved"),
            (f"run --on gpu {first}.launch.toml", 0, "as expected"),
            (f"run --on cpu {first}.launch.toml", 0, "as expected"),
        ]
        for first in ("cpu", "gpu")
    ),
]


def passes(series, folder):
    for line, code, *phrases in series:
        ran = subprocess.run(
            [WARPDECK, *line.split()], cwd=folder, stdin=subprocess.DEVNULL, capture_output=True, text=True
        )
        said = ran.stdout + ran.stderr
        if ran.returncode != code or not all(phrase in said for phrase in phrases):
            print(f"FAILED {line} (exit code {ran.returncode})\n{said}")
            return False
        print(f"ok {line}")
    return True


with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(6) as pool:
    shutil.copytree(DATA, folder, dirs_exist_ok=True)
    Path(folder, "scale.launch.toml").write_text(SCALE)
    sys.exit(not all(list(pool.map(lambda series: passes(series, folder), SERIES))))
