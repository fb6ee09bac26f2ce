#!/usr/bin/env python3
"""commands.py WARPDECK [FOLDER]: kernels that Python calls, on a real GPU. It needs PyTorch, CuPy, Triton and pytest.

It lists, profiles, checks and captures them, and replays each capture on the CPU. Then it takes the sample
torch_extension from an edit to the debugger, under tmux. With FOLDER, it leaves there the captures that
tests/data/captures holds, and the screens.
"""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
import traceback
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

WARPDECK = os.path.abspath(sys.argv[1])
HERE = Path(__file__).absolute().parent
KEPT = Path(sys.argv[2]).absolute() if len(sys.argv) > 2 else None
AGREES = "on the CPU it gives the GPU's results"


def warpdeck(*words, code=0, says="", **variables):
    done = subprocess.run([WARPDECK, *words], capture_output=True, text=True, stdin=subprocess.DEVNULL,
                          env={**os.environ, **variables})
    said = done.stdout + done.stderr
    assert done.returncode == code and re.search(says, said), f"{words}: exit code {done.returncode}\n{said[-3000:]}"
    return done.stdout


def capture(name, program, kernel, nth=1, says=AGREES, replay=0, **variables):
    warpdeck("capture", *program, "--kernel", kernel, "--nth", str(nth), "-o", f"{name}.launch.toml", says=says, **variables)
    assert os.stat(f"{name}.launch.toml").st_mode & 0o077 == 0
    warpdeck("run", f"{name}.launch.toml", "--on", "cpu", code=replay)
    return Path(f"{name}.launch.toml").read_text()


def keeping_raw(script, name):
    """A command that also copies what the capturer wrote, less the allocator's segments."""
    return ["--command", f'python {script}; cp -r "$WARPDECK_CAPTURE" {name}.raw; rm -f {name}.raw/*.so {name}.raw/launch/segment*']


def edit(name, old, new, to=None):
    text = Path(name).read_text()
    assert old in text, f"{name} lacks {old}"
    Path(to or name).write_text(text.replace(old, new))


def own_launches(script):
    listed = json.loads(warpdeck("launches", script, "--json"))
    assert listed["complete"] and listed["totals"][0]["own"] and not listed["totals"][-1]["own"], listed["totals"]
    own = [work for work in listed["work"] if work["own"]]
    assert own == listed["work"][:len(own)]
    return [(work["kernel"], Path(work["file"]).name, work["line"]) for work in own]


def extension():
    assert own_launches("with_extension.py") == [("smooth", "extension.cu", 29)] * 5
    assert 'source = "extension.cu"' in capture("extension", keeping_raw("with_extension.py", "extension"), "smooth", 3)
    warpdeck("run", "extension.launch.toml", "--on", "gpu")
    warpdeck("capture", "with_extension.py", "-k", "smooth", "--nth", "6", "-o", "x.launch.toml", code=2, says="after 5 runs")


def extension_built_outside():
    """With no PTX and no line tables, and then with compressed PTX."""
    for name, architectures in [("bare", "9.0"), ("packed", "9.0+PTX")]:
        variables = {"TORCH_CUDA_ARCH_LIST": architectures, "TORCH_EXTENSIONS_DIR": os.path.abspath(name)}

        def job(name=name, variables=variables):
            subprocess.run([sys.executable, "with_extension.py"], env={**os.environ, **variables}, check=True, capture_output=True)
            assert "source =" in capture(name, ["with_extension.py"], "smooth<float>", 2, **variables)

        job.__name__ = f"extension_{name}"
        yield job


def cupy():
    assert own_launches("with_cupy.py") == [("gather", "with_cupy.py", 4)] * 2
    assert 'source = "with_cupy.py"' in capture("cupy", keeping_raw("with_cupy.py", "cupy"), "gather", 2)
    edit("with_cupy.py", '""", "gather")', '""".replace("row + 1", "row + 2"), "gather")', to="made_up.py")
    assert "made_up.capture/kernel-" in capture("made_up", ["made_up.py"], "gather")


def triton():
    assert own_launches("with_triton.py") == [("softmax", "with_triton.py", 7)] * 2
    assert "columns = 200" in capture("triton", keeping_raw("with_triton.py", "triton"), "softmax", 2)
    warpdeck("run", "triton.launch.toml", "--on", "gpu")
    capture("expandable", ["with_triton.py"], "softmax", PYTORCH_CUDA_ALLOC_CONF="expandable_segments:True")
    warpdeck("capture", "with_triton.py", "-k", "softmax", "--limit-mb", "0", "-o", "y.launch.toml", code=2, says="--limit-mb 1")


def triton_reductions():
    capture("norm", ["more_triton.py"], "norm")
    capture("offset", ["more_triton.py"], "by_offset", says="offset-whole.launch.toml also has", replay=1)
    warpdeck("run", "offset-whole.launch.toml", "--on", "cpu")


def tensor_cores():
    for nth, name in enumerate(["dot_f16", "dot_bf16", "dot_tf32", "dot_large"], 1):
        def job(nth=nth, name=name):
            capture(name, ["more_triton.py"], "matmul", nth)

        job.__name__ = name
        yield job


def pointers():
    assert "[variables]" in capture("pointers", ["pointers.cu"], "walk")
    warpdeck("capture", "pointers.cu", "-k", "stray", "-o", "stray.launch.toml", says="did not get to its end")
    warpdeck("check", "stray.launch.toml", code=1, says="pointers.cu:19")


def profile():
    profiles = json.loads(warpdeck("profile", "with_triton.py", "--json"))["profiles"]
    assert [it["kernel"] for it in profiles] == ["softmax"], profiles


def sanitizer_passes():
    warpdeck("check", "with_cupy.py", "--on", "gpu", says="no findings")


def sanitizer_finds():
    edit("with_triton.py", ", mask=inside)", ")", to="overrun.py")
    warpdeck("check", "overrun.py", "--on", "gpu", code=1, says=r"overrun.py:12: error.*past the end")


def pytest():
    Path("test_it.py").write_text("def test_softmax():\n    import with_triton\n\ndef test_other():\n    assert False\n")
    warpdeck("launches", "--command", "pytest -q test_it.py", "--", "-k", "softmax", says=r"1 +softmax .*with_triton.py:7")


def sample():
    def tmux(*words):
        return subprocess.run(["tmux", "-u", "-f", "/dev/null", "-S", "tmux.socket", *words], check=True, capture_output=True, text=True).stdout

    def press(*keys, until, keep=None):
        if keys:
            tmux("send-keys", *keys)
        deadline = time.monotonic() + 90
        while not re.search(until, screen := tmux("capture-pane", "-p")):
            assert time.monotonic() < deadline, f"{until!r} never appeared:\n{screen}"
            time.sleep(0.1)
        if keep and KEPT:
            (KEPT / f"{keep}.ansi").write_text(tmux("capture-pane", "-e", "-N", "-p"))

    warpdeck("new", "torch_extension")
    tmux("new-session", "-d", "-x", "120", "-y", "40", "-c", "torch_extension", WARPDECK, "softmax.cu", "train.py", ";", "set", "status", "off")
    try:
        press(until="A PyTorch extension")
        press("C-g", "16", "Enter", "End", "Left", "Left", "x", until='"largestx" is undefined', keep="typo")
        press(*["BSpace"] * len(" - largestx"), "F5", until=r"1 error in Problems", keep="failed")
        press("M-7", until=r"softmax_rows .*softmax.cu:(29|30)", keep="launches")
        press("End", "c", until=r"softmax_rows-\d+\.launch\.toml", keep="captured")
        press(until=r"rows +100", keep="debugger")
    finally:
        warpdeck("sessions", "--end-all")
    launch, = Path("torch_extension").glob("*.launch.toml")
    warpdeck("debug", str(launch), "--at", "softmax.cu:20", "--block", "1", "--print", "sum", "--json", says='"inf"')


def attempt(job):
    began = time.monotonic()
    try:
        job()
        print(f"ok      {job.__name__} ({time.monotonic() - began:.0f} s)", flush=True)
        return True
    except Exception:
        print(f"FAILED  {job.__name__}\n{traceback.format_exc()}", flush=True)
        return False


def main():
    jobs = [sample, extension, *extension_built_outside(), cupy, triton, triton_reductions, *tensor_cores(), pointers,
            profile, sanitizer_passes, sanitizer_finds, pytest]
    with tempfile.TemporaryDirectory() as home:
        shutil.copytree(HERE / "python", f"{home}/lab")
        shutil.copy(HERE / "pointers.cu", f"{home}/lab")
        os.chdir(f"{home}/lab")
        os.environ.update(HOME=home, LANG="C.UTF-8", TRITON_CACHE_DIR=f"{home}/lab/triton.cache")
        with ThreadPoolExecutor(len(jobs)) as pool:
            passed = list(pool.map(attempt, jobs))
        if KEPT:
            shutil.make_archive(str(KEPT / "captures"), "gztar", ".")
    sys.exit(not all(passed))


main()
