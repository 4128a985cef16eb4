"""The scripts in tools/."""

import json
import runpy
import shutil
import subprocess
import sys

from support import ROOT


def violations_in(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return list(runpy.run_path(str(ROOT / "tools/check_imports.py"))["violations"](folder))


def test_the_import_check_finds_each_way_of_looking_up(tmp_path):
    wrong = ["from tricklab.agents import Agent", "from tricklab import envs", "from ...experiments import cli"]
    wrong += ["import agents", "from ..model import game", "from tricklab.simulator import Skat"]
    right = ["from . import cards", "from ..support import errors"]
    found = violations_in(tmp_path, {"simulator/core/bad.py": "\n".join(wrong + right)})
    assert [int(message.split(":")[1]) for message in found] == [1, 2, 3, 4, 5, 6]


def test_it_refuses_a_cycle_unless_that_is_for_types(tmp_path):
    files = {"envs/a.py": "from .b import x", "envs/b.py": "if TYPE_CHECKING:\n from .a import y"}
    assert not violations_in(tmp_path, files)
    (found,) = violations_in(tmp_path, {"envs/b.py": "def late():\n from . import a"})
    assert "cycle" in found


def test_it_keeps_shared_code_out_of_a_games_folder(tmp_path):
    files = dict.fromkeys(["envs/shared.py", "envs/skat_only.py"], "from tricklab.simulator.games.skat import cards")
    (found,) = violations_in(tmp_path, files)
    assert found == "envs/shared.py:1: shared code reaches skat only through the registry"


def test_a_short_fit_learns_that_a_bet_which_is_short_needs_tricks(tmp_path):
    command = [sys.executable, ROOT / "tools/fit_heuristic.py", "ascenseur", "--rounds=2", "--scale=0.02"]
    subprocess.run([*command, "--out", tmp_path / "weights.json"], check=True, capture_output=True)
    weights = json.loads((tmp_path / "weights.json").read_text())
    assert weights["needs none, follows last"]["takes"] < 0 < weights["is short of tricks, follows last"]["takes"]


def test_make_says_at_once_that_python_is_too_old(tmp_path):
    (old := tmp_path / "python").write_text(
        f'#!/bin/sh\nexec {sys.executable} -c "import sys; sys.version_info = (3, 9); $2"\n'
    )
    old.chmod(0o755)
    for name in ("Makefile", "pyproject.toml", "constraints.txt", "package-lock.json"):
        shutil.copy(ROOT / name, tmp_path)
    done = subprocess.run(["make", "test", f"PYTHON={old}"], cwd=tmp_path, capture_output=True, text=True, check=False)
    assert (done.returncode, "needs Python 3.11 or later" in done.stderr, (tmp_path / ".venv").exists()) == (
        2,
        True,
        False,
    )


def test_a_missing_program_is_installed_and_one_that_is_there_is_not(tmp_path):
    for name, script in {"apt-get": f'echo "$@" >> {tmp_path}/asked', "id": "echo 0", "npm": "", "node": ""}.items():
        (tmp_path / name).write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / name).chmod(0o755)
    (tmp_path / "env").symlink_to(shutil.which("env"))
    for what in ("node", "browsers"):
        subprocess.run([ROOT / "tools/provide.sh", what], env={"PATH": str(tmp_path)}, check=True, capture_output=True)
    asked = (tmp_path / "asked").read_text()
    assert ("chromium" in asked, "firefox-esr" in asked, "nodejs" in asked) == (True, True, False)
