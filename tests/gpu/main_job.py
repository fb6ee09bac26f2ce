#!/usr/bin/env python3
"""main_job.py WARPDECK [FOLDER]: the IDE's main job, under tmux and away from the checkout.

It opens a sample, breaks it, jumps to the error, mends it and runs it. On a GPU, which must be idle, it
compares the GPU pane with nvidia-smi. With FOLDER, it saves each screen there as `tmux capture-pane -e` gives it.
"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

WARPDECK = os.path.abspath(sys.argv[1])


def run(*command):
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def tmux(*arguments):
    return run("tmux", "-u", "-f", "/dev/null", "-S", "tmux.socket", *arguments)


def press(*keys, until):
    if keys:
        tmux("send-keys", *keys)
    deadline = time.monotonic() + 30
    while not (found := re.search(until, screen := tmux("capture-pane", "-p"))):
        assert time.monotonic() < deadline, f"{until!r} never appeared:\n{screen}"
        time.sleep(0.05)
    return found


def smi(query):
    return run("nvidia-smi", query, "--format=csv,noheader,nounits").strip()


def compare(when):
    time.sleep(2.5)
    used, busy = map(int, smi("--query-gpu=memory.used,utilization.gpu").splitlines()[0].split(","))
    gibibytes, percent = float(press(until=r"([\d.]+) / [\d.]+ GiB")[1]), int(press(until=r"util .* (\d+)%")[1])
    print(f"{when}: pane {gibibytes} GiB, {percent}%; nvidia-smi {used} MiB, {busy}%")
    assert abs(gibibytes - used / 1024) <= 0.051 and abs(percent - busy) <= 5
    return used, busy


def break_and_mend(keep):
    press("C-g", "24", "Enter", "End", "BSpace", "BSpace", "j\\;", until='identifier "j" is undefined')
    press("C-Home", "F8", until=r"matmul.cu ● +24:15")
    keep("broken")
    press("DC", "0", until="✓ checked")


def on_the_cpu(keep):
    break_and_mend(keep)
    press("F5", until="PASS")
    print(press(until="exit code 0 after .*CPU")[0])


def on_a_gpu(keep):
    idle, _ = compare("only watching")
    assert smi("--query-compute-apps=pid") == "", "something holds the GPU while we only watch"
    break_and_mend(keep)
    press("M-a", "9", "Enter", "F5", until="PASS")
    press("End", until="running [3-6] s")
    used, busy = compare("running")
    assert used > idle + 400 and busy > 90
    keep("running")
    print(press(until=r"Peak .*GPU \d")[0])
    press(until="exit code 0 after")
    used, busy = compare("afterwards")
    assert used < idle + 50 and busy < 5 and smi("--query-compute-apps=pid") == ""
    keep("afterwards")


def main():
    folder = Path(sys.argv[2]).absolute() if len(sys.argv) > 2 else None

    def keep(name):
        if folder:
            (folder / f"{name}.ansi").write_text(tmux("capture-pane", "-e", "-N", "-p"))

    with tempfile.TemporaryDirectory() as home:
        os.chdir(home)
        os.environ.update(HOME=home, LANG="C.UTF-8")
        run(WARPDECK, "new", "matmul")
        tmux("new-session", "-d", "-x", "120", "-y", "40", WARPDECK, "matmul.cu", ";", "set", "status", "off")
        try:
            press(until="Tiled matrix")
            (on_a_gpu if shutil.which("nvidia-smi") else on_the_cpu)(keep)
        finally:
            run(WARPDECK, "sessions", "--end-all")
    print("the main job works")


main()
