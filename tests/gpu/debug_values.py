#!/usr/bin/env python3
"""debug_values.py [RECORDING]: reads the values of tests/data/debug/kernels.cu with cuda-gdb.

It writes them to RECORDING or, with none, checks that they are the ones that are recorded.
`cargo test` compares the recorded values with those of `warpdeck debug`.
"""
import json
import re
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

DATA = Path(__file__).resolve().parent.parent / "data" / "debug"
SOURCE = DATA / "kernels.cu"
THREAD = re.compile(r"^(\*?) *\(([\d,]+)\) +\(([\d,]+)\) +(0x\w+)", re.M)


class Gdb:
    def __init__(self, program):
        self.process = subprocess.Popen(
            ["cuda-gdb", "-q", "-nx", program], text=True,
            stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
        for setting in ["prompt", "confirm off", "width 0", "height 0", "cuda coalescing off",
                        "print repeats unlimited", "print elements unlimited",
                        "breakpoint pending on"]:
            self.ask("set " + setting)

    def ask(self, command):
        self.process.stdin.write(command + "\necho \\n@done\\n\n")
        self.process.stdin.flush()
        return "".join(iter(lambda: self.process.stdout.readline() or "@done\n", "@done\n"))


def numbers(expression, printed):
    """The numbers in what gdb printed, in order, as text. None if it has no value."""
    found = re.match(r"\$\d+ = (.*)", printed.strip(), re.S)
    if not found or "optimized out" in printed or "unavailable" in printed:
        print(f"no value for {expression}: {printed.strip()}")
        return None
    text = re.sub(r"^(\(.*?&.*?\) )?@0x[0-9a-f]+: ", "", found[1])
    text = re.sub(r"-?nan\(0x[0-9a-f]+\)", "nan", text)
    text = re.sub(r" '[^,}]*'|\w+ = ", "", text).replace("true", "1").replace("false", "0")
    return " ".join(re.findall(r"[^\s,{}]+", text))


def read(program, line, block, expressions):
    """For each thread that runs the line: its values at each run, in order."""
    gdb, runs, addresses = Gdb(program), {}, set()
    gdb.ask(f"break {SOURCE.name}:{line}")
    stopped = gdb.ask("run")
    while "Breakpoint" in stopped and "exited" not in stopped:
        listed = THREAD.findall(gdb.ask("info cuda threads"))
        addresses.update(address for focus, _, _, address in listed if focus)
        for _, own, thread, address in listed:
            if address in addresses and own == ",".join(map(str, block)):
                gdb.ask(f"cuda block ({own}) thread ({thread})")
                values = [numbers(it, gdb.ask("print " + it)) for it in expressions]
                # A warp may still be at the breakpoint when the next one stops there.
                if runs.setdefault(thread, [])[-1:] != [values]:
                    runs[thread].append(values)
        stopped = gdb.ask("continue")
    gdb.process.communicate("quit\n")
    print(f"line {line}: {len(runs)} threads", "" if runs else stopped, flush=True)
    found = {"line": line, "block": block, "expressions": expressions,
             "threads": dict(sorted(runs.items()))}
    return json.dumps(found, separators=(",", ":")) + "\n"


def main():
    probes = []
    for line, text in enumerate(SOURCE.read_text().splitlines(), 1):
        if found := re.search(r"// print ([\d,]+): (.*)", text):
            block = [int(it) for it in (found[1] + ",0,0").split(",")[:3]]
            probes.append((line, block, found[2].split("; ")))
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(5) as pool:
        program = f"{folder}/kernels"
        subprocess.run(["nvcc", "-G", "-g", "-arch=native", SOURCE, "-o", program], check=True)
        recording = "".join(pool.map(lambda probe: read(program, *probe), probes))
    if len(sys.argv) > 1:
        Path(sys.argv[1]).write_text(recording)
    elif recording != (DATA / "kernels.recorded.jsonl").read_text():
        sys.exit("cuda-gdb reads other values than those that are recorded")


main()
