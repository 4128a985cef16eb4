"""`hard` against OpenSpiel's ISMCTS at Ascenseur, for four players and 10 cards.

That bot's sampler never draws from the stock, so it knows which cards are in play. No `Agent` can be told that, so it
is seated here, on its own copy of each deal. Its game pays 10 for a bet that is made, and like ours nothing for a miss.
"""

import time
from importlib.util import find_spec
from typing import Any

import numpy as np

from tricklab.agents import Agent, load_agent
from tricklab.simulator import Ascenseur, Deal, InvalidInput

from ..support.terminal import progress_bar
from ..tournaments.ratings import RunningMoments
from .timing import Row, scaled

_GAME, _CARDS, _DEALS, _SEED = Ascenseur(), 10, 150, 1225
_SIMULATIONS, _EXPLORATION = 1000, 5.0


def _their_copy(deal: Any) -> Any:
    import pyspiel

    parameters = {"players": _GAME.players, "num_tricks_fixed": _CARDS, "points_per_trick": 0}
    state = pyspiel.load_game("oh_hell", parameters).new_initial_state()
    state.apply_action(state.legal_actions()[0])  # the size of the round
    for word in (
        str(_GAME.players - 1),
        *(card for cards in zip(*deal.hands, strict=True) for card in cards),
        deal.turned,
    ):
        _make(state, word)
    return state


def _make(state: Any, word: str) -> None:
    state.apply_action(next(action for action in state.legal_actions() if state.action_to_string(action) == word))


def _play(deal: Deal, ours: Agent, theirs: Any, our_seats: range, rng: np.random.Generator, seconds: Any) -> float:
    state = _their_copy(deal)
    while (seat := deal.seat_to_move) is not None:
        began = time.perf_counter()
        move = ours.act(deal.view(seat), rng) if seat in our_seats else state.action_to_string(theirs.step(state))
        seconds[int(seat not in our_seats)] += time.perf_counter() - began
        deal.play(move)
        _make(state, move)
    return (2 * sum(deal.scores[seat] for seat in our_seats) - sum(deal.scores)) / len(our_seats)


def bench_ismcts(scale: float = 1.0) -> list[Row]:
    """The two alternate round the table, and each deal is played again with their seats swapped."""
    if find_spec("pyspiel") is None:
        raise InvalidInput("this benchmark needs OpenSpiel: install tricklab with its extra [bench]")
    import pyspiel

    policy = pyspiel.ISMCTSFinalPolicyType.MAX_VISIT_COUNT
    theirs = pyspiel.ISMCTSBot(
        _SEED, pyspiel.RandomRolloutEvaluator(1, _SEED), _EXPLORATION, _SIMULATIONS, -1, policy, False, False
    )
    ours, rng, deals = load_agent("hard", _GAME), np.random.default_rng(_SEED), scaled(_DEALS, scale)
    leads, seconds, sides = RunningMoments(1), [0.0, 0.0], [range(first, _GAME.players, 2) for first in (0, 1)]
    with progress_bar("playing", deals, True) as advance:
        for deal in _GAME.batch(deals, _SEED, _CARDS):
            leads.add(np.array([[np.mean([_play(deal.copy(), ours, theirs, seats, rng, seconds) for seats in sides])]]))
            advance(1)
    ours_ms, their_ms = (1e3 * part / (deals * _GAME.players * (_CARDS + 1)) for part in seconds)
    lead = dict(zip(("value", "low", "high"), leads.intervals()[0], strict=True))
    return [{"name": "hard", **lead, "deals": deals, "ms": ours_ms, "baseline_ms": their_ms}]
