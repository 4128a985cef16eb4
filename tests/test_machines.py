"""The same results on every processor, and no overrun on any. Each case compiles afresh in a process of its own."""

import os
import platform
import subprocess
import sys

import pytest

from support import ROOT

on_x86 = pytest.mark.skipif(platform.machine() != "x86_64", reason="needs an x86-64 processor")


def output_of(script, *arguments, **variables):
    command = [sys.executable, ROOT / "tests" / script, *arguments]
    done = subprocess.run(command, env=os.environ | variables, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def on_the_host():
    return output_of("portable.py")


@on_x86
def test_avx2_gives_the_hosts_results(on_the_host):
    assert output_of("portable.py", NUMBA_CPU_NAME="haswell", NUMBA_CPU_FEATURES="") == on_the_host


@on_x86
def test_plain_x86_64_gives_the_hosts_results_and_its_code_compiles_for_arm(on_the_host, tmp_path):
    plain = {"NUMBA_CPU_NAME": "x86-64", "NUMBA_CPU_FEATURES": "", "TRICKLAB_CACHE_DIR": str(tmp_path / "cache")}
    assert output_of("portable.py", tmp_path, **plain) == on_the_host
    objects = {file.name.split(".")[1]: file.read_bytes() for file in tmp_path.glob("*.o")}
    assert objects.keys() >= {"run_primitives", "encode_views", "forward", "_heuristic_move"}
    assert {code[:8].hex() for code in objects.values()} == {"cffaedfe0c000001"}  # Mach-O, 64-bit ARM


@pytest.mark.parametrize("game", ["skat", "ascenseur"])
def test_no_table_is_overrun_at_the_extremes_of_the_options(game):
    decisions, deals = map(int, output_of("extremes.py", game, NUMBA_BOUNDSCHECK="1").split())
    assert decisions > 1000
    assert deals >= 6000
