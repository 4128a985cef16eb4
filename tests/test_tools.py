"""The scripts in tools/."""

import json
import runpy
import subprocess
import sys

from support import ROOT


def test_the_import_check_finds_each_way_of_looking_up(tmp_path):
    (tmp_path / "simulator").mkdir()
    lines = ["from tricklab.agents import Agent", "from tricklab import envs", "from ..experiments import cli"]
    (tmp_path / "simulator/bad.py").write_text("\n".join([*lines, "import agents", "from . import cards"]))
    found = list(runpy.run_path(str(ROOT / "tools/check_imports.py"))["violations"](tmp_path))
    assert [message.split(":")[1] for message in found] == ["1", "2", "3", "4"]


def test_a_short_fit_learns_that_a_bet_which_is_short_needs_tricks(tmp_path):
    command = [sys.executable, ROOT / "tools/fit_heuristic.py", "ascenseur", "--rounds=2", "--scale=0.02"]
    subprocess.run([*command, "--out", tmp_path / "weights.json"], check=True, capture_output=True)
    weights = json.loads((tmp_path / "weights.json").read_text())
    assert weights["needs none, follows last"]["takes"] < 0 < weights["is short of tricks, follows last"]["takes"]
