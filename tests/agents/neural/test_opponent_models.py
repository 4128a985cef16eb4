"""Which model of the other seats a search believes, and in which worlds."""

import numpy as np
import pytest

from tricklab.agents import load_agent
from tricklab.agents.neural.agent import network_named
from tricklab.agents.neural.kinds import evaluator_of
from tricklab.agents.neural.opponent_models import drawn_samples, listed_samples
from tricklab.simulator import Ascenseur, Skat
from tricklab.simulator.core.enumeration import all_worlds
from tricklab.simulator.model.internals import states_of

SEEGER = Skat(scoring="seeger")
TABLES = pytest.mark.parametrize(("game", "cards"), [(SEEGER, None), (Ascenseur(), 10)], ids=["skat", "ascenseur"])


def evaluator(game):
    return evaluator_of(game, network_named("net", game))


def late_positions(game, cards, name, tricks_to_come=4):
    batch, agent = game.batch(60, 3, cards), load_agent(name, game)
    while not batch.is_over:
        rows, views, dice = batch.waiting()
        batch.play(rows, agent.act_codes(views, dice))
    finished = [deal for deal in batch if len(deal.history) > 30]
    return [deal.before(len(deal.history) - tricks_to_come * game.seats) for deal in finished]


def view_of(deal):
    return states_of(deal.view(deal.seat_to_move))


def network_share(samples):
    networks, heuristics = (sample.counts.sum() for sample in samples)
    return networks / (networks + heuristics)


@TABLES
def test_the_model_that_explains_the_moves_gets_most_worlds_and_never_all(game, cards):
    shares = {
        name: [
            network_share(drawn_samples(evaluator(game), view_of(deal), 1, 100))
            for deal in late_positions(game, cards, name)
        ]
        for name in ("net", "heuristic")
    }
    assert np.mean(shares["heuristic"]) < 0.35
    assert np.mean(shares["net"]) > 0.65
    assert (min(shares["heuristic"]), max(shares["net"])) == (0.15, 0.85)


def test_listed_layouts_are_shared_out_as_drawn_ones_are():
    listed, drawn, network = [], [], evaluator(SEEGER)
    for name in ("net", "heuristic"):
        for view in map(view_of, late_positions(SEEGER, None, name, 3)):
            if len(layouts := all_worlds(view, 0, 100)):
                listed.append(network_share(listed_samples(network, view, layouts, 400)))
                drawn.append(network_share(drawn_samples(network, view, 1, 400)))
    assert len(listed) > 30
    assert np.std(listed) > 0.15
    assert np.abs(np.subtract(listed, drawn)).mean() < 0.03


@pytest.mark.parametrize("worlds", [1, 2, 7, 100])
def test_each_model_gets_a_world(worlds):
    view = view_of(late_positions(SEEGER, None, "heuristic")[0])
    counts = [sample.counts.sum() for sample in drawn_samples(evaluator(SEEGER), view, 1, worlds)]
    assert min(counts) >= 1
    assert sum(counts) == max(worlds, 2)


def test_the_heuristic_bids_for_the_others_in_most_worlds():
    view = view_of(SEEGER.batch(1, 3)[0])
    assert network_share(drawn_samples(evaluator(SEEGER), view, 1, 100)) == 0.25
