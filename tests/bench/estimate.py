#!/usr/bin/env python3
"""estimate.py WARPDECK [--times FOLDER] [PROGRAM...]: the estimate for an H100 against real times.

It needs nvcc and no GPU. The times are those in tests/data/estimate, or those that tests/gpu/times.sh
has put in FOLDER. It fails if a program misses either target.
"""

import argparse
import itertools
import json
import math
import subprocess
import sys
from pathlib import Path

DATA = Path(__file__).resolve().parent.parent / "data" / "estimate"
IN_ORDER, WITHIN_TWO = 0.95, 0.80


def judge(warpdeck, program, folder):
    rows = [line.split("\t") for line in (folder / f"{program}.tsv").read_text().splitlines()]
    command = [warpdeck, "trace", DATA / f"{program}.cu", "--for", "h100", "--json"]
    launches = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)["launches"]
    cases = [
        (family, variant, float(real), launch["estimate"]["ns"])
        for (family, variant, real), launch in zip(rows, launches, strict=True)
    ]
    errors = [abs(math.log(estimate / real)) for _, _, real, estimate in cases]
    for (family, variant, real, estimate), error in zip(cases, errors):
        if error > math.log(2):
            print(f"  {family}, {variant}: {real / 1000:.1f} µs, and estimated {estimate / 1000:.1f}")
    pairs = [(a, b) for a, b in itertools.permutations(cases, 2) if a[0] == b[0] and a[2] >= 1.5 * b[2]]
    wrong = [(a, b) for a, b in pairs if a[3] <= b[3]]
    for slow, fast in wrong:
        print(f"  {slow[0]}: {slow[1]} is slower than {fast[1]}, and estimated faster")
    near, typical = sum(it <= math.log(2) for it in errors), math.exp(sorted(errors)[len(errors) // 2]) - 1
    print(
        f"{program:12}{len(pairs) - len(wrong)} of {len(pairs)} pairs in order   "
        f"{near} of {len(cases)} within a factor of 2   median error {typical:.0%}"
    )
    return len(wrong) <= (1 - IN_ORDER) * len(pairs) and near >= WITHIN_TWO * len(cases)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("warpdeck")
    parser.add_argument("--times", type=Path, default=DATA)
    parser.add_argument("programs", nargs="*", default=["calibration", "tensor", "textbook", "variants", "held_out"])
    arguments = parser.parse_intermixed_args()
    sys.exit(not all([judge(arguments.warpdeck, it, arguments.times) for it in arguments.programs]))
