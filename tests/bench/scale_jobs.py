"""What scale.py times on each input."""

import getpass
import shutil
from dataclasses import dataclass
from typing import Callable

from editors import make_cu
from ide import END, F5, F7, FLOOD
from scale_inputs import (BUFFER, CALLS, CMAKE, FILL, GRAPH, HEAD, LAUNCHES, LIBRARY, LOOP, MAKEFILE, NESTED, PIECES, PRINTING,
                          handed_in, lecture, many_files, many_kernels, project, races)

F4, F9, F11, F12, DEBUG, LEADER, ALT = "\x1bOS", "\x1b[20~", "\x1b[23~", "\x1b[24~", "\x1b[20;5~", "\x1c", "\x1b"
HAS_GPU = shutil.which("nvidia-smi") is not None
OPENED, ENDED, TRACED = ("", "TOP_MARK"), "exit code 0", " from line "
COMMIT = "git init && git add a.cu $(ls fill.launch.toml) && git -c user.name=a -c user.email=a@localhost commit --allow-empty -m a"


@dataclass
class Command:
    arguments: str
    prints: str = ""
    codes: tuple = (0,)
    before: str = ""
    is_built: bool = True
    """Whether an untimed run fills the build cache first."""
    program: str = "warpdeck"


@dataclass
class Pane:
    steps: list
    """Keys, each with the text that they bring on screen. The last are timed."""
    arguments: str = "a.cu"
    before: str = ""
    is_built: bool = True
    beside: tuple = ()
    """The steps of another IDE, which is started first and stays."""


@dataclass
class Job:
    name: str
    unit: str
    sizes: tuple
    files: Callable
    rows: Callable
    setup: str = ""


def cold(row):
    row.is_built = False
    return row


def keys(*steps, opening="a.cu"):
    """A pane that needs no build."""
    return Pane([OPENED, *steps], opening, is_built=False)


def line_of(source, mark):
    return source[:source.index(mark)].count("\n") + 1


def at_line(line):
    return f"\x07{line}\r", f" {line}:"


def watched(source, line, expression, which=""):
    """Every way to run a.cu, with the debugger at the line that has this text."""
    line = line_of(source, line)
    return {
        "run": Command("run a.cu"),
        "check": Command("check a.cu"),
        "trace": Command("trace a.cu --json --for h100", '"estimate"'),
        "debug": Command(f"debug a.cu --at a.cu:{line} {which} --print '{expression}'", expression),
        "F5": Pane([OPENED, (F5, ENDED)]),
        "F4": Pane([OPENED, (F4, ENDED)]),
        "F9": Pane([OPENED, (F9, TRACED)]),
        "Debug": Pane([OPENED, at_line(line), (DEBUG, "Before line")]),
    }


def command_rows(_):
    return {it: Command(f"{it} a.cu") for it in ["run", "check", "trace"]}


def fixed_rows(_):
    rows = {name: cold(Command(name)) for name in ["--help", "new", "demo", "learn list", "sessions", "jobs"]}
    rows |= {name: cold(Command(name, codes=(0, 1, 2))) for name in ["gpus", "doctor"]}
    return rows | {
        "setup, to its question": cold(Command("setup", "MB to download", (1, 2))),
        "Help": keys((ALT + "h", "Menu: every action")),
        "the palette": keys(("\x10redraw", "Redraw the screen")),
        "GPUs": keys((ALT + "5" + ALT + "z", "zoomed")),
        "Doctor": keys((LEADER + "vd", "Libraries")),
        "Learn": keys((ALT + "L", "One thread")),
        "a demo": cold(Pane([("", "1/")], "demo indexing")),
    }


def text_rows(lines):
    last = (lines - 5) // 13 - 1
    return {
        "open": keys(),
        "Ctrl+End": keys((END, "END_MARK")),
        "find": keys(("\x06END_MARK", "// END_MARK")),
        "replace all": keys((ALT + "rblockDim\tSIDE", "SIDE"), (ALT + "a", "* SIDE.x")),
        "comment all": keys(("\x01\x1f", "// // END_MARK")),
        "undo it": keys(("\x01\x1f", "// // END_MARK"), ("\x1a", f"{lines - 1} // END_MARK")),
        "save": keys(("Q", "a.cu ●"), ("\x7f \x13", "Saved")),
        "attach": Pane([OPENED], "attach", is_built=False, beside=[OPENED]),
        "Vim's :%s": keys((LEADER + "xv", "NORMAL"), (":%s/saxpy/scaled/g\r", "launch_%d(float *x, float *y) { scaled" % last)),
    }


def lecture_rows(steps):
    sharing = [OPENED, ("\x10Share: let", "Share: let others"), ("\r", "Unix group"), ("\r", "0 watching")]
    return {
        "demo": cold(Pane([("", f"1/{steps}")], "demo a.demo.toml")),
        "demo --export": Command("demo a.demo.toml --export a.html", before="rm -f a.html", is_built=False),
        "watch, the Class pane": Pane([OPENED], f"watch {getpass.getuser()}", is_built=False, beside=sharing),
    }


def kernel_rows(count):
    return {
        "build": cold(Command("build a.cu")),
        "asm": cold(Command("asm a.cu", "ld.param")),
        "Assembly": Pane([OPENED, at_line(6), (ALT + "m", "ld.param")]),
        "Grid": keys((at_line(3 * count + 3)[0], f"k{count - 1}<<<1, 64>>> ─")),
        "go to a kernel": keys((ALT + f"kk{count - 1}", f"line {3 * count + 2}")),
    } | watched(many_kernels(count), f"+= {count - 1};", "x[0]")


def project_rows(_):
    return {
        "first run": cold(Command("run a.cu")),
        "run again": Command("run a.cu"),
        "run after an edit": cold(Command("run a.cu", before="echo 'int added;' >> src/p0.cpp")),
        "F5": Pane([OPENED, (F5, ENDED)]),
    }


def loose_rows(count):
    return project_rows(count) | {"replace in all": keys((LEADER + "xPvalue\tgiven", "→given"), ("\r", "[y] Replace"), ("y", "takes that back"))}


def file_rows(_):
    return {
        "the start page": cold(Pane([("", "a.cu")], ".")),
        "Ctrl+O": keys(("\x0fneedl", "needle.cu")),
        "Files": keys((ALT + "9", "· a.cu")),
        "Search": keys((LEADER + "/thimble", "needle.cu")),
        "run": Command("run a.cu"),
    }


def launch_rows(count):
    rows = watched(LAUNCHES, "+= turn", "turn", f"--launch {count}") | {
        "launches": Command("launches a.cu --json", "count"),
        "capture": Command(f"capture a.cu --kernel count --nth {count} -o last.launch.toml", before="rm -rf last.*"),
        "sweep": Command("sweep a.cu -D STEP=1,2 --repeats 1"),
        "Launches": Pane([OPENED, (F5, ENDED), (ALT + "7", "shape or size")]),
        "Sweep": Pane([OPENED, (F12, "What to sweep"), ("\r", "Fastest" if HAS_GPU else "STEP=1024  runs")]),
    }
    return rows | ({"profile": Command("profile a.cu"), "Profile": Pane([OPENED, (F11, "ccupancy")])} if HAS_GPU else {})


def buffer_rows(mb):
    write = f"echo '{FILL.replace('out.count', str(mb << 16)) % (mb << 16)}' > fill.launch.toml"
    return watched(BUFFER, "out[i] =", "i", f"--block {mb * 256 - 1}") | {
        "capture": Command("capture a.cu --kernel fill --limit-mb 4096 -o all.launch.toml", before="rm -rf all.*"),
        "run a launch file": Command("run fill.launch.toml", before=write),
        "compare": Command("compare fill.launch.toml fill.launch.toml", "agree", before=write),
        "Compare": Pane([("", "version = 1"), (ALT + "M", "its last commit"), ("HEAD\r", "agree")], "fill.launch.toml", f"{write} && {COMMIT}"),
        "Buffers": Pane([OPENED, (F9, TRACED), (LEADER + "da", "1 NaN")]),
    }


def library_rows(_):
    return watched(LIBRARY, "Sort(sorting)", "first") | {
        "asm": Command("asm a.cu", "ld.param"),
        "Assembly": Pane([OPENED, at_line(line_of(LIBRARY, "Sort(sorting)")), (ALT + "m", "ld.shared")]),
    }


def only(source):
    return lambda _: {"a.cu": source}


def flood_rows(_):
    tmux = "tmux -f /dev/null -S tmux.socket"
    return {
        "F5": Pane([OPENED, (F5, ENDED)]),
        "tmux, detached": Command(f"new -d -x 120 -y 40 './flood && {tmux} wait -S done' \\; wait done", is_built=False, program=tmux),
    }


JOBS = [
    Job("fixed", "file", (1,), only(HEAD + "int main() {}\n"), fixed_rows),
    Job("grid", "blocks", (1, 100_000, 1_000_000), only(""),
        lambda n: {"grid": cold(Command(f"grid --grid {n} --block 1024 --view data --index 'blockIdx.x * 1024 + threadIdx.x ^ 5'"))}),
    Job("text", "lines", (300, 50_000, 500_000), lambda n: {"a.cu": make_cu(n)}, text_rows, COMMIT),
    Job("line", "bytes", (10_000, 100_000, 1_000_000), lambda n: {"a.cu": "TOP_MARK" + "x + " * (n // 4) + "END_MARK"},
        lambda _: {"End": keys((END, "END_MARK"))}),
    Job("diagnostics", "warnings", (2, 1000, 10_000),
        lambda n: {"a.cu": "// TOP_MARK\nint main() {\n" + "".join(f"int unused_{it};\n" for it in range(n)) + "}\n"},
        lambda n: {"F7": keys((F7, f"Problems {n}")), "build, cached": Command("build a.cu --json", "unused_1")}),
    Job("findings", "racing lines", (2, 100, 1000), lambda n: {"a.cu": races(n)},
        lambda _: {"check": Command("check a.cu", "race", (1,)), "F4": Pane([OPENED, (F4, ENDED)])}),
    Job("kernels", "kernels", (2, 40, 400), lambda n: {"a.cu": many_kernels(n)}, kernel_rows),
    Job("loose files", "files", (2, 20, 200), lambda n: project(n, {}), loose_rows),
    Job("Makefile", "files", (2, 20, 200), lambda n: project(n, MAKEFILE), project_rows),
    Job("CMake", "files", (2, 20, 200), lambda n: project(n, CMAKE), project_rows),
    Job("folder", "files", (10, 10_000, 100_000), many_files, file_rows),
    Job("launches", "launches", (1, 10_000, 100_000), only(LAUNCHES), launch_rows),
    Job("streams", "buffers, events and copies", (1, 1000, 10_000), only(CALLS), lambda n: watched(CALLS, "] = turn", "turn", f"--launch {n}")),
    Job("pipeline", "pieces of one buffer", (1, 1000, 10_000), only(PIECES), command_rows),
    Job("graph", "nodes", (1, 10_000, 100_000), only(GRAPH), command_rows),
    Job("nested", "launches from a kernel", (1, 10_000, 100_000), only(NESTED), command_rows,
        """echo 'flags = ["-rdc=true"]' >> ~/.config/warpdeck/settings.toml"""),
    Job("buffer", "MB", (1, 100, 1000), only(BUFFER), buffer_rows),
    Job("loop", "rounds of one block", (1, 10_000, 100_000), only(LOOP), lambda n: watched(LOOP, "sum += ", "sum", f"--hit {n}")),
    Job("CUB", "blocks of keys", (1, 400, 4000), only(LIBRARY), library_rows),
    Job("printf", "lines from kernels", (100, 20_000, 200_000), only(PRINTING), lambda _: {
        "run": Command("run a.cu"), "F5": Pane([OPENED, (F5, ENDED)]), "Printed": Pane([OPENED, (F9, TRACED), (LEADER + "dp", "thread 1 of")])}),
    Job("output", "MB", (1, 100, 1000), only(FLOOD.replace("LINES", 'atol(getenv("SIZE")) * 15625')), flood_rows, "g++ -O2 -x c++ a.cu -o flood"),
    Job("shell", "MB", (1, 10, 100), only("// TOP_MARK\n"),
        lambda n: {"Shell": keys((LEADER + "s", "Shell"), (f"yes a line of a flood, of forty bytes, here | head -c {n}000000; echo ALL''DONE\r", "ALLDONE"))}),
    Job("lecture", "steps", (1, 6, 60), lecture, lecture_rows),
    Job("class", "solutions", (1, 4, 40), handed_in, lambda _: {"learn check": cold(Command("learn check class --json", '"passed": true', before="rm -rf ~/.cache"))}),
]
