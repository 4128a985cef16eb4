"""A tournament's folder goes on with the agents that began it, and with no others."""

import json
import subprocess
import sys

import numpy as np
import pytest

from tricklab.agents import ISMCTS, Agent, PolicyAgent
from tricklab.agents.identity import identity_of
from tricklab.experiments import tournament
from tricklab.simulator import Ascenseur, InvalidInput

GAME = Ascenseur(players=3, max_cards=2)
OWN = """
import functools, threading, numpy as np, torch
from tricklab.agents import Agent
PLACE = 0
WORDS = {"b", "a", "c"}

@functools.cache
def pick(count):
    return min(PLACE, count - 1)

class Mine(Agent):
    def __init__(self, depth=1):
        torch.manual_seed(depth)
        self._net, self.lock, self.rng = torch.nn.Linear(2, 2), threading.Lock(), np.random.default_rng()
        self.seen = {}

    def act(self, view, rng):
        "Plays."
        self.seen[view.hand[0]] = WORDS
        return view.legal_moves[pick(len(view.legal_moves))]
"""


def play(agent, out, deals=4):
    return tournament(GAME, [agent, "random"], deals, out=out, progress=False, processes=False)


def made(source, **settings):
    exec(source, names := {"__name__": "notebook"})
    return names["Mine"](**settings)


def test_other_settings_of_a_built_in_agent_are_refused_by_name(tmp_path):
    play(ISMCTS(simulations=1), tmp_path)
    assert play(ISMCTS(simulations=1), tmp_path, 8).deals == 8
    with pytest.raises(InvalidInput, match="'ismcts' with simulations=1, not 300"):
        play(ISMCTS(simulations=300), tmp_path)


@pytest.mark.parametrize(
    ("source", "settings", "message"),
    [
        (OWN, {"depth": 2}, "another net"),
        (OWN.replace("PLACE = 0", "PLACE = 1"), {}, "other code"),
        (OWN.replace("min(", "max("), {}, "other code"),
        (OWN.replace("[0]", "[-1]"), {}, "other code"),
    ],
    ids=["weights", "constant", "helper", "method"],
)
def test_other_code_or_weights_of_an_own_agent_are_refused(source, settings, message, tmp_path):
    play(agent := made(OWN), tmp_path)
    assert play(agent, tmp_path, 8).deals == 8  # although it has filled a cache since
    assert play(made(f"# a comment\n{OWN.replace('Plays', 'Moves')}\nDEALS = 12"), tmp_path, 12).deals == 12
    with pytest.raises(InvalidInput, match=message):
        play(made(source, **settings), tmp_path)


def test_a_policy_counts_with_all_that_it_closes_over(tmp_path):
    def agent(weights):
        return PolicyAgent(lambda observations, masks: masks * weights, "compact")

    play(agent(np.arange(70.0) + 1), tmp_path)
    play(agent(np.arange(70.0) + 1), tmp_path)
    with pytest.raises(InvalidInput, match="another policy"):
        play(agent(70 - np.arange(70.0)), tmp_path)


def test_a_programs_files_count(tmp_path):
    script = "import sys, json\nfor line in sys.stdin:\n    print(json.dumps(%s), flush=True)"
    answer = "{'format': 'tricklab-engine', 'version': 1, 'move': json.loads(line).get('legal_moves', [0])[%d]}"
    (bot := tmp_path / "bot.py").write_text(script % (answer % 0))
    play(f"exec:{sys.executable} {bot}", tmp_path / "out")
    bot.write_text(script % (answer % -1))
    with pytest.raises(InvalidInput, match="other code"):
        play(f"exec:{sys.executable} {bot}", tmp_path / "out")


def test_an_identity_is_the_same_in_another_process():
    script = f"{OWN}\nfrom tricklab.agents.identity import identity_of\nprint(identity_of(Mine()))"
    assert len({subprocess.check_output([sys.executable, "-c", script]) for _ in range(2)}) == 1


class Endless(Agent):
    def __init__(self):
        self.own, self.chain = self, []
        for _ in range(5000):
            self.chain = [self.chain]


def test_values_that_hold_themselves_or_nest_deeply_have_an_identity():
    assert identity_of(Endless()) == identity_of(Endless())


def test_another_version_goes_on_unless_the_play_has_changed(tmp_path):
    def as_if_older():
        manifest = json.loads((tmp_path / "manifest.json").read_text())
        manifest["software"]["tricklab"] = "0.0.9"
        (tmp_path / "manifest.json").write_text(json.dumps(manifest))

    play(made(OWN), tmp_path)
    as_if_older()
    assert play(made(OWN), tmp_path, 20).deals == 20
    as_if_older()
    with pytest.raises(
        InvalidInput, match=r"begun with tricklab 0\.0\.9, and its agents now play its first deals other"
    ):
        play(made(OWN.replace("PLACE = 0", "PLACE = 1")), tmp_path, 30)
