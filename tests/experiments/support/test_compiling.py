"""Everything is compiled before it is needed. Each case is a new process, which has no kernel loaded yet."""

import os
import subprocess
import sys
from importlib.metadata import version

import pytest
from typer.testing import CliRunner

from support import DATA
from tricklab.experiments.cli import app

START = """
import sys
from tricklab.simulator.compiled import units
from tricklab.experiments.cli import app

def forbid_kernels():
    def refuse(symbol):
        raise SystemExit(f"{symbol} came too late")
    units._load = refuse

def before(owner, name):
    usual = getattr(owner, name)
    setattr(owner, name, lambda *arguments: forbid_kernels() or usual(*arguments))
"""
USERS_AGENT = """
from tricklab.agents import Agent
class Curious(Agent):
    def act(self, view, rng):
        view.history, view.observation("compact"), view.sample(rng).play(view.legal_moves[0])
        return view.legal_moves[0]
"""
ALL_USES = """
from tricklab import simulator, envs
from tricklab.experiments import advise, review, tournament, train
app(["prepare", sys.argv[1]], standalone_mode=False)
forbid_kernels()
game = simulator.load_game(sys.argv[1])
agents = ["random", "mc:worlds=2", "ismcts:simulations=9", "easy", "hard:worlds=2"] + sys.argv[2:]
result = tournament(game, agents, 2, out="kept", progress=False)
deal = max((result.replay(row) for _, row in result.games.iterrows()), key=lambda deal: len(deal.moves))
review(deal, worlds=64), advise(deal.before(6).view(0), worlds=64), deal.to_svg()
game.view_from_json(deal.before(6).view(0).to_json())
env = envs.TrickEnv(game, opponents="easy", observation="compact")
env.reset(seed=0), env.step(min(env.legal_actions().values()))
train(game, "run", deals=1, num_envs=8, width=8, evaluations=1, evaluation_deals=2, progress=False)
"""


def run(script, *arguments, folder, typed="", **variables):
    command = [sys.executable, "-c", START + script, *map(str, arguments)]
    variables = os.environ | variables
    done = subprocess.run(command, cwd=folder, env=variables, input=typed, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    return done


@pytest.mark.parametrize(
    "words",
    [
        "skat hard:worlds=2 pimc:worlds=1 ismcts:simulations=9 random --deals 2 --out kept",
        "skat bots:Curious heuristic --matches 1 --rule length=3",
        f"ascenseur {DATA / 'network-v1.safetensors'}:worlds=2 mc:worlds=2 --matches 1 --rule max_cards=2",
    ],
    ids=range(3),
)
def test_a_tournament_loads_every_kernel_before_its_first_deal(words, tmp_path):
    (tmp_path / "bots.py").write_text(USERS_AGENT)
    script = "from tricklab.experiments.tournaments import run; before(run, '_gather'); app()"
    assert "Ratings" in run(script, "tournament", *words.split(), folder=tmp_path).stdout


@pytest.mark.parametrize("words", ["skat --rule length=2 --level hard", "ascenseur --rule max_cards=1 --rule order=up"])
def test_a_match_in_the_terminal_does_too_hints_included(words, tmp_path):
    script = "from tricklab.experiments.table.terminal import Terminal; before(Terminal, 'run'); app()"
    cards = [suit + rank for suit in "CSHD" for rank in "789TJQKA"]
    typed = "\n".join(["hint", *["pass", "0", "1", "", *cards] * 30])
    shown = run(script, "play", *words.split(), "--seed", 1, folder=tmp_path, typed=typed).stdout
    assert "the advised one first" in shown or "The best" in shown
    assert "The match is over" in shown


@pytest.mark.parametrize("words", ["skat pimc:worlds=1", "ascenseur"])
def test_after_prepare_nothing_is_left_to_compile(words, tmp_path):
    done = run(ALL_USES, *words.split(), folder=tmp_path)
    assert "Ready" in done.stdout
    assert "1/18: heuristic" in done.stderr


def test_a_second_process_compiles_ahead_and_ends_with_the_first(tmp_path):
    script = """
import os, time
from tricklab.experiments.support import compiling
from tricklab.simulator import Ascenseur
compiling.available_cores = lambda: 2
with compiling.second_core(Ascenseur(), ["hard", "matches"]):
    Ascenseur().batch(1)
    while not [file for file in units.cache_in_use().folder.glob("*.continue_matches.*") if file.suffix != ".lock"]:
        time.sleep(0.1)
try:
    os.wait()
except ChildProcessError:
    print("alone")
"""
    done = run(script, folder=tmp_path, TRICKLAB_CACHE_DIR=str(tmp_path))
    assert done.stdout == "alone\n"
    assert done.stderr == "tricklab: compiling the rules for Ascenseur (later runs skip this)\n"
    assert not [file for file in tmp_path.rglob("*.choose_moves.*") if file.suffix != ".lock"]


def test_the_version_is_shown():
    assert CliRunner().invoke(app, ["--version"]).output == f"tricklab {version('tricklab')}\n"
