#!/usr/bin/env python3
"""compare.py WARPDECK: checks `warpdeck compare` on a GPU that nobody else is using, and prints what it measures."""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

LAUNCH = Path(__file__).resolve().parent.parent / "data/compare/naive.launch.toml"
WARPDECK = Path(sys.argv[1]).resolve()
HOLD = "#include <cstdio>\nint main() { void* p; cudaMalloc(&p, 1 << 20); puts(\"held\"); fflush(stdout); getchar(); }\n"


def compare(a, b, n):
    command = [WARPDECK, "compare", f"{LAUNCH}:{a}", b, "--on", "gpu", "--json", "--", f"n={n}"]
    found = json.loads(subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True).stdout)
    assert found.get("estimated") is False, found
    print(a, b, n, found["verdict"], found["why"], found["warnings"])
    for side in found["a"], found["b"]:
        print("  ", side["spread"], side["memory_share"], side["estimate"] and side["estimate"]["ns"], flush=True)
    return found


def tiling_pays():
    found = compare("naive", "tiled", 1024)
    assert found["agree"] and found["faster"] == "b" and found["ratio"] > 2, found
    assert "L2" in found["why"] and found["b"]["memory_share"] > found["a"]["memory_share"] > 0, found


def a_kernel_equals_itself():
    for n in 64, 1024:
        assert compare("tiled", "tiled", n)["faster"] is None


def inputs_are_put_back():
    found = compare("copy", "settle", 256)
    assert found["agree"] is False and found["faster"] == "a" and found["ratio"] > 2, found


def others_are_noticed():
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "hold.cu").write_text(HOLD)
        subprocess.run(["nvcc", "hold.cu", "-o", "hold"], cwd=folder, check=True)
        with subprocess.Popen([f"{folder}/hold"], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as other:
            other.stdout.readline()
            assert "using this GPU" in str(compare("naive", "tiled", 64)["warnings"])


for check in tiling_pays, a_kernel_equals_itself, inputs_are_put_back, others_are_noticed:
    check()
print("compare: ok")
