#!/usr/bin/env python3
"""Grading a class beside plain nvcc builds of the same files: grading.py WARPDECK [COUNT [EXERCISE ...]]

The hand-ins go round the built-in course, or the named exercises, and one in three is a typical mistake. No two
are the same text, and the cache starts empty. A plain build is `nvcc FILE -o PROGRAM` of the hand-in with an empty
`main`. Both sides use every core that this process may.
"""

import json
import os
import resource
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from shutil import which
from typing import Callable

COURSE = Path(__file__).resolve().parents[2] / "samples/course"
CORES = len(os.sched_getaffinity(0))


def timed(title: str, work: Callable[[], object]) -> tuple[float, float]:
    def now() -> tuple[float, float]:
        used = resource.getrusage(resource.RUSAGE_CHILDREN)
        return time.monotonic(), used.ru_utime + used.ru_stime

    before = now()
    work()
    wall, cpu = (end - start for start, end in zip(before, now()))
    print(f"{title:14} {wall:7.1f} s, {cpu:7.1f} s of CPU", flush=True)
    return wall, cpu


def main() -> None:
    binary, count = Path(sys.argv[1]).resolve(), int(sys.argv[2]) if sys.argv[2:] else 100
    names = sys.argv[3:] or sorted(it.stem for it in COURSE.glob("solutions/*.cu"))
    libraries = Path(which("nvcc") or sys.exit("nvcc is not on PATH")).resolve().parents[1] / "lib"
    with tempfile.TemporaryDirectory() as folder:
        home, is_right = Path(folder), {}
        for number in range(count):
            student, name = f"student{number}", names[number % len(names)]
            is_right[student] = (number + number // len(names) * (len(names) % 3 == 0)) % 3 != 2
            text = (COURSE / ("solutions" if is_right[student] else "mistakes") / f"{name}.cu").read_text()
            text += f"__device__ int {student};\n"
            (home / "class" / student).mkdir(parents=True)
            (home / "class" / student / f"{name}.cu").write_text(text)
            (home / f"{student}.cu").write_text(f"#include <cstdio>\n{text}int main() {{}}\n")

        def grade() -> None:
            environment = {"HOME": folder, "PATH": os.environ["PATH"]}
            command = [binary, "learn", "check", "class", "--json", "--jobs", str(CORES)]
            ran = subprocess.run(command, cwd=home, env=environment, capture_output=True, text=True)
            assert ran.returncode < 2, ran.stderr
            results = json.loads(ran.stdout)["results"]
            unexpected = [it for it in results if it["passed"] != is_right[it["student"]]]
            assert len(results) == count and not unexpected, unexpected

        def build(student: str) -> None:
            command = ["nvcc", "-w", f"{student}.cu", "-o", student, "-L", libraries]
            subprocess.run(command, cwd=home, check=True)
            (home / student).unlink()

        print(f"{count} hand-ins for {len(names)} exercises, on {CORES} cores")
        ours = timed("grading", grade)
        plain = timed("plain builds", lambda: [*ThreadPoolExecutor(CORES).map(build, is_right)])
        print(f"{'ratio':14} {ours[0] / plain[0]:7.2f}  , {ours[1] / plain[1]:7.2f}")


if __name__ == "__main__":
    main()
