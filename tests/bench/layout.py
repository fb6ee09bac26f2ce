#!/usr/bin/env python3
"""Writes src/layout.ld, which keeps the code that editing runs together in the release binary.

    cargo rustc --release --bin warpdeck -- -C strip=none
    layout.py target/release/warpdeck > src/layout.ld

Needs valgrind, nm, nvcc and `pip install pyte`.
"""
import collections, ctypes, os, re, subprocess, sys, tempfile, textwrap, time
from editors import PR_SET_CHILD_SUBREAPER, TYPED, Term, make_cu

# A pattern is worth this many bytes of code that never runs.
PATTERN_COST = 600
HEADING = """\
/* Written by tests/bench/layout.py.

   Linux maps a file's pages sixteen at a time, so code that runs brings its neighbours into memory
   with it. Here the code that editing runs stands together. A name that no longer exists does no harm.

   The copies of a generic function differ only in a hash, which changes with the compiler and with
   Cargo.lock. Where it has, the last part keeps all of the copies near. */"""


def record(binary):
    """The functions that are called in each part of a short session."""
    with tempfile.TemporaryDirectory() as home:
        with open(home + "/bench.cu", "w") as f:
            f.write(make_cu(6200))
        tool = ["valgrind", "-q", "--tool=callgrind", "--trace-children=yes", "--trace-children-skip=*", "--demangle=no",
                "--compress-strings=no", f"--callgrind-out-file={home}/calls.%p"]
        env = dict(PATH=os.environ["PATH"], HOME=home, TMPDIR=home, TERM="xterm-256color", LANG="C.UTF-8")
        t = Term(tool + [os.path.abspath(binary), "bench.cu"], env, home)
        try:
            t.wait(lambda: t.find("TOP_MARK") is not None, limit=100)
            client, session = t.pids()[:2]
            end_part = lambda: subprocess.run(["vgdb", f"--pid={session}", "dump"], env=env, check=True, capture_output=True)
            t.wait(lambda: t.find("<<<64, 256>>> ─") is not None, limit=200)
            t.settle(2, 30)
            end_part()
            t.keys(list(TYPED), 0.03)
            end_part()
            t.keys(list("\rf(thr"), 0.1)
            t.settle(5, 30)
            t.keys(["\x7f", "\x1a"] + ["\x1b[B"] * 45 + ["\x1b[6~", "\x1b[1;5F"], 0.2)
            t.settle(5, 30)
            t.keys(["\x13", "\x11"], 3)
            while any("Z" not in open(f"/proc/{p}/stat").read().split()[2] for p in t.pids()):
                time.sleep(0.5)
        finally:
            t.close()
        parts = {"The client": client, "Typing": f"{session}.2", "The start": f"{session}.1", "Other editing": session}
        return {title: set(re.findall(r"(?m)^fn=([^'\n]+)", open(f"{home}/calls.{it}").read())) for title, it in parts.items()}


def pieces(symbol):
    """A mangled name in the pieces at which a pattern may end. The last is the start of its hash."""
    name, digits = re.fullmatch(r"(.*17h)([0-9a-f]{6})[0-9a-f]{10}E.*", symbol).groups()
    return (*re.findall(r"\d+[^\d.]*|\.+[^\d.]*|^\D+", name), digits)


def cover(names, depth=1):
    """The cost of the cheapest prefixes that cover the called ones of `names`, and those prefixes."""
    if not any(called for _, _, called in names):
        return 0, []
    whole = PATTERN_COST + sum(size for _, size, _ in names), [names[0][0][:depth]]
    if any(called and len(name) == depth for name, _, called in names):
        return whole
    groups = collections.defaultdict(list)
    for entry in names:
        groups[entry[0][:depth + 1]].append(entry)
    apart = [cover(group, depth + 1) for group in groups.values()]
    return min(whole, (sum(cost for cost, _ in apart), [p for _, found in apart for p in found]))


def pattern(prefix):
    has_hash = len(prefix) > 1 and prefix[-2].endswith("17h")
    # A function that is marked as cold is in .text.unlikely.
    return f".text*17h{prefix[-1]}*" if has_hash else f".text*.{''.join(prefix)}*"


def main():
    ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    listed = (line.split() for line in subprocess.check_output(["nm", "-S", sys.argv[1]], text=True).splitlines())
    symbols = {f[3]: f for f in listed if len(f) == 4 and f[2] in "tT" and re.match(r"_ZN.*17h[0-9a-f]{16}E", f[3])}
    left = {pieces(name): (address, int(size, 16)) for address, size, _, name in symbols.values()}
    print(HEADING, "SECTIONS {", "  .text.editing : {", "    *(.text .text.main .text._R* .text.unlikely._R*)", sep="\n")

    def place(title, names):
        found = set(cover(names)[1])
        print(f"    /* {title} */", "    *(", *textwrap.wrap(" ".join(sorted(map(pattern, found))), 160, break_long_words=False), "    )", sep="\n")
        return {name: it for name, it in left.items() if not any(name[:depth + 1] in found for depth in range(len(name)))}

    families = set()
    for title, names in record(sys.argv[1]).items():
        # Functions with the same code share an address, and only one of their names is reported.
        called = {symbols[name][0] for name in names & symbols.keys()}
        families |= {name[:-1] for name, (address, _) in left.items() if address in called}
        left = place(title, [(name, size, address in called) for name, (address, size) in left.items()])
    place("Other copies", [(name[:-1], size, name[:-1] in families) for name, (_, size) in left.items()])
    print("  }", "} INSERT BEFORE .text;", sep="\n")


if __name__ == "__main__":
    main()
