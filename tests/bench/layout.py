#!/usr/bin/env python3
"""Writes src/layout.ld, which keeps the code that editing runs together in the release binary.

    layout.py BINARY > src/layout.ld

BINARY is a release build that has its symbols.  Needs valgrind, nm and `pip install pyte`.
"""
import collections, ctypes, glob, os, re, subprocess, sys, tempfile, time
from editors import PR_SET_CHILD_SUBREAPER, TYPED, Term, make_cu

# A line of the script is worth this many bytes of code that never runs.
LINE_COST = 1000
HEADING = """\
/* Written by tests/bench/layout.py.

   Linux maps a file's pages sixteen at a time, so code that runs brings its neighbours into memory
   with it. Here stands first what the client runs, and then what a session runs while the user edits.
   A name that no longer exists does no harm. */"""


def record(binary):
    """The functions that each of our processes calls in a short session, the client's first."""
    with tempfile.TemporaryDirectory() as home:
        with open(home + "/bench.cu", "w") as f:
            f.write(make_cu(6200))
        tool = ["valgrind", "-q", "--tool=callgrind", "--trace-children=yes", "--demangle=no",
                "--compress-strings=no", f"--callgrind-out-file={home}/calls.%p"]
        env = dict(PATH="/usr/bin:/bin", HOME=home, TMPDIR=home, TERM="xterm-256color", LANG="C.UTF-8")
        t = Term(tool + [os.path.abspath(binary), "bench.cu"], env, home)
        try:
            t.wait(lambda: t.find("TOP_MARK") is not None, limit=100)
            t.wait(lambda: t.find("<<<64, 256>>> ─") is not None, limit=200)
            t.keys(list(TYPED + "\rf(thr"), 0.1)
            t.settle(5, 30)
            t.keys(["\x7f", "\x1a"] + ["\x1b[B"] * 45 + ["\x1b[6~", "\x1b[1;5F"], 0.2)
            t.settle(5, 30)
            t.keys(["\x13", "\x11"], 3)
            while any("Z" not in open(f"/proc/{p}/stat").read().split()[2] for p in t.pids()):
                time.sleep(0.5)
        finally:
            t.close()
        calls = [set(re.findall(r"(?m)^fn=([^'\n]+)", open(f).read())) for f in glob.glob(home + "/calls.*")]
    return sorted(calls, key=len)[-2:]


def parts(symbol):
    """A mangled name in the pieces at which a pattern may end, without its hash."""
    return tuple(re.findall(r"\d+[^\d.]*|\.+[^\d.]*|^\D+", re.sub(r"(17h)[0-9a-f]{16}E.*", r"\1", symbol)))


def patterns(names, depth=1):
    """The cheapest prefixes that cover the called ones of `names`, which are (parts, size, called)."""
    if not any(called for _, _, called in names):
        return 0, []
    whole = LINE_COST + sum(size for _, size, _ in names), ["".join(names[0][0][:depth])]
    if any(called and len(name) == depth for name, _, called in names):
        return whole
    groups = collections.defaultdict(list)
    for entry in names:
        groups[entry[0][:depth + 1]].append(entry)
    apart = [patterns(group, depth + 1) for group in groups.values()]
    return min(whole, (sum(cost for cost, _ in apart), [p for _, found in apart for p in found]))


def main():
    ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    listed = (line.split() for line in subprocess.check_output(["nm", "-S", sys.argv[1]], text=True).splitlines())
    sizes = {f[3]: int(f[1], 16) for f in listed if len(f) == 4 and f[2] in "tT" and f[3].startswith("_ZN")}
    print(HEADING, "SECTIONS {", "  .text.editing : {", "    *(.text .text.main .text._R* .text.unlikely._R*)", sep="\n")
    for called in record(sys.argv[1]):
        found = sorted(patterns([(parts(name), size, name in called) for name, size in sizes.items()])[1])
        print("    *(", *(f"      .text.{prefix}*" for prefix in found), "    )", sep="\n")
        sizes = {name: size for name, size in sizes.items() if not name.startswith(tuple(found))}
    print("    *(.text.unlikely.*)", "  }", "} INSERT BEFORE .text;", sep="\n")


if __name__ == "__main__":
    main()
