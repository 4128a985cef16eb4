"""What holds under every combination of options."""

import copy
import pickle
import random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from soak import soak

from support import EVERY_HOUSE_RULE, positions, random_rules
from tricklab.simulator import Ascenseur, IllegalMove, Skat
from tricklab.simulator.model.internals import spec_of

seeded = settings(max_examples=40, deadline=None, derandomize=True, database=None)
seeds = st.integers(0, 2**32)


@pytest.mark.slow
def test_deals_end_conserve_cards_hide_them_and_survive_their_records():
    deals, phases = soak(25_000, seed=1, matches_at_once=50)
    assert deals >= 25_000
    assert set(phases) == {*spec_of(Skat()).phases, *spec_of(Ascenseur()).phases} - {"over"}


@seeded
@given(seeds)
def test_a_sampled_deal_has_a_past_that_is_legal_and_leads_to_it(seed):
    game, rng = random_rules(random.Random(seed)), np.random.default_rng(seed)
    for deal in positions(game, seed, deals=6):
        view = deal.view(int(rng.integers(game.seats)))
        world = view.sample(rng)
        replayed = spec_of(game).build_deal(
            spec_of(world.game).dealt_cards(world), spec_of(world.game).match_entry(world)
        )
        for move in world.moves:
            replayed.play(move)
        assert replayed == world
        assert world.view(view.seat) == view


@seeded
@given(seeds)
def test_a_view_is_rebuilt_exactly_from_its_json(seed):
    rng = random.Random(seed)
    game = random_rules(rng)
    for deal in positions(game, seed, deals=6):
        if rng.random() < 0.3 or deal.phase != "play":
            view = deal.view(rng.randrange(game.seats))
            assert game.view_from_json(view.to_json()) == view


@seeded
@given(seeds)
def test_exactly_the_listed_moves_are_accepted(seed):
    rng = random.Random(seed)
    game = random_rules(rng)
    for deal in positions(game, seed, deals=2):
        legal, before = deal.legal_moves(), deal.copy()
        if not deal.is_over:
            assert deal.view(deal.seat_to_move).legal_moves == legal
            assert deal.view((deal.seat_to_move + 1) % game.seats).legal_moves == []
        for word in rng.sample(game.move_words, 12):
            if game.move_words[game.move_code(word)] in legal:
                deal.copy().play(word)
            else:
                with pytest.raises(IllegalMove):
                    deal.play(word)
        assert deal == before


@pytest.mark.parametrize("game", [Skat(**EVERY_HOUSE_RULE), Ascenseur(players=3, indian=True)], ids=repr)
def test_different_views_have_different_observations(game):
    views = {deal.view(seat) for deal in positions(game, 3, deals=30) for seat in range(3)}
    observations = {view.observation().tobytes() for view in views}
    assert len(observations) == len(views) > 1000
    layout, view = game.observation_layout(), max(views, key=lambda view: len(view.hand))
    assert sum(part.stop - part.start for part in layout.values()) == len(view.observation())
    assert {game.move_words[card] for card in view.observation()[layout["hand"]].nonzero()[0]} == set(view.hand)


@pytest.mark.parametrize("duplicate", [copy.copy, copy.deepcopy, lambda deal: pickle.loads(pickle.dumps(deal))])
def test_a_copy_is_independent(duplicate):
    deal = Skat(kontra=True).deal(seed=1)
    twin = duplicate(deal)
    assert twin == deal
    twin.play("18")
    assert (deal.moves, twin.moves) == ([], ["18"])
