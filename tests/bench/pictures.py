#!/usr/bin/env python3
"""pictures.py WARPDECK [ROUNDS]: how soon the Trace pane's picture is up, and how fast it moves.

Needs an nvcc on PATH that can link by itself, and `pip install pyte`. The real binary runs in a 160x50 pty, so a frame's
time is all of the way from a key's bytes to the frame's.
"""

import fcntl
import os
import pty
import select
import shutil
import statistics
import struct
import subprocess
import sys
import tempfile
import termios
import time
from pathlib import Path

import pyte

COLUMNS, ROWS = 160, 50
SAMPLES = ["reduction", "transpose", "matmul"]
MOVES = 40
F9, ZOOM, RIGHT, LEFT = "\x1b[20~", "\x1bz", "\x1b[C", "\x1b[D"
# The keys that open a view, and two that each change its picture.
VIEWS = {
    "Threads": ("1.", "tT"),
    "Data": ("2", "tT"),
    "Coalescing": ("3", "tT"),
    "Shared": ("4", "tT"),
    "Time": ("5", [RIGHT, LEFT]),
}


class Terminal:
    def __init__(self, command, home, environment):
        self.fd, theirs = pty.openpty()
        fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("4H", ROWS, COLUMNS, 0, 0))
        streams = dict(stdin=theirs, stdout=theirs, stderr=theirs)
        self.process = subprocess.Popen(command, cwd=home, env=environment, start_new_session=True, **streams)
        os.close(theirs)
        self.screen = pyte.Screen(COLUMNS, ROWS)
        self.stream = pyte.ByteStream(self.screen)

    def read(self, patience):
        ready = select.select([self.fd], [], [], patience)[0]
        return os.read(self.fd, 1 << 20) if ready else b""

    def settle(self):
        while data := self.read(0.05):
            self.stream.feed(data)

    def wait_for(self, keys, text):
        start = time.monotonic()
        os.write(self.fd, keys.encode())
        while not any(text in row for row in self.screen.display):
            self.stream.feed(self.read(300) or sys.exit(f"{text!r} never appeared"))
        seconds = time.monotonic() - start
        self.settle()
        return seconds

    def frame(self, key):
        start = time.monotonic()
        os.write(self.fd, key.encode())
        data = self.read(5) or sys.exit(f"{key!r} changed nothing")
        seconds = time.monotonic() - start
        self.stream.feed(data)
        self.settle()
        return seconds


def report_frames(name, terminal):
    # The last launch is the one that uses shared memory.
    terminal.wait_for("]" + ZOOM, "zoomed")
    for view, (opening, keys) in VIEWS.items():
        terminal.wait_for(opening, f"{view}]")
        times = sorted(terminal.frame(keys[move % 2]) * 1000 for move in range(MOVES))
        print(f"{name:10}{view:11}median {statistics.median(times):5.1f} ms   95th {times[MOVES * 95 // 100 - 1]:5.1f} ms")


def measure(warpdeck, rounds, home):
    environment = {name: value for name, value in os.environ.items() if not name.startswith("XDG_")}
    environment |= {"HOME": home, "TERM": "xterm-256color", "LANG": "C.UTF-8"}

    def run(*command):
        start = time.monotonic()
        subprocess.run(command, cwd=home, env=environment, check=True, capture_output=True)
        return time.monotonic() - start

    def trace(source, then):
        """Each source has new text, so that nothing comes from the build cache."""
        with open(Path(home, source), "a") as file:
            file.write(f"int round{time.monotonic_ns()};\n")
        terminal = Terminal([warpdeck, source], home, environment)
        try:
            terminal.wait_for("", source)
            seconds = terminal.wait_for(F9, " threads  from ")
            then(terminal)
            return seconds
        finally:
            run(warpdeck, "sessions", "--end-all")
            terminal.process.wait()

    def inspect_large(terminal):
        seconds = terminal.wait_for("2jblock 200,131\r", "of block (200,131) read")
        print(f"{'large':10}a far block is replayed in {seconds:.2f} s")
        report_frames("large", terminal)

    for sample in SAMPLES:
        source = f"{sample}.cu"
        run(warpdeck, "new", sample)
        pairs = [(run("nvcc", source), trace(source, lambda _: None)) for _ in range(rounds)]
        plain, picture = map(statistics.median, zip(*pairs))
        print(f"{sample:10}plain nvcc {plain:.2f} s   picture {picture:.2f} s   {picture / plain:.2f}x")
        trace(source, lambda terminal: report_frames(sample, terminal))
    shutil.copy(Path(__file__).with_name("large.cu"), home)
    print(f"{'large':10}picture {trace('large.cu', inspect_large):.1f} s")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        measure(os.path.abspath(sys.argv[1]), int(sys.argv[2]) if len(sys.argv) > 2 else 5, folder)
