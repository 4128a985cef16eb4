"""No level throws away a certainty."""

import numpy as np
import pytest

from tricklab.agents import load_agent, play_out
from tricklab.agents.core.contract import risky_moves
from tricklab.simulator import Ascenseur, DealBatch, Skat
from tricklab.simulator.compiled.jit import kernel
from tricklab.simulator.model.internals import states_of

BOTS = "easy", "medium", "net", "hard:worlds=8"


@kernel
def _risky(views, is_strict):
    return risky_moves(views[0], is_strict)


def finished(game, deals, **options):
    batch = game.batch(deals, 8, **options)
    while not batch.is_over:
        rows, views, dice = batch.waiting()
        batch.play(rows, load_agent("heuristic", game).act_codes(views, dice))
    return list(batch)


def last_but_one_trick(game, deals):
    views = (
        (position := deal.before(len(deal.history) - game.seats - back)).view(position.seat_to_move)
        for deal in finished(game, deals, cards=4)
        for back in range(game.seats)
    )
    return [view for view in views if len(view.legal_moves) == 2]


def sure_cards(view):
    """By brute force: the cards that make the bet in many sampled deals, under any play."""
    worlds, sure = view.sample_batch(600, rng=0), set()
    for card in view.legal_moves:
        (after := worlds.copy()).step(np.full(len(worlds), view.game.move_code(card)))
        if (play_out(after, "uniform")[:, view.seat] >= view.game.exact_bonus).all():
            sure.add(card)
    return sure


@pytest.mark.parametrize(
    "game", [Ascenseur(), Ascenseur(players=3, deck=32, must_trump=True), Ascenseur(players=2)], ids=str
)
def test_a_card_that_is_called_sure_makes_the_bet_and_every_bot_plays_it(game):
    claims = []
    for view in last_but_one_trick(game, 300):
        if risky := _risky(states_of(view), False):
            claims.append((view, {card for card in view.legal_moves if not risky >> game.move_code(card) & 1}))
    assert len(claims) > 15
    assert all(kept <= sure_cards(view) for view, kept in claims)
    for name in BOTS:
        moves = load_agent(name, game).act_batch([view for view, _ in claims], range(len(claims)))
        assert all(move in kept for move, (_, kept) in zip(moves, claims, strict=True)), name


def test_the_bounds_find_nearly_every_certainty_of_the_last_but_one_trick():
    views = [view for view in last_but_one_trick(Ascenseur(), 300) if len(sure_cards(view)) == 1]
    assert len(views) > 25
    assert np.mean([_risky(states_of(view), False) > 0 for view in views]) > 0.9


@pytest.mark.parametrize("level", ["easy", "medium"])
def test_a_weak_level_takes_the_trick_that_wins_a_skat_game(level):
    game, settling = Skat(), []
    for deal in finished(game, 400):
        for left in range(1, 8) if len(deal.history) > 32 else ():
            view = (position := deal.before(len(deal.history) - 3 * left)).view(position.seat_to_move)
            settling += [position] * (_risky(states_of(view), True) > 0 and "null" not in deal.declaration)
    moves = load_agent(level, game).act_batch([x.view(x.seat_to_move) for x in settling], range(len(settling)))
    assert len(settling) > 25
    for position, move in zip(settling, moves, strict=True):
        declares = position.seat_to_move == position.declarer
        position.play(move)
        won = play_out(DealBatch.of([position]).repeat(20), "uniform")[:, position.declarer] > 0
        assert (won == declares).all() or position.bid > 18  # or the declarer has overbid
