"""The list of all layouts, against the sampler."""

import random

import pytest

from support import positions, random_rules
from tricklab.simulator import Ascenseur, Skat
from tricklab.simulator.core.enumeration import all_worlds
from tricklab.simulator.model.batch import deal_at
from tricklab.simulator.model.internals import states_of

GAMES = [Skat(), Ascenseur(deck=32, order="down-up"), *(random_rules(random.Random(seed)) for seed in range(8))]


def layouts_of(deals):
    return [states_of(deal)["hands"].tobytes() for deal in deals]


def test_it_lists_each_layout_that_can_be_drawn_once():
    checked = 0
    for game in GAMES:
        for turn, deal in enumerate(positions(game, 2, deals=3)):
            view = deal.view(turn % game.seats)
            if not deal.is_over and len(worlds := all_worlds(states_of(view), turn, 20)):
                deals = [deal_at(game, worlds, row) for row in range(len(worlds))]
                assert all(world.view(view.seat) == view for world in deals)
                assert sorted(layouts_of(deals)) == sorted(set(layouts_of(map(view.sample, range(300)))))
                checked += len(worlds) > 1
    assert checked > 30


@pytest.mark.parametrize(("most", "listed"), [(869, 0), (870, 870)])
def test_it_lists_none_where_there_are_too_many(most, listed):
    view = Ascenseur(players=3, deck=32).deal(1, seed=0).view(0)
    assert len(all_worlds(states_of(view), 0, most)) == listed
