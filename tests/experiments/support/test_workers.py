"""Cores and worker processes in a container."""

import builtins
import io
import os
import subprocess
import sys

from tricklab.experiments.support.workers import available_cores

SLIM = """
import os, sys, time
sys.modules["psutil"] = None
from tricklab.experiments.support.workers import process_pool
with process_pool(1) as pool:
    print(pool.submit(os.getpid).result(), flush=True)
    pool.submit(time.sleep, 600), time.sleep(0.3)
    if sys.argv[1] == "killed":
        os.kill(os.getpid(), 9)
"""


def test_the_cores_follow_a_containers_quota(monkeypatch):
    quota, usual, exists = "/sys/fs/cgroup/cpu.max", open, os.path.exists
    monkeypatch.setattr(os, "cpu_count", lambda: 64)
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: set(range(64)), raising=False)
    monkeypatch.setattr(os.path, "exists", lambda path: path == quota or exists(path))
    monkeypatch.setattr(
        builtins, "open", lambda path, *a, **k: io.StringIO("250000 100000") if path == quota else usual(path, *a, **k)
    )
    assert available_cores() == 3


def test_busy_workers_end_with_their_pool_or_their_parent_without_psutil_and_pgrep():
    for ending, status in (("closed", 0), ("killed", -9)):
        # The worker holds the pipe, so the output ends only once it has.
        command = [sys.executable, "-c", SLIM, ending]
        done = subprocess.run(command, env={"PATH": ""}, capture_output=True, text=True, timeout=120, check=False)
        assert (done.returncode, done.stdout.strip().isdecimal()) == (status, True)
        assert ending == "killed" or not done.stderr
