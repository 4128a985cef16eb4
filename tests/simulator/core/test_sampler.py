"""The sampler against exact enumeration.

The enumeration knows nothing of the sampler's reasoning. It deals the unseen cards in every way, tries every secret
move, replays the public ones through the rules, and keeps the layouts that give the same view.
"""

import random
from collections import Counter
from itertools import combinations

import numpy as np
import pytest
from scipy.stats import chisquare

from support import HANDS, SKAT_CARDS, play, skat_deal, some_move
from tricklab.simulator import Ascenseur, IllegalMove, Skat
from tricklab.simulator.model.internals import spec_of, state_of
from tricklab.simulator.model.moves import play_all


def splits(cards, sizes):
    if not sizes:
        yield ()
        return
    for first in combinations(cards, sizes[0]):
        for rest in splits([card for card in cards if card not in first], sizes[1:]):
            yield (frozenset(first), *rest)


def layout(deal):
    return tuple(map(frozenset, [*deal.hands, deal.skat if isinstance(deal.game, Skat) else deal.stock]))


def layouts_of_the_right_sizes(deal, view):
    real = layout(deal)
    hidden = [place for place in range(len(real)) if place != view.seat]
    for piles in splits(
        sorted(card for place in hidden for card in real[place]), [len(real[place]) for place in hidden]
    ):
        yield tuple(piles[hidden.index(place)] if place in hidden else real[place] for place in range(len(real)))


def played_by(deal, seat):
    cards = int(state_of(deal).played_by[seat])
    return {word for card, word in enumerate(deal.game.move_words[:52]) if cards >> card & 1}


def gives_view(deal, moves, view):
    try:
        play_all(deal, moves)
    except IllegalMove:
        return False
    return deal.view(view.seat) == view


def assert_uniform(view, possible):
    rng = np.random.default_rng(0)
    drawn = Counter(layout(view.sample(rng)) for _ in range(max(25 * len(possible), 50)))
    assert set(drawn) == set(possible)
    assert len(possible) == 1 or chisquare(list(drawn.values())).pvalue > 1e-4


def ending(deal, cards_left, seed):
    rng = random.Random(seed)
    while sum(map(len, deal.hands)) > cards_left and not deal.is_over:
        deal.play(some_move(deal, rng))
    return deal


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize(
    "rules", [{"players": 3}, {"players": 5, "must_trump": True}, {"players": 4, "must_trump": True}], ids=str
)
def test_ascenseur_endings(rules, seed):
    game = Ascenseur(deck=32, **rules)
    cards = 7 if game.players == 4 else game.max_cards
    deal = ending(game.deal(cards, seed), {3: 10, 4: 5, 5: 7}[game.players], seed)
    view = deal.view(seed % game.players)
    possible = [
        piles
        for piles in layouts_of_the_right_sizes(deal, view)
        if gives_view(
            game.deal(hands=[piles[s] | played_by(deal, s) for s in range(game.players)], turned=deal.turned),
            deal.moves,
            view,
        )
    ]
    assert_uniform(view, possible)


def pasts(game, deal, piles, viewer):
    """Every first deal and list of moves that could end in these piles, with the public moves of `deal`."""
    held = [piles[seat] | played_by(deal, seat) for seat in range(3)]
    takers = [(i, seat) for i, (seat, move) in enumerate(deal.history) if move in ("pickup", "rum", "take")]

    def undo(takers, hands, loose, moves):
        if not takers:
            yield game.deal(hands=hands, skat=loose, schieberamsch=deal.is_schieberamsch), moves
            return
        at, seat = takers[-1]
        real = deal.moves[at + 1 : at + 3]
        laid = real if set(real) == loose else sorted(loose)
        choices = list(map(frozenset, combinations(sorted(hands[seat] | loose), 2)))
        if seat == viewer or deal.moves[at] == "rum":
            choices = [
                taken for taken in choices if taken == set(spec_of(deal.game).deck.words(state_of(deal).taken[seat]))
            ]
        elif len(takers) == 1:
            choices = choices[:1]  # nobody else saw the first skat, so one guess is as good as another
        for taken in choices:
            earlier = [(hand | loose) - taken if s == seat else hand for s, hand in enumerate(hands)]
            yield from undo(takers[:-1], earlier, taken, moves[: at + 1] + laid + moves[at + 3 :])

    return undo(takers, held, piles[3], deal.moves)


@pytest.mark.parametrize("seat", range(3))
@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize(
    "opening",
    [
        "pass,pass,18,clubs hand",
        "pass,pass,18,pickup,H7,CA,grand",
        "pass,pass,18,rum,H7,DQ,spades",
        "pass,pass,18,hearts hand spitze",
        "pass,pass,18,grand hand ouvert",
        "pass,pass,pass",
    ],
)
def test_skat_endings(opening, seed, seat):
    deal = ending(skat_deal(opening, rum=True, spitze=True, ramsch=True), 7, seed)
    assert not deal.is_over
    check_skat(deal, seat)


@pytest.mark.parametrize("seat", range(3))
@pytest.mark.parametrize(
    "exchanges", ["take,CA,H8,push,push", "take,CA,H8,take,H8,HA,push", "push,take,HA,HT,take,HT,DA"]
)
def test_schieberamsch_endings(exchanges, seat):
    deal = Skat(bock=True, bock_ramsch=True).deal(hands=HANDS, schieberamsch=True)
    check_skat(ending(play(deal, f"pass,pass,pass,{exchanges}"), 3, seat), seat)


def check_skat(deal, seat):
    view = deal.view(seat)
    possible = [
        piles
        for piles in layouts_of_the_right_sizes(deal, view)
        if any(gives_view(start, moves, view) for start, moves in pasts(deal.game, deal, piles, seat))
    ]
    assert_uniform(view, possible)


def test_the_second_defender_of_a_revolution_knows_where_its_old_cards_went():
    deal = skat_deal("pass,pass,18,revolution", revolution=True)
    play(deal, ",".join(HANDS[2].split()[:7] + HANDS[1].split()[:3]))
    given_away, rest = frozenset(HANDS[2].split()[:7]), [*HANDS[1].split()[:3], *deal.skat]
    own, declarers = frozenset(deal.hands[2]), frozenset(deal.hands[0])
    assert_uniform(deal.view(2), [(declarers, given_away | kept, own, skat) for kept, skat in splits(rest, [3, 2])])
    assert_uniform(deal.view(1), [layout(deal)])


def test_an_indian_players_own_card_may_be_any_of_the_stock():
    deal = Ascenseur(indian=True).deal(cards=1, seed=1)
    first, second, own, dealers, stock = layout(deal)
    unseen = own | stock
    assert_uniform(deal.view(2), [(first, second, frozenset([card]), dealers, unseen - {card}) for card in unseen])


def test_the_undealt_stock_is_as_likely_to_be_in_play_as_any_card():
    deal, rng = Ascenseur().deal(cards=3, seed=1), np.random.default_rng(0)
    view = deal.view(0)
    drawn = Counter(card for _ in range(3000) for card in view.sample(rng).hands[1])
    assert set(drawn) == {*deal.stock, *deal.hands[1], *deal.hands[2], *deal.hands[3]}
    assert chisquare(list(drawn.values())).pvalue > 1e-4


def test_a_position_with_one_hand_in_a_billion_is_sampled_at_once():
    game = Ascenseur()
    deal = play(game.deal(hands=[[suit + rank for rank in "23456789TJQKA"] for suit in "CSHD"]), "0,0,0,0,C2,S2,H2,D2")
    worlds = [deal.view(1).sample(seed) for seed in range(20)]
    assert all(world.hands[0] == deal.hands[0] for world in worlds)


def test_shuffles_are_fair():
    places = Counter(
        (card, place) for deal in Skat().batch(4000, seed=1) for place, pile in enumerate(layout(deal)) for card in pile
    )
    expected = [4000 * (2 if place == 3 else 10) / 32 for _ in SKAT_CARDS for place in range(4)]
    assert (
        chisquare([places[card, place] for card in SKAT_CARDS for place in range(4)], expected, ddof=34).pvalue > 1e-4
    )


def test_weights_work_at_the_table_with_the_most_layouts():
    view = Ascenseur(players=7, max_cards=6, no_trump_at_max=True).deal(seed=1).view(0)
    for seed in range(5):
        assert view.sample(seed, np.ones((8, 52))).view(0) == view
