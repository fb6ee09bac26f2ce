#!/usr/bin/env python3
"""debugger.py WARPDECK: how long a step takes in a far block of 16 million threads, from its key to its frame.

Needs what pictures.py needs. A time is to the last byte that the key brings, so it covers the values too.
"""

import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from pictures import Terminal

SOURCE, BLOCK, STEPS = "stepping.cu", 16000, 40
OPEN, DOWN = "\x1bJ", "\x1b[B"
# Each kernel: a line to start at, and the keys of steps that all move.
KERNELS = {
    "smooth": (10, {"forwards": "s" * STEPS, "backwards": "S" * STEPS}),
    "histogram": (21, {"either way": "sSsS" * (STEPS // 4)}),
}


def step(terminal, key):
    start = end = time.monotonic()
    os.write(terminal.fd, key.encode())
    frames = []
    while data := terminal.read(0.25 if frames else 5):
        end = time.monotonic()
        frames.append(data)
    terminal.stream.feed(b"".join(frames) or sys.exit(f"{key!r} changed nothing"))
    return (end - start) * 1000


def measure(warpdeck, home):
    environment = {name: value for name, value in os.environ.items() if not name.startswith("XDG_")}
    environment |= {"HOME": home, "TERM": "xterm-256color", "LANG": "C.UTF-8"}
    shutil.copy(Path(__file__).with_name(SOURCE), home)
    for kernel, (line, moves) in KERNELS.items():
        terminal = Terminal([warpdeck, SOURCE], home, environment)
        try:
            terminal.wait_for("", SOURCE)
            terminal.wait_for(DOWN * (line - 1) + OPEN, "▶")
            seconds = terminal.wait_for(f"jblock {BLOCK}\r", f"i = {BLOCK * 1024}")
            print(f"{kernel:10}block {BLOCK} opens in {seconds * 1000:.0f} ms")
            for name, keys in moves.items():
                times = sorted(step(terminal, key) for key in keys)
                print(f"{kernel:10}{name:11}median {statistics.median(times):5.1f} ms   worst {times[-1]:5.1f} ms")
        finally:
            subprocess.run([warpdeck, "sessions", "--end-all"], env=environment, capture_output=True)
            terminal.process.wait()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        measure(os.path.abspath(sys.argv[1]), folder)
