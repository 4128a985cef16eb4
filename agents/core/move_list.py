"""A short list of moves with their features. A move's *merit* is the dot product of those with a row of weights."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types

from tricklab.simulator.compiled.bits import lowest, without_lowest
from tricklab.simulator.compiled.jit import handwritten, inlined, inner
from tricklab.simulator.compiled.numba_internals import Block, Site
from tricklab.simulator.compiled.struct import Array, Struct, field

from .weights import Weights, numbers

MAX_MOVES = 24
MAX_FEATURES = 32


class MoveList(Struct):
    """Up to MAX_MOVES moves, each with a row of features."""

    listed: int = field(np.int64)
    row: int = field(np.int64)  # of the weights that apply
    moves: Array = field(np.int64, MAX_MOVES)
    features: Array = numbers(MAX_MOVES, MAX_FEATURES)


def _emit_dot(site: Site, *rows: Block) -> Any:
    vector, start = ir.VectorType(ir.FloatType(), MAX_FEATURES), ir.IntType(64)(0)
    factors = []
    for row in rows:
        stored = ir.VectorType(row.data.type.pointee, MAX_FEATURES)
        values = site.builder.load(site.pointer(row, start, stored, MAX_FEATURES), align=1)
        factors.append(values if stored == vector else site.builder.sitofp(values, vector))
    return site.sum_of_lanes(site.builder.fmul(*factors))


@handwritten(lambda first, second: types.float32(first, second), _emit_dot)
def dot(first: Array, second: Array) -> float:
    """The dot product of two rows of MAX_FEATURES floats or bytes, added in the same order on every processor."""
    raise NotImplementedError


@inlined
def add_move(move_list: MoveList, move: int) -> int:
    """Append a move, with all its features at 0, and return its index."""
    place = move_list.listed & 31
    move_list.moves[place] = move
    move_list.listed += 1
    for feature in range(MAX_FEATURES):
        move_list.features[place, feature] = 0
    return place


@inner
def add_moves(move_list: MoveList, moves: int, word: int) -> None:
    """Append every move of a set, which is that word of the move table."""
    while moves:
        add_move(move_list, 64 * word + lowest(moves))
        moves = without_lowest(moves)


@inlined
def best_move(move_list: MoveList, weights: Weights) -> int:
    """Return the move with the highest merit."""
    best, best_merit = 0, -np.inf
    for place in range(move_list.listed):
        merit = dot(move_list.features[place], weights.rows[move_list.row])
        best, best_merit = (place if merit > best_merit else best), max(merit, best_merit)
    return move_list.moves[best]


@inlined
def softmax_probability(
    move: int, move_list: MoveList, weights: Weights, inverse_temperature: float, epsilon: float
) -> float:
    """Return a move's probability under a softmax of the merits, mixed with a share `epsilon` of uniform play."""
    first, total, own = dot(move_list.features[0], weights.rows[move_list.row]), 0.0, 0.0
    for place in range(move_list.listed):
        odds = np.exp(
            np.float32(
                min(inverse_temperature * (dot(move_list.features[place], weights.rows[move_list.row]) - first), 80.0)
            )
        )
        total += odds
        own += odds * (move_list.moves[place] == move)
    return (1 - epsilon) * own / total + epsilon / move_list.listed
