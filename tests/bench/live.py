#!/usr/bin/env python3
"""live.py WARPDECK: how soon a key typed in a kernel gives the new picture and the new values.

It needs what pictures.py does. The time runs from the key's bytes to the frame's, against a plain nvcc build of the
sample. NVRTC is measured if the toolkit has it.
"""

import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from pictures import F9, SAMPLES, Terminal

DIGITS = "23456"
DEBUG, EDITOR, GO_TO, END, LEFT, DOWN = "\x1b[20;5~", "\x1ce", "\x07", "\x1b[F", "\x1b[D", "\x1b[B"
UP = "\x1b[A"
# A digit typed at the end of the number changes how often one warp stores, which the picture counts.
PROBE = """\
  int probe = 7000000 + 1;
  if (blockIdx.x + blockIdx.y + threadIdx.x + threadIdx.y == 0) for (int turn = probe % 10; turn; --turn) probed = turn;
"""
TARGETS = {"NVRTC": 0.1, "nvcc -ptx": 0.45}


def requests(terminal):
    return re.findall(r"\S+ global requests", "\n".join(terminal.screen.display))


def seconds_until(terminal, key, text=None):
    """Until the text shows or, with none, the picture counts other requests. Frames are drawn afterwards, as that is slow."""
    before = requests(terminal)
    is_there = lambda: any(text in row for row in terminal.screen.display) if text else requests(terminal) not in ([], before)
    start, frames, reached = time.monotonic(), [], None
    os.write(terminal.fd, key.encode())
    while data := terminal.read(2.5):
        frames.append((time.monotonic() - start, data))
    for seconds, data in frames:
        terminal.stream.feed(data)
        reached = reached or is_there() and seconds
    return reached or sys.exit(f"{text or 'A new picture'!r} never appeared:\n" + "\n".join(terminal.screen.display))


def measure(warpdeck, sample, compiler, home):
    environment = {name: value for name, value in os.environ.items() if not name.startswith("XDG_")}
    environment |= {"HOME": home, "TERM": "xterm-256color", "LANG": "C.UTF-8"}

    def run(*command):
        start = time.monotonic()
        subprocess.run(command, cwd=home, env=environment, check=True, capture_output=True)
        return time.monotonic() - start

    run(warpdeck, "new", sample)
    source = Path(home, f"{sample}.cu")
    plain = statistics.median(run("nvcc", source) for _ in DIGITS)
    lines = source.read_text().splitlines(keepends=True)
    kernel = max(at for at, line in enumerate(lines) if "__global__" in line)
    body = next(at for at in range(kernel, len(lines)) if lines[at].rstrip().endswith("{")) + 1
    source.write_text("".join(["__device__ volatile int probed;\n"] + lines[:body] + [PROBE] + lines[body:]))
    body += 1
    # NVRTC cannot be told what this variable says, so nvcc takes over.
    forced = {"NVCC_APPEND_FLAGS": "-w"} if compiler != "NVRTC" else {}
    terminal = Terminal([warpdeck, source], home, environment | forced)
    try:
        terminal.wait_for("", source.name)
        terminal.wait_for(f"{GO_TO}{body + 2}\r{F9}", " threads  from ")
        seconds_until(terminal, "L", "Trace live")
        terminal.wait_for(f"{EDITOR}{GO_TO}{body + 1}\r{END}{LEFT}", f"{body + 1}:")
        pictures = [seconds_until(terminal, it) for it in DIGITS]
        if compiler == "NVRTC" and any(Path(home).rglob("*.ptx")):
            return print(f"{sample:10}{compiler:11}not in this toolkit")
        seconds_until(terminal, DOWN + DEBUG, "7123456")
        terminal.wait_for(f"{EDITOR}{GO_TO}{body + 1}\r{END}{LEFT}", f"{body + 1}:")
        seconds_until(terminal, "\x7f" * len(DIGITS) + "0" + DOWN, "7000010")
        # The values are those before the cursor's line, so each key is followed by a move down.
        back = f"{UP}{END}{LEFT}"
        values = [
            seconds_until(terminal, back + digit + DOWN, str(7000000 + int("10" + DIGITS[: count + 1])))
            for count, digit in enumerate(DIGITS)
        ]
    finally:
        run(warpdeck, "sessions", "--end-all")
        terminal.process.wait()
    picture, value = statistics.median(pictures), statistics.median(values)
    print(
        f"{sample:10}{compiler:11}plain nvcc {plain:.2f} s   picture {picture:.3f} s {picture / plain:.2f}x   "
        f"values {value:.3f} s {value / plain:.2f}x   target {TARGETS[compiler]}x"
    )


if __name__ == "__main__":
    for sample in sys.argv[2:] or SAMPLES:
        for compiler in TARGETS:
            with tempfile.TemporaryDirectory() as folder:
                measure(os.path.abspath(sys.argv[1]), sample, compiler, folder)
