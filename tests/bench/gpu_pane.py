#!/usr/bin/env python3
"""gpu_pane.py WARPDECK: what the live GPU pane costs, with a real GPU idle and then busy. Needs nvcc and tmux."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

WARPDECK = os.path.abspath(sys.argv[1])
SECONDS = 20


def run(*command):
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def tmux(*arguments):
    return run("tmux", "-u", "-f", "/dev/null", "-S", "tmux.socket", *arguments)


def cpu_seconds(pid):
    """Of a process and its children, which for the client means the session."""
    user, system = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:13]
    children = run("sh", "-c", f"pgrep -P {pid} || true").split()
    return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK") + sum(map(cpu_seconds, children))


def measure(name, client):
    time.sleep(3)
    assert " GiB" in tmux("capture-pane", "-p"), "the pane shows no GPU"
    sent, cpu = os.path.getsize("sent"), cpu_seconds(client)
    time.sleep(SECONDS)
    sent, cpu = os.path.getsize("sent") - sent, cpu_seconds(client) - cpu
    print(f"{name}: {sent / SECONDS:.0f} B/s, {100 * cpu / SECONDS:.2f}% of a core")


with tempfile.TemporaryDirectory() as home:
    os.chdir(home)
    os.environ.update(HOME=home, LANG="C.UTF-8")
    run(WARPDECK, "new", "matmul")
    run("nvcc", "-arch=native", "matmul.cu", "-o", "busy")
    tmux("new-session", "-d", "-x", "120", "-y", "40", WARPDECK, "matmul.cu", ";", "set", "status", "off")
    try:
        tmux("pipe-pane", f"cat > '{home}/sent'")
        client = tmux("display", "-p", "#{pane_pid}").strip()
        measure("an idle GPU", client)
        with subprocess.Popen(["./busy", str(SECONDS + 4)], stdout=subprocess.DEVNULL):
            measure("a busy GPU", client)
    finally:
        run(WARPDECK, "sessions", "--end-all")
