"""The cache of compiled code. Each run is a process of its own, with a small module of kernels."""

import os
import subprocess
import sys
import time

import pytest

from tricklab.simulator.compiled.cache import DAYS_KEPT, Cache

MODULE = '''
from tricklab.simulator.compiled.jit import inner, kernel, outlined
FACTOR = 3

def unused():
    return 1

@inner
def scaled(number):
    """A docstring."""
    return FACTOR * number

@outlined
def shifted(number):
    return scaled(number) + 1

@kernel
def answer(number):
    return shifted(number)  # a comment
'''
DAY = 86_400
pytestmark = pytest.mark.slow


@pytest.fixture
def run(tmp_path):
    def run(*edit, cache="cache", before=""):
        """Gives the answer, and whether anything was compiled."""
        (tmp_path / "example.py").write_text(MODULE.replace(*edit) if edit else MODULE)
        done = subprocess.run(
            [sys.executable, "-B", "-c", f"{before}\nimport example; print(example.answer(5))"],
            cwd=tmp_path,
            env=os.environ | {"TRICKLAB_CACHE_DIR": str(tmp_path / cache)},
            capture_output=True,
            text=True,
            check=True,
        )
        assert len(done.stderr.splitlines()) <= 1, done.stderr
        return int(done.stdout), "compiling" in done.stderr

    return run


def test_only_an_edit_to_what_a_kernel_runs_compiles_it_again(run):
    assert run() == (16, True)
    for edit in (("A docstring.", "Other\n\nwords."), ('"""A docstring."""', ""), ("return 1", "return 2")):
        assert run(*edit) == (16, False)
    assert run("FACTOR = 3", "FACTOR = 4") == (21, True)
    assert run("FACTOR * number", "FACTOR + number") == (9, True)


@pytest.mark.parametrize("damage", [lambda _: b"", lambda old: old[:-9], lambda old: old[:99] + b"?" + old[100:]])
def test_a_damaged_file_is_compiled_again(run, tmp_path, damage):
    run()
    for file in (tmp_path / "cache").rglob("tricklab.*"):
        file.write_bytes(damage(file.read_bytes()))
    assert [run(), run()] == [(16, True), (16, False)]


def test_a_disk_that_is_full_or_cannot_be_written_costs_only_time(run, tmp_path):
    (tmp_path / "file").write_text("")
    assert run(cache="file/below") == (16, True)
    limit = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (300, 300))"
    assert [run(before=limit), run(), run(before=limit)] == [(16, True), (16, True), (16, False)]


def test_what_has_not_been_used_for_30_days_is_pruned(tmp_path):
    ages = {"0" * 16: DAYS_KEPT + 1, "1" * 16: DAYS_KEPT - 1, "2" * 16: DAYS_KEPT + 1, "not ours": DAYS_KEPT + 1}
    for name, days in ages.items():
        (tmp_path / name).mkdir()
        Cache(tmp_path / "elsewhere", name)
        for path in (tmp_path / name / "read", tmp_path / name / "unread", tmp_path / name):
            path.touch()
            os.utime(path, (time.time() - days * DAY,) * 2)
    cache = Cache(tmp_path, "2" * 16)
    cache.read("read")
    assert cache.is_writable
    assert {folder.name for folder in tmp_path.iterdir()} == ages.keys() - {"0" * 16}
    assert {file.name for file in cache.folder.iterdir()} == {"read", "probe"}
