"""OpenSpiel as an oracle: the same cards and moves must give the same legal moves and results."""

import random

import pyspiel
import pytest

from support import play
from tricklab.simulator import Ascenseur, Skat


def legal_actions(state):
    return {state.action_to_string(state.current_player(), action): action for action in state.legal_actions()}


def do(state, word):
    state.apply_action(legal_actions(state)[word])
    return word


def do_any(state, rng):
    return do(state, rng.choice(list(legal_actions(state))))


def play_side_by_side(state, deal, rng):
    while not deal.is_over:
        assert deal.seat_to_move == state.current_player()
        assert set(deal.legal_moves()) == set(legal_actions(state))
        deal.play(do_any(state, rng))
    assert state.is_terminal()


@pytest.mark.parametrize("kind", ["diamonds", "hearts", "spades", "clubs", "grand", "null"])
def test_skat_card_play(kind):
    rng, theirs = random.Random(kind), pyspiel.load_game("skat")
    for _ in range(150):
        state, declarer = theirs.new_initial_state(), rng.randrange(3)
        deal = Skat().deal(deck=[do_any(state, rng) for _ in range(32)])
        for _ in range(declarer):
            state.apply_action(state.legal_actions()[0])  # its first call is a pass
        do(state, kind)
        play(deal, ["pass,pass,18", "18,pass,pass", "pass,18,pass"][declarer] + ",pickup")
        for _ in range(2):
            assert set(deal.legal_moves()) == set(legal_actions(state))
            deal.play(do_any(state, rng))
        deal.play(kind)
        play_side_by_side(state, deal, rng)
        if kind == "null":
            assert (state.returns()[declarer] > 0) == (deal.scores[declarer] > 0)
        else:
            assert deal.points == round(60 + 120 * state.returns()[declarer])


@pytest.mark.parametrize("players", range(3, 8))
def test_oh_hell(players):
    rng = random.Random(players)
    for _ in range(150):
        cards = rng.randint(1, 51 // players)
        state = pyspiel.load_game("oh_hell", {"players": players, "num_tricks_fixed": cards}).new_initial_state()
        do_any(state, rng)
        do(state, str(players - 1))  # the dealer
        dealt = [do_any(state, rng) for _ in range(players * cards + 1)]
        deal = Ascenseur(players=players).deal(
            hands=[dealt[seat:-1:players] for seat in range(players)], turned=dealt[-1]
        )
        play_side_by_side(state, deal, rng)
        # It pays a point for each trick of a missed bet too.
        missed = [tricks * (bet != tricks) for bet, tricks in zip(deal.bets, deal.tricks, strict=True)]
        assert [score + extra for score, extra in zip(deal.scores, missed, strict=True)] == state.returns()
