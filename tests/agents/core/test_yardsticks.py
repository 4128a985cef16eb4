"""The opponents that never change."""

import json

import pytest

from support import DATA, ROOT, positions
from tricklab.agents import load_agent
from tricklab.agents.neural.agent import network_of
from tricklab.agents.neural.network import Network
from tricklab.experiments import tournament
from tricklab.simulator import Ascenseur, Skat

GAMES = {"skat": Skat(scoring="seeger", kontra=True), "ascenseur": Ascenseur(max_cards=8, order="down-up")}
STORED = json.loads((DATA / "yardsticks-v1.json").read_text())


def moves_of(name, game):
    views = [deal.view(deal.seat_to_move) for deal in positions(game, 1, deals=10) if not deal.is_over]
    views = [view for view in views if len(view.legal_moves) > 1]
    return load_agent(name, game).act_batch(views, range(len(views)))


@pytest.mark.parametrize(("game", "name"), [(game, name) for game, agents in STORED.items() for name in agents])
def test_they_make_the_moves_that_they_made(game, name):
    """Another processor may round a near tie the other way."""
    now, then = moves_of(name, GAMES[game]), STORED[game][name].split(",")
    assert len(then) > 100
    assert sum(new != old for new, old in zip(now, then, strict=True)) <= 1


@pytest.mark.parametrize(("name", "release"), [("net@1", "1a6aa54"), ("net@2", "d9b7018")])
@pytest.mark.parametrize("game", GAMES.values(), ids=GAMES)
def test_the_networks_are_those_of_their_releases(game, name, release):
    released = Network.load(ROOT / "tests/release" / release / game.name)
    assert network_of(load_agent(name, game), game).sha256 == released.sha256


@pytest.mark.parametrize("game", [Skat(scoring="seeger"), Ascenseur()], ids=repr)
def test_the_strangers_are_real_players(game):
    ratings = tournament(game, ["dmc@1", "timid@1", "random"], 300).ratings.set_index("agent")
    assert ratings.low["dmc@1"] > ratings.high["timid@1"] > ratings.low["timid@1"] > ratings.high["random"]
