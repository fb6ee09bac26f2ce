#!/usr/bin/env python3
"""debugger.py WARPDECK: how fast the Debug pane steps in a launch of 16 million threads, and shows a buffer of 1 GB.

Needs what pictures.py needs, and 3 GB of memory. A time is all of the way from a key's bytes to the frame that has its answer.
"""

import os
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from pictures import F9, Terminal

STEPS = 40
GIGABYTE = """
__global__ void fill(float4 *out) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    out[i] = make_float4(i, 1, 2, i == 50000000 ? nanf("") : 3);
}
int main() {
    float4 *out;
    cudaMalloc(&out, 1 << 30);
    fill<<<1 << 18, 256>>>(out);
    cudaDeviceSynchronize();
}
"""


def line(terminal):
    return re.search(r"Before line \d+", "\n".join(terminal.screen.display))[0]


def until_bytes(terminal, key, text):
    """The screen is parsed only after the clock has stopped for each piece, since pyte is slow."""
    start, seconds = time.monotonic(), 0
    os.write(terminal.fd, key.encode())
    while not any(text in row for row in terminal.screen.display):
        data = terminal.read(60) or sys.exit(f"{text!r} never appeared")
        seconds = time.monotonic() - start
        terminal.stream.feed(data)
    terminal.settle()
    return seconds


def steps(terminal):
    terminal.wait_for(F9, " threads  from ")
    print(f"the first values          {terminal.wait_for('d', 'Before line'):.2f} s")
    print(f"a far block               {terminal.wait_for('jblock 200,131' + chr(13), 'of block (200,131)'):.2f} s")
    time.sleep(1)
    terminal.settle()
    first = line(terminal)
    terminal.frame("n")
    time.sleep(1)
    terminal.settle()
    moves = [("N", first), ("n", line(terminal))]
    times = sorted(until_bytes(terminal, *moves[step % 2]) * 1000 for step in range(STEPS))
    print(f"a step there, either way  median {statistics.median(times):.1f} ms   95th {times[STEPS * 95 // 100 - 1]:.1f} ms")


def gigabyte(terminal):
    terminal.wait_for(F9, " threads  from ")
    start = time.monotonic()
    terminal.wait_for("2d", "This is a sample")
    sample = time.monotonic() - start
    move = terminal.frame("\x1b[C") * 1000
    terminal.wait_for("", "1 NaN")
    print(f"1 GB: a sample in {sample:.2f} s, a key meanwhile in {move:.1f} ms, all of it in {time.monotonic() - start:.1f} s")


def measure(warpdeck, home):
    environment = {name: value for name, value in os.environ.items() if not name.startswith("XDG_")}
    environment |= {"HOME": home, "TERM": "xterm-256color", "LANG": "C.UTF-8"}
    shutil.copy(Path(__file__).with_name("large.cu"), home)
    Path(home, "gigabyte.cu").write_text(GIGABYTE)
    for source, scene in [("large.cu", steps), ("gigabyte.cu", gigabyte)]:
        terminal = Terminal([warpdeck, source], home, environment)
        try:
            terminal.wait_for("", source)
            scene(terminal)
        finally:
            subprocess.run([warpdeck, "sessions", "--end-all"], env=environment, check=True, capture_output=True)
            terminal.process.wait()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        measure(os.path.abspath(sys.argv[1]), folder)
