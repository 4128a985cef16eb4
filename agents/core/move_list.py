"""A short list of moves, each with cues that a row of weights turns into its merit."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types

from tricklab.simulator.compiled.bits import lowest, without_lowest
from tricklab.simulator.compiled.jit import handwritten, inlined, inner
from tricklab.simulator.compiled.numba_internals import Block, Site
from tricklab.simulator.compiled.struct import Array, Struct, field

from .weights import Weights, numbers

MAX_OPTIONS = 24
MAX_CUES = 32


class Options(Struct):
    listed: int = field(np.int64)
    row: int = field(np.int64)  # of the weights that apply
    moves: Array = field(np.int64, MAX_OPTIONS)
    cues: Array = numbers(MAX_OPTIONS, MAX_CUES)


def _emit_dot(site: Site, *rows: Block) -> Any:
    vector, start = ir.VectorType(ir.FloatType(), MAX_CUES), ir.IntType(64)(0)
    factors = []
    for row in rows:
        stored = ir.VectorType(row.data.type.pointee, MAX_CUES)
        values = site.builder.load(site.pointer(row, start, stored, MAX_CUES), align=1)
        factors.append(values if stored == vector else site.builder.sitofp(values, vector))
    return site.sum_of_lanes(site.builder.fmul(*factors))


@handwritten(lambda first, second: types.float32(first, second), _emit_dot)
def dot(first: Array, second: Array) -> float:
    """The dot product of two rows of MAX_CUES floats or bytes, added in the same order on every processor."""
    raise NotImplementedError


@inlined
def add_option(options: Options, move: int) -> int:
    """List a move, with all its cues at 0, and give its place."""
    place = options.listed & 31
    options.moves[place] = move
    options.listed += 1
    for cue in range(MAX_CUES):
        options.cues[place, cue] = 0
    return place


@inner
def add_options(options: Options, moves: int, word: int) -> None:
    while moves:
        add_option(options, 64 * word + lowest(moves))
        moves = without_lowest(moves)


@inlined
def best_option(options: Options, weights: Weights) -> int:
    best, best_merit = 0, -np.inf
    for place in range(options.listed):
        merit = dot(options.cues[place], weights.rows[options.row])
        best, best_merit = (place if merit > best_merit else best), max(merit, best_merit)
    return options.moves[best]


@inlined
def chance_of(move: int, options: Options, weights: Weights, sharpness: float, whim: float) -> float:
    """That a player makes a move who goes by the merits, softened, and otherwise, with the chance `whim`, by none."""
    first, total, own = dot(options.cues[0], weights.rows[options.row]), 0.0, 0.0
    for place in range(options.listed):
        odds = np.exp(np.float32(min(sharpness * (dot(options.cues[place], weights.rows[options.row]) - first), 80.0)))
        total += odds
        own += odds * (options.moves[place] == move)
    return (1 - whim) * own / total + whim / options.listed
