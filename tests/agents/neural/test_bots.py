"""The bots that come with tricklab."""

import json
import subprocess
import sys

import numpy as np
import pytest
from training_support import interface_of

from support import DATA, EVERY_HOUSE_RULE, EVERY_VARIANT, ROOT, positions
from tricklab.agents import Learned, load_agent
from tricklab.experiments import tournament
from tricklab.experiments.training.demonstrations import Examples, as_buffer
from tricklab.simulator import Ascenseur, Skat
from tricklab.simulator.compiled.struct import join_records
from tricklab.simulator.model.internals import states_of

GAMES = {
    "seeger": (Skat(scoring="seeger"), 1500),
    "classic": (Skat(), 1500),
    "house rules": (Skat(length=6, **EVERY_HOUSE_RULE), 1000),
    "penalties": (Ascenseur(miss_penalty=10), 1000),
    "variants": (Ascenseur(players=7, **EVERY_VARIANT), 1000),
    **{f"{players} players": (Ascenseur(players=players), 700) for players in range(2, 8)},
}


@pytest.mark.parametrize(("game", "deals"), GAMES.values(), ids=GAMES)
def test_the_levels_keep_their_order(game, deals):
    """`net` stands in for `hard`, whose search would take hours here."""
    assert tournament(game, ["easy", "medium", "net"], deals).ratings.agent.tolist() == ["net", "medium", "easy"]


@pytest.mark.parametrize("game", [Skat(scoring="seeger"), Ascenseur()], ids=repr)
def test_the_network_beats_the_heuristic_and_is_recorded_by_its_version(game):
    result = tournament(game, ["net", "heuristic"], 2000)
    assert result.pairs.low[0] > 0
    assert len(result.versions["net"]) == 12


def test_search_improves_on_a_network():
    weights = DATA / "network-v1.safetensors"
    result = tournament(Ascenseur(), [Learned(weights, worlds=32), Learned(weights)], 80, cards=3)
    assert result.pairs.low[0] > 0


@pytest.mark.parametrize("game", [Skat(), Ascenseur(max_cards=5)], ids=repr)
def test_hard_searches_and_says_so_in_its_version(game):
    hard, net = load_agent("hard", game), load_agent("net", game)
    views = [deal.view(deal.seat_to_move) for deal in positions(game, 1, deals=6) if not deal.is_over]
    moves = [agent.act_batch(views, [0] * len(views)) for agent in (hard, net, load_agent("hard:worlds=0", game))]
    assert moves[0] != moves[1] == moves[2]
    assert hard.version.startswith(f"{net.version}+worlds")


@pytest.mark.parametrize("game", [Skat(**EVERY_HOUSE_RULE), Ascenseur(players=7, **EVERY_VARIANT)], ids=range(2))
def test_the_features_that_stored_networks_depend_on_stay_as_they_are(game):
    states = join_records([states_of(deal.copy()) for deal in positions(game, 1, deals=30) if not deal.is_over])
    choices = as_buffer(interface_of(game, "compact"), Examples(states, np.zeros(len(states)), 0)).choices
    stored = json.loads((DATA / "cues-v1.json").read_text())[game.name]
    assert np.abs(choices["features"]).sum(axis=0).tolist() == pytest.approx(stored, rel=0.002)


@pytest.mark.parametrize("name", ["easy", "net", "hard"])
def test_a_bot_is_not_lured_by_a_jump_to_a_bid_that_it_cannot_cover(name):
    bot, deals = load_agent(name, Skat()), [deal.copy() for deal in Skat().batch(60, 1)]
    for deal in deals:
        deal.play("216")
    assert {bot.act(deal.view(0), 0) for deal in deals} == {"pass"}


def test_playing_needs_no_torch():
    script = """
import sys
from tricklab.agents import load_agent
from tricklab.simulator import Skat
view = Skat().view(1, "CJ SJ HJ CA CT CK C9 SA ST HA")
assert load_agent("hard", Skat()).act(view, 0).isdigit() and "torch" not in sys.modules
"""
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0


def test_they_fit_in_25_megabytes_with_the_yardsticks():
    assert 0 < sum(file.stat().st_size for file in (ROOT / "agents/neural/bots").rglob("*.*")) < 25e6
