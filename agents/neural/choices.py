"""The moves that a network chooses among, with the cues that the heuristic sees in each.

A move's logit is its own output, plus its cues times weights that the network puts out for the position. So what is
learned about one card serves for all, and rare games such as null are learned from few deals.
"""

from typing import Any

import numpy as np

from tricklab.simulator.compiled.bits import lowest, without_lowest
from tricklab.simulator.compiled.flags import gather
from tricklab.simulator.compiled.jit import inlined, inner
from tricklab.simulator.compiled.struct import Array, Struct, field, reserve
from tricklab.simulator.core.contract import move_words
from tricklab.simulator.core.state import State
from tricklab.simulator.model.encoding import to_move

from ..core.contract import hint_at_moves
from ..core.move_list import MAX_CUES, Options, dot
from ..core.weights import Weights

MAX_CHOICES = 128
_IS_USUAL, _SHORTFALL, CUES = range(MAX_CUES, MAX_CUES + 3)  # the heuristic's move, and by how much others trail it
CUE_UNIT = 1 / 16  # cues are kept in bytes
_UNITS, _LARGEST_CUE = np.float32(1 / CUE_UNIT), np.float32(64)


class Choices(Struct):
    listed: int = field(np.int64)
    usual: int = field(np.int64)  # the place of the heuristic's move
    actions: Array = field(np.int64, MAX_CHOICES)
    moves: Array = field(np.int64, MAX_CHOICES)
    outputs: Array = field(np.int64, MAX_CHOICES)
    logits: Array = field(np.float64, MAX_CHOICES)
    cues: Array = field(np.int8, MAX_CHOICES, CUES)


@inlined
def _in_units(cue: Any) -> int:
    units: Any = max(-_LARGEST_CUE, min(cue * _UNITS, _LARGEST_CUE))
    return np.int8(units)  # type: ignore[return-value]


@inlined
def _place_of(move: int, moves: Array, listed: int) -> int:
    found = -1
    for place in range(listed):
        found = place if moves[place] == move else found
    return found


@inner
def list_choices(view: State, order: int, mask: Array, outputs: int, weights: Weights, choices: Choices) -> None:
    """From a view's compact mask. The last output stands for the lowest legal action from that number on."""
    listed, hinted = 0, reserve(Options)
    for start in range(0, 64 * move_words(view), 64):
        actions = gather(mask, start)
        while actions and not (listed and choices.outputs[listed - 1] == outputs - 1):
            action, actions = start + lowest(actions), without_lowest(actions)
            choices.actions[listed], choices.outputs[listed] = action, min(action, outputs - 1)
            choices.moves[listed] = to_move(view, order, action)
            listed += 1
    hinted.listed, hinted.row = 0, -1
    usual = hint_at_moves(view, weights, hinted)
    choices.listed, choices.usual = listed, _place_of(usual, choices.moves, listed)
    # Only differences count, so cues that come with merits are measured from the heuristic's move.
    base = _place_of(usual, hinted.moves, hinted.listed) if hinted.row >= 0 else -1
    for place in range(listed):
        cues, option = choices.cues[place], _place_of(choices.moves[place], hinted.moves, hinted.listed)
        for cue in range(CUES):
            cues[cue] = 0
        if option >= 0 and base >= 0:
            own, usuals, row = hinted.cues[option], hinted.cues[base], weights.rows[hinted.row]
            for cue in range(MAX_CUES):
                cues[cue] = _in_units(own[cue] - usuals[cue])
            cues[_SHORTFALL] = _in_units((dot(usuals, row) - dot(own, row)) * np.float32(0.5))
        elif option >= 0:
            for cue in range(MAX_CUES):
                cues[cue] = _in_units(hinted.cues[option, cue])
        cues[_IS_USUAL] = _in_units(np.float32(place == choices.usual))


@inlined
def logit_of(output: int, cues: Array, head: Array) -> float:
    """`head` is all that the network put out: the cues' weights, and then a number for each output."""
    total = dot(cues, head) + cues[_IS_USUAL] * head[_IS_USUAL] + cues[_SHORTFALL] * head[_SHORTFALL]
    return head[CUES + output] + total * CUE_UNIT
