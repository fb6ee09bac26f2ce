#!/usr/bin/env python3
"""builds.py WARPDECK [ROUNDS]: waiting times for the vector_add sample, against a plain nvcc build.

Needs nvcc on PATH, and tmux. The three are taken in turn, so that load affects them alike.
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

PAUSE = 0.6  # from the last key to the start of a check
SOURCE = "vector_add.cu"


def timed(action):
    start = time.monotonic()
    action()
    return time.monotonic() - start


def measure(warpdeck, rounds, home):
    environment = {name: value for name, value in os.environ.items() if not name.startswith("XDG_")}
    environment["HOME"] = home

    def run(*command):
        return subprocess.run(command, cwd=home, env=environment, check=True, capture_output=True, text=True).stdout

    def tmux(*arguments):
        return run("tmux", "-S", f"{home}/tmux", *arguments)

    def type_and_wait(keys, text):
        tmux("send-keys", *keys)
        deadline = time.monotonic() + 60
        while text not in tmux("capture-pane", "-p"):
            if time.monotonic() > deadline:
                sys.exit(f"{text!r} never appeared")
            time.sleep(0.02)

    run(warpdeck, "new", "vector_add")
    run(warpdeck, "build", SOURCE)
    # Building ahead would compete with the plain build that follows it.
    Path(home, ".config/warpdeck").mkdir(parents=True, exist_ok=True)
    Path(home, ".config/warpdeck/settings.toml").write_text("[build]\nbuild_ahead = false\n")
    tmux("new-session", "-d", "-x", "120", "-y", "40", warpdeck, SOURCE)
    try:
        type_and_wait([], "__global__")
        for n in range(rounds):
            yield (
                timed(lambda: run("nvcc", SOURCE)),
                timed(lambda: type_and_wait([f"int x{n} = missing{n}; ", "Enter"], f"{n + 1} error")) - PAUSE,
                timed(lambda: run(warpdeck, "build", SOURCE)),
            )
    finally:
        run(warpdeck, "sessions", "--end-all")
        subprocess.run(["tmux", "-S", f"{home}/tmux", "kill-server"], capture_output=True)


def main():
    warpdeck = os.path.abspath(sys.argv[1])
    rounds = int(sys.argv[2]) if len(sys.argv) > 2 else 7
    with tempfile.TemporaryDirectory() as home:
        medians = [statistics.median(column) for column in zip(*measure(warpdeck, rounds, home))]
    for name, seconds in zip(["plain nvcc", "check to error on screen", "build, from the cache"], medians):
        print(f"{name:26}{seconds:7.3f} s{seconds / medians[0]:7.2f}x")


main()
