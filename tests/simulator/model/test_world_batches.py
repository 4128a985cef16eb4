"""Batches from a position: sampling, copying, stepping, keys and symmetries."""

import random
from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import chisquare

from support import positions, random_rules, skat_deal, some_move
from tricklab.simulator import Ascenseur, DealBatch, IllegalMove, InvalidInput, Skat, ViewBatch
from tricklab.simulator.core.enumeration import all_worlds
from tricklab.simulator.model.internals import batch_of, states_of
from tricklab.simulator.model.worlds import exact_chances

SEEDS = given(st.integers(0, 2**32))
SOME = settings(max_examples=25, deadline=None, derandomize=True)


def some_positions(seed, every=5):
    game = random_rules(random.Random(seed))
    return [deal.copy() for deal in positions(game, seed, deals=1)][::every]


@pytest.mark.parametrize("name", ["skat", "ascenseur"])
def test_weighted_batches_and_their_chances_agree_with_the_list_of_all_layouts(name):
    rng = random.Random(3)
    deal = (
        skat_deal("18,pass,pass,pickup,H8,DQ,spades")
        if name == "skat"
        else Ascenseur(players=3, suits=3, ranks=3).deal(seed=4, cards=2)
    )
    for _ in range(21 if name == "skat" else 4):
        deal.play(some_move(deal, rng))
    view, layouts = deal.view(0), batch_of(deal.game, all_worlds(states_of(deal.view(0)), 0, 10_000), 0).places
    weights = np.random.default_rng(0).uniform(0.4, 2, (4, layouts.shape[1]))
    unseen = np.flatnonzero((layouts[0] >= 0) & (layouts[0] != 0))
    odds = weights[layouts[:, unseen], unseen].prod(axis=1)
    counts = Counter(map(bytes, view.sample_batch(200_000, 1, weights).places))
    assert len(counts) == len(layouts) > 20
    assert chisquare([counts[bytes(row)] for row in layouts], odds / odds.sum() * 200_000).pvalue > 0.001
    shares = np.stack([odds @ (layouts == place) for place in range(4)]) / odds.sum()
    assert exact_chances(view, weights)[:, unseen] == pytest.approx(shares[:, unseen], abs=1e-12)


@pytest.mark.parametrize(
    ("weights", "message"),
    [
        (-np.ones((4, 32)), r"not negative, and \[0, 0\] is -1"),
        (np.full((4, 32), np.nan), "must be finite"),
        (np.full((4, 32), np.inf), "must be finite"),
        (np.ones((32, 4)), r"not the shape \(32, 4\)"),
        (np.zeros((4, 32)), "0 for every layout"),
    ],
)
def test_bad_weights_are_named(weights, message):
    with pytest.raises(InvalidInput, match=message):
        Skat().deal(seed=1).view(0).sample_batch(5, 0, weights)


@SOME
@SEEDS
def test_keys_tell_views_apart_and_worlds_keep_the_key_of_their_view(seed):
    deals = some_positions(seed, 1)
    views = {deal.view(seat) for deal in deals for seat in range(deal.game.seats)}
    assert len({view.key for view in views}) == len(views)
    assert DealBatch.of(deals).keys().tolist() == [0 if x.is_over else x.view(x.seat_to_move).key for x in deals]
    for view in (deal.view(0) for deal in deals[::6]):
        assert set(view.sample_batch(8, seed).keys(0).tolist()) == {view.key}


def test_copies_repeats_and_rows_are_batches_of_their_own():
    deals = [skat_deal("18"), skat_deal("18,hold"), skat_deal("pass,pass,pass")]
    batch = DealBatch.of(deals)
    assert list(batch.repeat(2)) == [deals[row] for row in (0, 0, 1, 1, 2, 2)]
    assert list(batch[[2, 0]]) == [deals[2], deals[0]]
    assert list(batch[batch.seats_to_move >= 0]) == list(batch[:2]) == deals[:2]
    (twin := batch.copy()).step([Skat().move_code("pass"), -1, -1])
    assert (list(batch), twin[0].moves, twin[1]) == (deals, ["18", "pass"], deals[1])
    with pytest.raises(IllegalMove):
        batch[:2].step("hold")
    with pytest.raises(InvalidInput, match="one rule set"):
        DealBatch.of([deals[0], Ascenseur().deal(seed=1)])


@SOME
@SEEDS
def test_a_symmetry_commutes_with_moves_views_observations_and_scores(seed):
    rng = random.Random(seed)
    for deal in some_positions(seed, 9):
        symmetry = deal.symmetries[rng.randrange(len(deal.symmetries))]
        twin = symmetry(deal)
        assert symmetry.inverse(twin) == deal
        while not deal.is_over:
            view, its_view = deal.view(deal.seat_to_move), twin.view(deal.seat_to_move)
            assert symmetry(view) == its_view
            assert np.array_equal(symmetry.observations(view.observation()), its_view.observation())
            assert np.array_equal(symmetry.masks(ViewBatch.of([view]).masks()), ViewBatch.of([its_view]).masks())
            twin.play(symmetry.move(move := some_move(deal, rng)))
            deal.play(move)
        assert twin.scores == deal.scores


def test_the_symmetries_of_skat_depend_on_the_contract():
    counts = [
        len(skat_deal(moves).symmetries)
        for moves in ("18,pass,pass,grand hand", "18,pass,pass,clubs hand", "18,pass,pass,null hand")
    ]
    assert counts == [24, 6, 24]
    assert (len(skat_deal().symmetries), len(Ascenseur().deal(seed=1).symmetries)) == (1, 24)
    with pytest.raises(InvalidInput, match="is no symmetry"):
        Skat().symmetries[1](skat_deal())
