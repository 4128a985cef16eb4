"""The results that a game can have, from the declarer's worst to the best, and which of them best play gives."""

import numpy as np

from tricklab.simulator.compiled.jit import inner
from tricklab.simulator.compiled.struct import Array, Struct, field, reserve
from tricklab.simulator.games.skat.cards import TOTAL_POINTS, is_null
from tricklab.simulator.games.skat.moves import SPITZE
from tricklab.simulator.games.skat.scoring import declarer_matadors
from tricklab.simulator.games.skat.state import SkatState
from tricklab.simulator.games.skat.values import (
    ALL_TRICKS,
    POINTS_TO_WIN,
    SCHNEIDER_POINTS,
    classic_score,
    points_for_schneider,
)

from .questions import final_bound, loses_every_trick
from .transposition import SearchContext


class Results(Struct):
    """A game's possible results from the declarer's worst on, each of which scores more than the one before."""

    listed: int = field(np.int64)
    points: Array = field(np.int64, 6)
    tricks: Array = field(np.int64, 6)
    scores: Array = field(np.int64, 6)  # classic


@inner
def _add_result(state: SkatState, results: Results, points: int, tricks: int) -> None:
    matadors, on_ten = declarer_matadors(state, True), declarer_matadors(state, False)
    score = classic_score(state.rules, state.kind, state.terms, matadors, on_ten, state.bid, points, tricks, True)
    at = results.listed
    if at == 0 or score > results.scores[at - 1]:
        results.points[at], results.tricks[at], results.scores[at] = points, tricks, score
        results.listed += 1


@inner
def list_results(state: SkatState, results: Results) -> None:
    """Fill in the results that a deal's game can have."""
    results.listed = 0
    if is_null(state.kind):
        _add_result(state, results, 0, 1)
        _add_result(state, results, 0, 0)
        return
    _add_result(state, results, 0, 0)
    for points in (0, SCHNEIDER_POINTS + 1, POINTS_TO_WIN, points_for_schneider(state.rules)):
        _add_result(state, results, points, 1)
    _add_result(state, results, TOTAL_POINTS, ALL_TRICKS)


@inner
def is_reached(search: SearchContext, state: SkatState, results: Results, result: int) -> bool:
    """Whether the declarer can force that result or a better one."""
    if result == 0 or result == results.listed:
        return result == 0
    if is_null(state.kind):
        return loses_every_trick(search, state)
    points, tricks = results.points[result], results.tricks[result]
    by_tricks = points == 0 or tricks == ALL_TRICKS
    goal = 3 * tricks if by_tricks else points
    return final_bound(search, state, goal, by_tricks, state.terms & SPITZE != 0 and results.scores[result] > 0) >= goal


@inner
def first_win(results: Results) -> int:
    """Return the index of the worst result that wins, or `listed` if the game is overbid beyond rescue."""
    result = 0
    while result < results.listed and results.scores[result] < 0:
        result += 1
    return result


@inner
def best_result(search: SearchContext, state: SkatState, results: Results, low: int, high: int, guess: int) -> int:
    """The result of best play by all, given that it lies from `low` to `high`."""
    while low < high:
        guess = max(low + 1, min(guess, high))
        if is_reached(search, state, results, guess):
            low = guess
        else:
            high = guess - 1
    return low


@inner
def declarer_wins(search: SearchContext, state: SkatState) -> bool:
    """Tell whether the declarer can force any result that wins."""
    results = reserve(Results)
    list_results(state, results)
    return is_reached(search, state, results, first_win(results))
