"""From a file of somebody's games to a model of them and a bot."""

import numpy as np
import pytest
from training_support import QUICK

from tricklab.agents import Learned, load_agent
from tricklab.experiments import scout, tournament, train
from tricklab.simulator import Ascenseur, InvalidInput

GAME = Ascenseur(max_cards=5)


@pytest.fixture(scope="module")
def games(tmp_path_factory):
    folder = tmp_path_factory.mktemp("games")
    tournament(GAME, ["Anna=timid@1", "heuristic"], deals=100, cards=5, seed=1, out=folder, progress=False)
    return folder


def test_the_model_is_nearer_to_the_player_than_net(games, tmp_path):
    how = {"training_deals": 100, "deals": 50, "workers": 1, "progress": False, "num_envs": 32}
    how |= {"evaluations": 1, "evaluation_deals": 2}
    found = scout(GAME, games, "anna", tmp_path, **how)
    _, views, dice = GAME.batch(500, 9, 5).waiting()
    bets = [load_agent(name, GAME).act_codes(views, dice) for name in ("timid@1", found["model"], "net")]
    assert (bets[1] == bets[0]).mean() > (bets[2] == bets[0]).mean() + 0.08
    assert Learned(found["bot"]).network.facts["trained"]["deals"] >= 100


def test_an_unknown_player_is_refused_before_anything_is_written(games, tmp_path):
    with pytest.raises(InvalidInput, match="no decisions of a player named 'Bert'"):
        scout(GAME, games, "Bert", tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_a_new_network_learns_with_a_context_and_its_file_says_so(tmp_path):
    shares = {"adapt_share": 0.5, "match_share": 0.3, "other_scoring": 0.3, "opponents": {"family:bold": 0.4}}
    train(GAME, tmp_path, deals=1500, **shares, **QUICK)
    network = Learned(tmp_path, goal="match").network
    assert (network.adapts, network.goal, network.knows_scoring(Ascenseur(per_trick=5))) == (True, "points", True)
    assert network.tensors["known_inputs"][network.observed :].sum() > 40
    train(GAME, tmp_path / "calmer", deals=1, start=tmp_path, warm_up=1, standings_kept=0.5, **shares, **QUICK)
    before, after = network.tensors["first"], Learned(tmp_path / "calmer").network.tensors["first"]
    halved = np.flatnonzero((before != after).any(axis=1) & before.any(axis=1))
    assert network.observed - 162 <= halved.min() < halved.max() < network.observed
    assert (after[halved] == before[halved] / 2).all()
