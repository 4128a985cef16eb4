"""A network keeps the inputs that it was trained on, so the heuristic is free to change."""

import shutil
from dataclasses import replace

import numpy as np
import pytest
from release.behaviour import RUN_GAME, RUN_SETTINGS

from support import ROOT, positions
from tricklab.agents import Learned, load_agent
from tricklab.agents.core.registry import SUPPORTED, heuristic_weights
from tricklab.agents.core.weights import weights_from
from tricklab.agents.neural.network import Network
from tricklab.experiments import train
from tricklab.simulator import Ascenseur, InvalidInput, Skat

RELEASE = ROOT / "tests/release/1a6aa54"


@pytest.fixture
def refit(monkeypatch):
    def refit(game):
        old = heuristic_weights(game)
        new = weights_from(old.rows + np.random.default_rng(0).normal(size=old.rows.shape), old.version)
        monkeypatch.setitem(SUPPORTED, game, replace(SUPPORTED[game], weights=lambda: new))
        return old, new

    return refit


@pytest.mark.parametrize("game", [Skat(), Ascenseur(max_cards=6, order="down-up")], ids=repr)
def test_a_released_network_plays_and_searches_as_before_when_the_heuristic_changes(game, refit):
    views = [deal.view(deal.seat_to_move) for deal in positions(game, 1, deals=4) if not deal.is_over]

    def moves():
        agents = [load_agent("heuristic", game), *(Learned(RELEASE / game.name, worlds=n) for n in (0, 8))]
        return [agent.act_batch(views, [0] * len(views)) for agent in agents]

    before = moves()
    refit(game.name)
    after = moves()
    assert before[0] != after[0]
    assert before[1:] == after[1:]


def test_a_run_keeps_the_heuristic_that_it_began_with(refit, tmp_path):
    def heuristic_after(name, deals, **options):
        train(RUN_GAME, tmp_path / name, deals=deals, seed=1, workers=1, progress=False, **RUN_SETTINGS, **options)
        return Network.load(tmp_path / name).heuristic

    shutil.copytree(RELEASE / "run", tmp_path / "released")
    heuristic_after("begun", 1)
    old, new = refit("ascenseur")
    assert heuristic_after("begun", 400) == heuristic_after("released", 3400) == old
    assert heuristic_after("continued", 1, start=tmp_path / "begun") == old
    assert heuristic_after("new", 1) == new != old


def test_inputs_from_a_later_tricklab_are_refused(tmp_path):
    network = Network.load(RELEASE / "skat")
    replace(network, facts={**network.facts, "inputs": 99}).save(tmp_path / "later")
    with pytest.raises(InvalidInput, match=r"inputs are of version 99.*upgrade"):
        Learned(tmp_path / "later")
