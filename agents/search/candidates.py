"""The moves that are worth a search's time."""

import numpy as np

from tricklab.simulator import View, ViewBatch
from tricklab.simulator.compiled.jit import inner, kernel
from tricklab.simulator.compiled.struct import Array, reserve, scratch
from tricklab.simulator.core.state import State
from tricklab.simulator.model.internals import states_of

from ..core.contract import heuristic_move, list_candidates
from ..core.move_list import MAX_MOVES, MoveList, add_move
from ..core.registry import heuristic_weights
from ..core.weights import Weights


@inner
def list_moves(view: State, weights: Weights, move_list: MoveList) -> None:
    """List the candidates, with the heuristic's move first."""
    default, others = heuristic_move(view, weights), scratch(MoveList)
    list_candidates(view, default, weights, others)
    move_list.listed = 0
    add_move(move_list, default)
    for place in range(others.listed):
        if others.moves[place] != default and move_list.listed < MAX_MOVES:
            add_move(move_list, others.moves[place])


@kernel
def _write_candidates(views: Array, weights: Weights, moves: Array) -> None:
    move_list = reserve(MoveList)
    for row in range(len(views)):
        list_moves(views[row], weights, move_list)
        for place in range(move_list.listed):
            moves[row, place] = move_list.moves[place]


def candidate_moves(views: View | ViewBatch) -> Array:
    """Return the codes of the moves that `mc` and `ismcts` try, with the move of `heuristic` first.

    In the card play these are all legal cards. In Skat's auction they are the pass and the next value, and among its
    declarations the promising ones. In Ascenseur's betting they are the bets near that of `heuristic`.

    Args:
        views: A view of the seat to move, or a batch of them. For a batch the result has a row for each, with -1 in the
            columns that a row doesn't need.

    Example:
        >>> from tricklab.simulator import Skat
        >>> [Skat.move_words[code] for code in candidate_moves(Skat().view(1, "CJ SJ CA CT CK C9 SA ST H7 D7"))]
        ['18', 'pass']
    """
    batch = ViewBatch.of(views if isinstance(views, ViewBatch) else [views])
    moves = np.full((len(batch), MAX_MOVES), -1)
    _write_candidates(states_of(batch), heuristic_weights(batch.game.name), moves)
    moves = moves[:, (moves >= 0).any(axis=0)]
    return moves if isinstance(views, ViewBatch) else moves[0]
