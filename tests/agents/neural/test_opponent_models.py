"""Which model of the other seats a search believes, and in which worlds."""

import numpy as np
import pytest

from tricklab.agents import SearchSettings, load_agent, load_belief, play_on
from tricklab.agents.neural.agent import network_named
from tricklab.agents.neural.kinds import evaluator_of
from tricklab.agents.neural.opponent_models import Opponents
from tricklab.agents.search.belief import shares_of_places
from tricklab.simulator import Ascenseur, Skat
from tricklab.simulator.core.enumeration import all_worlds
from tricklab.simulator.model.internals import states_of

SEEGER = Skat(scoring="seeger")
TABLES = pytest.mark.parametrize(("game", "cards"), [(SEEGER, None), (Ascenseur(), 10)], ids=["skat", "ascenseur"])


BELIEFS = pytest.mark.parametrize("belief", [None, "net"])


def evaluator(game):
    return evaluator_of(game, network_named("net", game))


def opponents(game, view, belief, models=(None, "heuristic"), **settings):
    models = [model and load_agent(model, game) for model in models]
    return Opponents(
        evaluator(game), view, models, belief and load_belief(belief, game), SearchSettings(**settings).for_game(game)
    )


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


@BELIEFS
@TABLES
def test_the_model_that_explains_the_moves_gets_most_worlds_and_never_all(game, cards, belief):
    shares = {
        name: [
            network_share(opponents(game, view_of(deal), belief).drawn(1, 100))
            for deal in late_positions(game, cards, name)
        ]
        for name in ("net", "heuristic")
    }
    assert np.mean(shares["heuristic"]) < 0.35
    assert np.mean(shares["net"]) > 0.65
    assert (min(shares["heuristic"]), max(shares["net"])) == (0.15, 0.85)


def test_listed_layouts_are_shared_out_as_drawn_ones_are():
    listed, drawn = [], []
    for name in ("net", "heuristic"):
        for view in map(view_of, late_positions(SEEGER, None, name, 3)):
            if len(layouts := all_worlds(view, 0, 100)):
                listed.append(network_share(opponents(SEEGER, view, None).listed(layouts, 400)))
                drawn.append(network_share(opponents(SEEGER, view, None).drawn(1, 400)))
    assert len(listed) > 30
    assert np.std(listed) > 0.15
    assert np.abs(np.subtract(listed, drawn)).mean() < 0.03


@BELIEFS
@pytest.mark.parametrize("worlds", [1, 2, 7, 100])
def test_each_model_gets_a_world(worlds, belief):
    view = view_of(late_positions(SEEGER, None, "heuristic")[0])
    counts = [sample.counts.sum() for sample in opponents(SEEGER, view, belief).drawn(1, worlds)]
    assert min(counts) >= 1
    assert sum(counts) == max(worlds, 2)


def test_the_heuristic_bids_for_the_others_in_most_worlds():
    view = view_of(SEEGER.batch(1, 3)[0])
    assert network_share(opponents(SEEGER, view, "net").drawn(1, 100)) == 0.2


@TABLES
def test_the_heuristics_worlds_are_also_played_by_the_book(game, cards):
    view = view_of(game.batch(1, 3, cards)[0])
    moves, counter = evaluator(game).policy(view)[0][:2], load_agent("family:counter", game)
    own, other = opponents(game, view, "net").drawn(1, 60)

    def payoffs(sample, share):
        return opponents(game, view, "net", book_share=share).payoffs(sample, moves, 7)

    plain, by_book = payoffs(other, 0), payoffs(other._replace(model=counter), 0)
    assert np.mean(plain != by_book) > 0.2
    assert np.allclose(payoffs(other, 0.25), 0.75 * plain + 0.25 * by_book)
    assert np.array_equal(payoffs(own, 0.25), payoffs(own, 0))


def test_any_agent_is_a_model_and_gets_most_worlds_where_it_plays():
    models, game = (None, "heuristic", "timid@1"), Ascenseur()
    samples = [
        opponents(game, view_of(x), "net", models).drawn(1, 100) for x in late_positions(game, 10, "timid@1")[:20]
    ]
    shares = np.mean([[sample.counts.sum() for sample in own] for own in samples], axis=0)
    assert shares[2] > 45
    assert shares.min() >= 15


@pytest.mark.parametrize("reading", [0.0, 0.7])
def test_a_beliefs_drawn_worlds_agree_with_the_list_of_all(reading):
    """Seats are weighed one at a time, and trade cards in between. That must not change the chances."""
    game = Ascenseur(suits=3, ranks=3)
    play_on(batch := game.batch(1, 5, 2), "heuristic")
    view = batch[0].before(7).view(batch[0].history[6][0])
    others, layouts = (
        opponents(game, states_of(view), "net", ["heuristic"], reading=reading),
        all_worlds(states_of(view), 0, 10_000),
    )
    (listed,), (drawn,) = others.listed(layouts, 10_000), others.drawn(1, 10_000)
    exact, found = (shares_of_places(view, x.worlds, x.counts) for x in (listed, drawn))
    assert np.abs(exact - load_belief("uniform", game).chances(view))[:, exact[view.seat] == 0].max() > 0.08
    assert np.abs(exact - found).max() < 0.025
