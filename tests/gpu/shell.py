"""shell.py WARPDECK: the Shell pane under tmux, with the chosen GPU and with cuda-gdb."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

KERNEL = """\
__global__ void scale(float* x, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float doubled = 2.0f * i + 40.5f;
  if (i < n) x[i] = doubled;
}
int main() {
  float* x;
  cudaMalloc(&x, 1024);
  scale<<<2, 128>>>(x, 256);
  return cudaDeviceSynchronize();
}
"""
MAKEFILE = "scale: scale.cu\n\tnvcc -O3 -Xptxas -O3 -o scale scale.cu\n"
LEADER = "C-\\"


def check(warpdeck, name, makefile=None):
    with tempfile.TemporaryDirectory() as home:
        Path(home, name).write_text(KERNEL)
        if makefile:
            Path(home, "Makefile").write_text(makefile)
        environment = {**os.environ, "HOME": home, "LANG": "C.UTF-8", "SHELL": "/bin/bash"}

        def run(*words):
            done = subprocess.run(words, env=environment, cwd=home, capture_output=True, text=True)
            return done.stdout

        def tmux(*words):
            return run("tmux", "-u", "-S", f"{home}/tmux", *words)

        def press(keys, until):
            tmux("send-keys", *keys)
            deadline = time.monotonic() + 45
            while until not in (screen := tmux("capture-pane", "-p")):
                assert time.monotonic() < deadline, f"no {until!r} in\n{screen}"
                time.sleep(0.1)
            return screen

        tmux("new", "-d", "-x", "120", "-y", "40", warpdeck, name)
        try:
            press([], "GPU 0")
            press([LEADER, "s"], "leaves the shell")
            press(["echo gpus=$(nvidia-smi -L | wc -l)=", "Enter"], "gpus=1=")
            print(press([LEADER, "e", "Down", "Down", "Down", LEADER, "d", "G"], "(cuda-gdb)"))
            press(["cuda thread 5", "Enter", "print doubled", "Enter"], "$1 = 50.5")
            print(press([LEADER, "q"], "Still running: cuda-gdb"))
            press(["n", "delete", "Enter", "y", "Enter", "continue", "Enter"], "exited normally")
            press(["quit", "Enter"], "gpus=1=")
            press([LEADER, "d", "G"], "(cuda-gdb)")
            tmux("send-keys", LEADER, "q", "y")
            time.sleep(5)
            assert home not in run("ps", "-eo", "args").replace(f"{home}/tmux", "")
        finally:
            run(warpdeck, "sessions", "--end-all")
            tmux("kill-server")


check(os.path.abspath(sys.argv[1]), "my scale.cu")
check(os.path.abspath(sys.argv[1]), "scale.cu", MAKEFILE)
print("shell: passed")
