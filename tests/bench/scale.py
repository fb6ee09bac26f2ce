#!/usr/bin/env python3
"""Times every command and pane on a small input, a usual one, and one ten times that.

Prints a Markdown table, which docs/speed.md explains. The exit code is 1 if a row fails, or grows too steeply.
The rows are in scale_jobs.py, and their programs in scale_inputs.py.
"""

import argparse
import contextlib
import ctypes
import os
import re
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import editors
from editors import Term, now, slurp
from ide import QUIET, environment, home, shown
from scale_jobs import HAS_GPU, JOBS, Command

SIZES = "small", "usual", "large"
MOST_GROWTH = 1.5
# Differences under these are noise.
LEAST_CPU, LEAST_SHARE, LEAST_MB = 0.05, 0.1, 4
TOOLS = {"nvcc", "cicc", "ptxas", "cudafe++", "fatbinary", "nvlink", "nvdisasm", "gcc", "g++", "cc1plus", "as", "collect2", "ld",
         "make", "gmake", "cmake", "sh", "clangd"}
BUSY = "running…"
FAILED, STEEP = "**failed**", "**too steep**"
DOCS, RESULTS = Path(__file__).parents[2] / "docs/speed.md", "## Results\n\n"


@dataclass
class Cost:
    wait: float
    cpu: float
    mb: float

    def __str__(self):
        return f"{self.wait:.2f} s, {self.cpu:.2f} s" + f", {self.mb:.0f} MB" * (self.mb >= 1)


class Meter:
    """Of every process below this one, from now on."""

    def __init__(self):
        self.cpu_before, self.mb = self.cpu(), 0

    def cpu(self):
        ended = resource.getrusage(resource.RUSAGE_CHILDREN)
        ticks = (slurp(f"/proc/{pid}/stat").rpartition(")")[2].split()[11:15] for pid in Term.pids())
        return ended.ru_utime + ended.ru_stime + sum(int(n) for four in ticks for n in four) / os.sysconf("SC_CLK_TCK")

    def sample(self):
        found = (re.search(r"Name:\s+(.*)\n(?s:.*)VmHWM:\s+(\d+)", slurp(f"/proc/{pid}/status")) for pid in Term.pids())
        self.mb = max(self.mb, sum(int(it[2]) for it in found if it and it[1] not in TOOLS) / 1024)

    def cost(self, wait):
        return Cost(wait, self.cpu() - self.cpu_before, self.mb)


def time_command(row, folder, variables, limit):
    with tempfile.TemporaryFile() as log:
        meter, start = Meter(), now()
        process = subprocess.Popen(f"exec {row.program} {row.arguments}", shell=True, cwd=folder, env=variables,
                                   stdin=subprocess.DEVNULL, stdout=log, stderr=log)
        while process.poll() is None:
            meter.sample()
            if now() > start + limit:
                process.kill()
            time.sleep(min((now() - start) / 50, 0.05))
        cost = meter.cost(now() - start)
        log.seek(0)
        printed = log.read().decode(errors="replace")
    if process.returncode not in row.codes or row.prints not in printed:
        raise RuntimeError(f"exit code {process.returncode} after {cost}, or no {row.prints!r} in:\n{printed[-1500:]}")
    return cost


def time_pane(row, folder, variables, limit):
    *leading, (keys, done) = row.steps
    with contextlib.ExitStack() as stack:
        def start_ide(arguments, steps):
            term = stack.enter_context(contextlib.closing(Term(["warpdeck", *arguments.split()], variables, folder)))
            for earlier, text in steps:
                term.send(earlier)
                shown(term, text, limit=limit, unless=BUSY)
                term.settle(0.1, limit=0.5)
            return term

        try:
            if row.beside:
                start_ide("a.cu", row.beside)
            meter, term = Meter(), start_ide(row.arguments, leading)
            if term.find(done) is not None:
                raise RuntimeError(f"{done!r} is on screen too soon:\n" + "\n".join(term.rows()))
            meter, start = (Meter(), term.send(keys)) if leading else (meter, term.t0)
            end = shown(term, done, limit=limit, meanwhile=meter.sample, unless=BUSY)
            meter.sample()
            return meter.cost(end - start)
        finally:
            subprocess.run(["warpdeck", "sessions", "--end-all"], env=variables, capture_output=True)
            shutil.rmtree(Path(variables["HOME"], ".local/state"), ignore_errors=True)
            Path(variables["HOME"], ".config/warpdeck/settings.toml").write_text(QUIET)


def measure(job, rows, sizes, limit):
    """Yields each row's name, and its costs or its failure."""
    with home({}) as top:
        def folder_of(n):
            files = job.files(n)
            # Where the size comes only from $SIZE, one build serves all.
            folder = Path(top, "work" if files == job.files(job.sizes[0]) else f"work{n}")
            if not folder.exists():
                for name, text in {"warpdeck.toml": "", **files}.items():
                    (folder / name).parent.mkdir(parents=True, exist_ok=True)
                    (folder / name).write_text(text)
                subprocess.run(job.setup, shell=True, cwd=folder, env=environment(top), check=True, capture_output=True)
            return folder

        def once(name, n, folder):
            row, variables = job.rows(n)[name], environment(top) | {"SIZE": str(n), "SHELL": "/bin/sh"}
            subprocess.run(row.before, shell=True, cwd=folder, env=variables, check=True, capture_output=True)
            return (time_command if isinstance(row, Command) else time_pane)(row, folder, variables, limit)

        folders = {n: folder_of(n) for size, n in zip(SIZES, job.sizes) if size in sizes}
        for name in rows:
            try:
                costs, is_built = [], set()
                for n, folder in folders.items():
                    if job.rows(n)[name].is_built and folder not in is_built:
                        once(name, job.sizes[0] if folder.name == "work" else n, folder)
                        is_built.add(folder)
                    costs.append(once(name, n, folder))
                # The first use of memory can be slow, above all in a virtual machine, and a short peak can be missed.
                if job.rows(n)[name].is_built and len(costs) == len(SIZES) and max(growths(costs, job.sizes)) > MOST_GROWTH:
                    costs[-1] = min(costs[-1], once(name, n, folder), key=lambda it: it.cpu)
                    costs[1].mb = max(costs[1].mb, once(name, job.sizes[1], folders[job.sizes[1]]).mb)
                yield name, costs
            except (RuntimeError, subprocess.CalledProcessError) as error:
                yield name, f"at size {n}, after {list(map(str, costs))}: {error}"


def growths(costs, sizes):
    def rise(small, usual, large, least):
        return max(large - small, 0) / max(usual - small, least, small * LEAST_SHARE)

    in_step = (sizes[2] - sizes[0]) / (sizes[1] - sizes[0])
    return rise(*(it.cpu for it in costs), LEAST_CPU) / in_step, rise(*(it.mb for it in costs), LEAST_MB) / in_step


def table(chosen, sizes, limit):
    """Yields the lines of a Markdown table. A failure's cause goes to stderr."""
    yield f"| | {' | '.join(it.title() for it in SIZES if it in sizes)} | Growth |"
    yield "|---" * (len(sizes) + 2) + "|"
    for job, rows in chosen:
        counts = [f"**{n:,}**" for size, n in zip(SIZES, job.sizes) if size in sizes]
        if not counts:
            continue
        yield f"| **{job.name}**, in {job.unit} | {' | '.join(counts + [''] * (len(sizes) + 1 - len(counts)))} |"
        for name, costs in measure(job, rows, sizes, limit):
            if isinstance(costs, str):
                print(f"{job.name}: {name} failed {costs}", file=sys.stderr)
                yield f"| {name} | {FAILED} |"
                continue
            cells = list(map(str, costs)) + [""] * (len(sizes) + 1 - len(costs))
            if len(costs) == len(SIZES):
                rates = growths(costs, job.sizes)
                cells[-1] = "{:.1f}, {:.1f}".format(*rates) + f" {STEEP}" * (max(rates) > MOST_GROWTH)
            yield f"| {name} | {' | '.join(cells)} |"


def untimed():
    """The subcommands that no row starts."""
    usage = subprocess.run(["warpdeck", "--help"], check=True, capture_output=True, text=True).stdout
    listed = re.findall(r"^  ([a-z]+) ", usage.partition("Commands:\n")[2].partition("\n\n")[0], flags=re.M)
    timed = {row.arguments.partition(" ")[0] for job in JOBS for row in job.rows(job.sizes[0]).values()}
    return [it for it in listed if it not in timed | {"help"}]


def conditions(start, cpu, load):
    model = re.search(r"model name\s*: (.*)", slurp("/proc/cpuinfo"))
    left_out = ", ".join(f"`{it}`" for it in untimed()) or "none"
    return (f"Measured on {len(os.sched_getaffinity(0))} cores ({model[1] if model else os.uname().machine}) with "
            f"{'a' if HAS_GPU else 'no'} GPU, from a load of {load:.1f}. The run took {(now() - start) / 60:.1f} minutes, and "
            f"{cpu / 60:.1f} of CPU time.\nSubcommands not timed: {left_out}.")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("patterns", nargs="*", help="regular expressions for the rows, such as 'launches: F'")
    parser.add_argument("--sizes", type=lambda text: text.split(","), default=SIZES, help="some of small,usual,large")
    parser.add_argument("--limit", type=float, default=300, help="seconds for one timing")
    parser.add_argument("--list", action="store_true", help="print the rows' names")
    parser.add_argument("--docs", action="store_true", help="replace the results in docs/speed.md")
    args = parser.parse_args()
    if not set(args.sizes) <= set(SIZES) or args.docs and (args.patterns or args.sizes != SIZES):
        parser.error("the sizes are small, usual and large, and --docs needs every row at all three")

    def rows_of(job):
        return [name for name in job.rows(job.sizes[0]) if any(re.search(it, f"{job.name}: {name}") for it in args.patterns or [""])]

    chosen = [(job, rows) for job in JOBS if (rows := rows_of(job))]
    if not chosen:
        parser.error("no row matches: see --list")
    if args.list:
        return print(*(f"{job.name}: {name}" for job, rows in chosen for name in rows), sep="\n")
    ctypes.CDLL(None).prctl(editors.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    start, meter, load, results = now(), Meter(), os.getloadavg()[0], ""
    for line in table(chosen, args.sizes, args.limit):
        print(line, flush=True)
        results += line + "\n"
    footer = conditions(start, meter.cost(0).cpu, load)
    print(f"\n{footer}")
    if args.docs:
        DOCS.write_text(f"{DOCS.read_text().partition(RESULTS)[0]}{RESULTS}{footer}\n\n{results}")
    return int(FAILED in results or STEEP in results)


if __name__ == "__main__":
    sys.exit(main())
