#!/usr/bin/env python3
"""ide.py [load] [builds] [idle] [room] [kills]: what editors.py and scale.py do not measure.

Needs warpdeck, nvcc and nvim on PATH, and `pip install pyte`. With no argument it runs them all.
"""

import contextlib
import ctypes
import fcntl
import getpass
import multiprocessing
import os
import random
import re
import select
import signal
import statistics
import struct
import subprocess
import sys
import tempfile
import termios
import time
from pathlib import Path

import editors
from editors import Term, now, slurp

F5, F7, DOWN, END, ZOOM, STOP = "\x1b[15~", "\x1b[18~", "\x1b[B", "\x1b[1;5F", "\x1bz", "\x0b"
SIZES = 300, 50_000
CHECK_PAUSE = 0.6  # from the last key to the start of a check
QUIET = "[build]\nauto_check = false\n"
FLOOD = """
// TOP_MARK
#include <cstdio>
#include <cstdlib>
int main(int argc, char** argv) {
  for (long i = 0; i < LINES; ++i) printf("%12ld is one line of a flood, and sixty-four bytes long\\n", i);
}
"""
COUNTED = """
#include <cstdio>
__global__ void k() {}
int main() {
  FILE* runs = fopen("runs", "a");
  fputc('.', runs);
  printf("run %ld\\n", ftell(runs));
  k<<<1, 1>>>();
}
"""


@contextlib.contextmanager
def home(files, settings=QUIET):
    with tempfile.TemporaryDirectory() as folder:
        for name, text in {**files, ".config/warpdeck/settings.toml": settings}.items():
            Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
            Path(folder, name).write_text(text)
        try:
            yield folder
        finally:
            subprocess.run(["warpdeck", "sessions", "--end-all"], env=environment(folder), capture_output=True)


def environment(folder):
    return dict(PATH=os.environ["PATH"], HOME=folder, TERM="xterm-256color", LANG="C.UTF-8")


@contextlib.contextmanager
def ide(folder, *arguments):
    term = Term(["warpdeck", *arguments], environment(folder), folder)
    try:
        yield term
    finally:
        subprocess.run(["warpdeck", "sessions", "--end-all"], env=environment(folder), capture_output=True)
        term.close()


def shown(term, text, rows=range(editors.ROWS), limit=300, meanwhile=lambda: None, unless=None):
    """When `text` came on screen, with no `unless` beside it. Output may never pause, so it is read in slices."""
    def is_shown():
        return any(text in term.row(y) for y in rows) and (unless is None or term.find(unless) is None)

    if is_shown():
        return now()
    term.watch, term.seen, end = is_shown, None, now() + limit
    while term.seen is None:
        if now() > end or term.eof:
            raise RuntimeError(f"{text!r} never appeared:\n" + "\n".join(term.rows()))
        term.settle(0.01, limit=0.05)
        meanwhile()
    term.watch = None
    return term.seen


def echoes(term, keys=30, pause=0.05, while_shown=None):
    """The median echo of typing on the first line, in ms, and when each key was sent."""
    times, sent = [], []
    for n in range(1, keys + 1):
        term.settle(pause, limit=pause)
        if while_shown and term.find(while_shown) is None:
            break
        sent.append(term.send("Q"))
        times.append(shown(term, "Q" * n, rows=[0]) - sent[-1])
    term.send("\x7f" * len(sent))
    return statistics.median(times) * 1e3, sent


def report(name, value, unit):
    print(f"{name:58}{value:10.3f} {unit}", flush=True)


def program(lines, main):
    """Past the first 20 kernels all are templates, which nvcc parses but never compiles: 3,800 real ones take minutes."""
    text = editors.make_cu(lines)
    head, mark, rest = text.partition("// kernel 20:")
    return head + mark + re.sub(r"^(__global__|void)", r"template <int = 0> \1", rest, flags=re.M) + main


def load():
    """Echo while the machine works, against that of a Neovim with nothing running."""
    for lines in SIZES:
        with home({"a.cu": program(lines, FLOOD.replace("LINES", "1L << 40"))}) as folder:
            with contextlib.closing(Term(["nvim", "a.cu"], environment(folder), folder)) as term:
                shown(term, "TOP_MARK")
                term.keys(["i"], quiet=1)
                neovim = echoes(term)[0]
            report(f"{lines} lines: Neovim's echo", neovim, "ms")
            with ide(folder, "a.cu") as term:
                shown(term, "TOP_MARK")
                term.settle(3)
                report(f"{lines} lines: echo, with nothing running", echoes(term)[0], "ms")
                term.send(F7)
                shown(term, "Stop build")
                report(f"{lines} lines: echo, during a build", echoes(term, while_shown="Stop build")[0], "ms")
                shown(term, "built in")
                term.send(F5)
                shown(term, "0 is one line of a flood")
                report(f"{lines} lines: echo, during a flood of output", echoes(term)[0], "ms")
                term.keys([STOP, ZOOM] + [DOWN] * 45, quiet=0.02)
                term.settle(1)
                report(f"{lines} lines: a one-line scroll, editor zoomed", editors.bytes_per_move(term, DOWN, 13), "B")


def builds():
    """Waits, against a plain nvcc build of the same file. They are taken in turn, so that load affects them alike."""
    for lines, rounds in zip(SIZES, (5, 3)):
        with home({"a.cu": program(lines, COUNTED)}, settings="") as folder, ide(folder, "a.cu") as term:
            shown(term, "TOP_MARK")
            plain, waits = [], {"errors on screen": [], "F5, built ahead": [], "F5, unchanged": []}
            for n in range(1, 2 * rounds, 2):
                start = now()
                subprocess.run(["nvcc", "a.cu"], cwd=folder, check=True, capture_output=True)
                plain.append(now() - start)
                start = term.send(f"int x{n} = missing;") + CHECK_PAUSE
                waits["errors on screen"].append(shown(term, '"missing" is undefined') - start)
                term.send("\x7f" * len("missing;") + "0;\r")
                wait_for_the_compiler(term)
                for run, wait in enumerate(["F5, built ahead", "F5, unchanged"], n):
                    start = term.send(F5)
                    waits[wait].append(shown(term, f"run {run}") - start)
                    shown(term, "exit code")
                    term.settle(0.2)
            report(f"{lines} lines: plain nvcc", statistics.median(plain), "s")
            for wait, times in waits.items():
                report(f"{lines} lines: {wait}", statistics.median(times) / statistics.median(plain), "x nvcc")


def wait_for_the_compiler(term, quiet=3):
    last_seen = now()
    while now() < last_seen + quiet:
        term.settle(0.1, limit=0.1)
        if any(slurp(f"/proc/{pid}/comm") == "nvcc\n" for pid in term.pids()):
            last_seen = now()


def start_bare(folder, *arguments):
    """A warpdeck on a pty whose output the caller must read."""
    master, slave = os.openpty()
    fcntl.ioctl(slave, termios.TIOCSWINSZ, struct.pack("HHHH", 40, 120, 0, 0))
    process = subprocess.Popen(["warpdeck", *arguments], stdin=slave, stdout=slave, stderr=slave, env=environment(folder), cwd=folder, start_new_session=True)
    os.close(slave)
    seen = b""
    while b"TOP_MARK" not in seen:
        seen += os.read(master, 1 << 16)
    return master, process


def drain(masters, seconds):
    """Reads for so long. Returns the bytes read, and when each terminal was sent a Q."""
    total, arrivals, end = 0, {master: [] for master in masters}, now() + seconds
    while now() < end:
        for master in select.select(masters, [], [], 0.1)[0]:
            data = os.read(master, 1 << 16)
            total += len(data)
            arrivals[master] += [now()] * data.count(b"Q")
    return total, list(arrivals.values())


def idle(count=60, seconds=20):
    with contextlib.ExitStack() as stack:
        folders = [stack.enter_context(home({"a.cu": editors.make_cu(300)}, settings="")) for _ in range(count)]
        masters = [start_bare(folder, "a.cu")[0] for folder in folders]
        drain(masters, 5)
        everyone = Term.__new__(Term)
        before = everyone.cpu_ms()
        sent, _ = drain(masters, seconds)
        report(f"{count} idle instances: CPU in all", (everyone.cpu_ms() - before) / seconds / 10, "% of a core")
        report(f"{count} idle instances: sent", sent, "B")
        shares = [re.search(r"Pss:\s+(\d+)", slurp(f"/proc/{pid}/smaps_rollup")) for pid in everyone.pids()]
        report(f"{count} idle instances: proportional memory each", sum(int(kb[1]) for kb in shares if kb) / 1024 / count, "MB")


def room(count=100, keys=30, pause=0.25):
    with home({"a.cu": editors.make_cu(300)}) as folder, ide(folder, "a.cu") as term, contextlib.ExitStack() as stack:
        shown(term, "TOP_MARK")
        term.settle(1)
        report("echo, with no viewers", echoes(term, keys, pause)[0], "ms")
        term.keys(["\x10", "Share: let", "\r", "\r"])
        viewers = [start_bare(stack.enter_context(home({})), "watch", getpass.getuser()) for _ in range(count)]
        shown(term, f"{count} watching")
        (_, stalled), *awake = viewers
        session = int(slurp(f"/proc/{stalled.pid}/task/{stalled.pid}/children"))
        os.kill(session, signal.SIGSTOP)
        stack.callback(os.kill, session, signal.SIGCONT)
        masters = [master for master, _ in awake]
        drain(masters, 3)
        with multiprocessing.get_context("fork").Pool(1) as pool:
            reading = pool.apply_async(drain, (masters, keys * (pause + 0.05) + 2))
            echo, sent = echoes(term, keys, pause)
            delays = [next(at for at in arrivals if at > key) - key for arrivals in reading.get()[1] for key in sent[:-1]]
        report(f"echo, with {count} viewers, one stalled", echo, "ms")
        report("from a key to a viewer's screen, median", statistics.median(delays) * 1e3, "ms")


def kills(rounds=200):
    """Kills the session while it types and saves. The file must be whole, and the draft recent."""
    generator, worst, asked, body = random.Random(1), 0, 0, "\n" + editors.make_cu(3000)
    for _ in range(rounds):
        with home({"a.cu": "// " + body}) as folder:
            master, client = start_bare(folder, "a.cu")
            session = int(slurp(f"/proc/{client.pid}/task/{client.pid}/children"))
            os.write(master, b"\x1b[F")
            typed, end, saving = [], now() + generator.uniform(0.05, 1.5), generator.choice([0, 0.5])
            while now() < end:
                os.write(master, b"Q\x13" if generator.random() < saving else b"Q")
                typed.append(now())
                while select.select([master], [], [], generator.uniform(0, 0.03))[0]:
                    os.read(master, 1 << 16)
            os.kill(session, signal.SIGKILL)
            killed = now()
            client.wait()
            os.waitpid(session, 0)
            os.close(master)
            path = Path(folder, "a.cu")
            # A save that waits for the one before it takes the text as it is by then.
            saved = range(len(typed) + 1) if saving else [0]
            assert path.read_text() in {"// " + "Q" * count + body for count in saved}, "the file is neither old nor new"
            with ide(folder, "a.cu") as term:
                shown(term, "TOP_MARK")
                term.settle(0.2)
                # Killed between a save and the removal of its draft, it cannot tell which is wanted.
                is_asked = term.find("Overwrite") is not None
                asked += is_asked
                term.send("o" if is_asked else "\x13")
                shown(term, " a.cu  ", rows=[editors.ROWS - 1], limit=10)  # with no mark of unsaved text
            kept = path.read_text().count("Q")
            assert path.read_text() == "// " + "Q" * kept + body
            worst = max(worst, killed - typed[kept] if kept < len(typed) else 0)
    report(f"{rounds} kills: the most typing lost", worst, "s")
    report(f"{rounds} kills: asked to choose between draft and file", asked, "times")


if __name__ == "__main__":
    ctypes.CDLL(None).prctl(editors.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    benchmarks = {benchmark.__name__: benchmark for benchmark in (load, builds, idle, room, kills)}
    for name in sys.argv[1:] or benchmarks:
        benchmarks[name]()
