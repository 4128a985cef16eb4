"""A short list of moves, each with cues that a row of weights turns into its merit."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from tricklab.simulator.compiled.bits import lowest, without_lowest
from tricklab.simulator.compiled.jit import inlined, inner
from tricklab.simulator.compiled.struct import Array, Struct, field

from .weights import Weights, numbers

MAX_OPTIONS = 24
MAX_CUES = 32


class Options(Struct):
    listed: int = field(np.int64)
    row: int = field(np.int64)  # of the weights that apply
    moves: Array = field(np.int64, MAX_OPTIONS)
    cues: Array = numbers(MAX_OPTIONS, MAX_CUES)


def _dot(typing: Any, first: Any, second: Any) -> Any:
    """A dot product in a fixed order. LLVM would pick its own for each processor, and results would differ."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        vector, lanes = ir.VectorType(ir.FloatType(), MAX_CUES).as_pointer(), MAX_CUES
        rows = (context.make_array(kind)(context, builder, row) for kind, row in zip(signature.args, args, strict=True))
        sums = builder.fmul(*(builder.load(builder.bitcast(row.data, vector), align=4) for row in rows))
        while lanes := lanes // 2:
            halves = (ir.VectorType(ir.IntType(32), lanes)(list(range(at, at + lanes))) for at in (0, lanes))
            sums = builder.fadd(*(builder.shuffle_vector(sums, sums, half) for half in halves))
        return builder.extract_element(sums, ir.IntType(32)(0))

    return types.float32(first, second), emit


if TYPE_CHECKING:
    dot: Callable[[Array, Array], float]
else:
    dot = intrinsic(_dot)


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
