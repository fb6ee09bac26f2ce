#!/usr/bin/env python3
"""Checks launches, the sanitizer, profiles and sweeps on a real GPU, and prints what it measures.

Usage: tests/gpu/checks.py WARPDECK [CHECK...]
It needs nvcc, compute-sanitizer and ncu on PATH, and a GPU that nobody else is using.
"""

import csv
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

HERE = Path(__file__).resolve().parent
SAMPLES = HERE.parent.parent / "samples"
FAULTS = HERE.parent / "data/hardware/faults.cu"
WARPDECK = Path(sys.argv[1]).resolve()


def warpdeck(*words):
    return subprocess.run(
        [WARPDECK, *map(str, words)], stdin=subprocess.DEVNULL, capture_output=True, text=True
    )


def document(command, source, *arguments):
    ran = warpdeck(command, source, "--on", "gpu", "--json", "--", *arguments)
    assert ran.stdout, ran.stderr
    return json.loads(ran.stdout), ran


def together(check, cases):
    with ThreadPoolExecutor(len(cases)) as pool:
        list(pool.map(lambda case: check(*case), cases))


def failures():
    def check(mistake, words):
        ran = warpdeck("run", HERE / "mistakes.cu", "--on", "gpu", "--", mistake)
        assert words in ran.stdout + ran.stderr, (mistake, ran)

    check("threads", ":24: error: add: 3000 threads a block is over this GPU's limit of 1024")
    together(check, [
        ("template", ":25: error: scale<float>: 2048 threads"),
        ("malloc", ":27: error: cudaMalloc of 1.13 PB failed"),
        ("copy", ":28: error: cudaMemcpy failed"),
        ("null", "an earlier kernel faulted"),
        ("threads_checked", ":34: note: add: 3000"),
    ])
    recorded, plain = (
        warpdeck("run", HERE / "mistakes.cu", *flag, "--", "state") for flag in ([], ["--no-record"])
    )
    assert (recorded.stdout, recorded.stderr) == (plain.stdout, ""), (recorded, plain)


def faults():
    def check(fault, kind, line):
        found, ran = document("check", FAULTS, fault)
        rows = [(it["kind"], it["line"], it["thread"] is not None) for it in found["findings"]]
        assert (rows, ran.returncode) == ([(kind, line, True)], 1), (fault, found)

    warpdeck("build", FAULTS)
    together(check, [
        ("bounds", "out_of_bounds", 8),
        ("shared_bounds", "out_of_bounds", 13),
        ("race", "race", 21),
        ("uninit", "uninitialized", 24),
        ("misaligned", "misaligned", 26),
        ("assert", "assertion", 28),
    ])


def times():
    recording, ran = document("launches", HERE / "timed.cu", 21, 450_000)
    events = statistics.median(float(line) for line in ran.stderr.split())
    ours = statistics.median(work["duration_ns"] for work in recording["work"][1:]) / 1e6
    print(f"  recorder {ours:.4f} ms, events {events:.4f} ms")
    assert abs(ours - events) < 0.02 * events


def seconds(*words):
    start = time.perf_counter()
    ran = warpdeck(*words)
    assert ran.returncode == 0, ran
    return time.perf_counter() - start


def overhead():
    run = ["run", SAMPLES / "vector_add.cu", "--on", "gpu"]
    seconds(*run)
    rounds = [(seconds(*run, "--no-record"), seconds(*run)) for _ in range(11)]
    plain, recorded = map(statistics.median, zip(*rounds))
    print(f"  {plain * 1e3:.0f} ms plain, {recorded * 1e3:.0f} ms recorded")
    assert recorded < 1.1 * plain


def million():
    def peak(launches):
        words = [WARPDECK, "run", HERE / "timed.cu", "--", str(launches)]
        start = time.perf_counter()
        usage = os.wait4(subprocess.Popen(words).pid, 0)[2]
        return usage.ru_maxrss / 1024, time.perf_counter() - start

    recording, _ = document("launches", HERE / "timed.cu", 999_999)
    assert (recording["totals"][0]["count"], len(recording["work"])) == (1_000_000, 10_000)
    (few, _), (many, recorded) = peak(20_000), peak(1_000_000)
    plain = seconds("run", HERE / "timed.cu", "--no-record", "--", 1_000_000)
    print(f"  {few:.0f} MiB at 20,000, {many:.0f} MiB at a million; {plain:.1f} s, {recorded:.1f} s recorded")
    assert many < few + 20


def profile():
    for _ in range(2):
        (add,) = document("profile", HERE / "add.cu")[0]["profiles"]
    print(f"  {add['duration_ns']} ns, {add['dram_gb_per_s']:.0f} GB/s")
    assert add["limited_by"] == "memory" and add["before"], add


def sweep():
    blocks = "BLOCK=32,64,128,256,512,1024,2048"
    ran = warpdeck("sweep", HERE / "add.cu", "--on", "gpu", "-D", blocks, "--repeats", 3, "--csv", "out.csv")
    print(ran.stdout, end="")
    status = {row["BLOCK"]: row["status"] for row in csv.DictReader(open("out.csv"))}
    assert status.pop("2048") == "failed" and sorted(status.values()) == ["best"] + ["ok"] * 5


def main():
    checks = [failures, faults, times, overhead, million, profile, sweep]
    failed = False
    with tempfile.TemporaryDirectory() as home:
        os.chdir(home)
        os.environ.update(XDG_CACHE_HOME=f"{home}/cache", XDG_STATE_HOME=f"{home}/state")
        for check in checks:
            if sys.argv[2:] and check.__name__ not in sys.argv[2:]:
                continue
            print(check.__name__, flush=True)
            try:
                check()
            except Exception as error:
                print(f"  FAILED: {error!r}")
                failed = True
    sys.exit(failed)


main()
