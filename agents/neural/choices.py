"""The moves that a network chooses among, with the features that the heuristic sees in each.

A move's logit is its own output, plus its features times weights that the network puts out for the position. So what is
learned about one card serves for all, and rare games such as null are learned from few deals.
"""

from typing import Any

import numpy as np

from tricklab.simulator.compiled.bits import lowest, without_lowest
from tricklab.simulator.compiled.flags import gather
from tricklab.simulator.compiled.jit import inlined, inner
from tricklab.simulator.compiled.struct import Array, Struct, field, reserve
from tricklab.simulator.core.contract import move_words
from tricklab.simulator.core.encoding import to_move
from tricklab.simulator.core.state import State

from ..core.contract import network_features
from ..core.move_list import MAX_FEATURES, MoveList, dot
from ..core.weights import Weights

MAX_CHOICES = 128
# Two more features: whether a move is the heuristic's, and by how much it trails that.
IS_DEFAULT, SHORTFALL, FEATURES = range(MAX_FEATURES, MAX_FEATURES + 3)
FEATURE_UNIT = 1 / 16  # features are kept in bytes
_UNITS, _LARGEST_FEATURE = np.float32(1 / FEATURE_UNIT), np.float32(64)


class Choices(Struct):
    """The legal moves of one decision: each with its action, its output of the network, its features and its logit."""

    listed: int = field(np.int64)
    default: int = field(np.int64)  # the place of the heuristic's move
    actions: Array = field(np.int64, MAX_CHOICES)
    moves: Array = field(np.int64, MAX_CHOICES)
    outputs: Array = field(np.int64, MAX_CHOICES)
    logits: Array = field(np.float64, MAX_CHOICES)
    features: Array = field(np.int8, MAX_CHOICES, FEATURES)


@inlined
def _in_units(feature: Any) -> int:
    units: Any = max(-_LARGEST_FEATURE, min(feature * _UNITS, _LARGEST_FEATURE))
    return np.int8(units)  # type: ignore[return-value]


@inlined
def _place_of(move: int, moves: Array, listed: int) -> int:
    found = -1
    for place in range(listed):
        found = place if moves[place] == move else found
    return found


@inner
def list_choices(
    view: State, order: int, mask: Array, shared: int, outputs: int, weights: Weights, choices: Choices
) -> None:
    """Fill in the choices from a view's compact mask.

    The next bid always has the output `shared`. A jump has its action's, if the network has so many `outputs`, and
    is otherwise left out. It gets the features of the next bid, which describe the hand.
    """
    listed, hinted, next_bid = 0, reserve(MoveList), MAX_CHOICES
    for start in range(0, 64 * move_words(view), 64):
        actions = gather(mask, start)
        while actions and (listed <= next_bid or outputs > shared + 1):
            action, actions = start + lowest(actions), without_lowest(actions)
            next_bid = min(next_bid, listed) if action >= shared else next_bid
            choices.actions[listed], choices.outputs[listed] = action, shared if listed == next_bid else action
            choices.moves[listed] = to_move(view, order, action)
            listed += 1
    hinted.listed, hinted.row = 0, -1
    default = network_features(view, weights, hinted)
    choices.listed, choices.default = listed, _place_of(default, choices.moves, listed)
    # Only differences count, so features that come with merits are measured from the heuristic's move.
    base = _place_of(default, hinted.moves, hinted.listed) if hinted.row >= 0 else -1
    for place in range(listed):
        features = choices.features[place]
        option = _place_of(choices.moves[min(place, next_bid)], hinted.moves, hinted.listed)
        for feature in range(FEATURES):
            features[feature] = 0
        if option >= 0 and base >= 0:
            own, defaults, row = hinted.features[option], hinted.features[base], weights.rows[hinted.row]
            for feature in range(MAX_FEATURES):
                features[feature] = _in_units(own[feature] - defaults[feature])
            features[SHORTFALL] = _in_units((dot(defaults, row) - dot(own, row)) * np.float32(0.5))
        elif option >= 0:
            for feature in range(MAX_FEATURES):
                features[feature] = _in_units(hinted.features[option, feature])
        features[IS_DEFAULT] = _in_units(np.float32(place == choices.default))


@inlined
def read_choices(logits: Array, outputs: int, choices: Choices) -> None:
    """Fill in the choices from a row of logits by move, which has -inf for all others."""
    place = 0
    for move in range(len(logits)):
        if logits[move] > -np.inf and place < MAX_CHOICES:
            choices.moves[place], choices.logits[place] = move, logits[move]
            choices.outputs[place] = min(move, outputs - 1)
            place += 1
    choices.listed = place


@inlined
def logit_of(output: int, features: Array, head: Array) -> float:
    """Return a move's logit. The network's `head` has the features' weights, and then a number for each output."""
    total = dot(features, head) + features[IS_DEFAULT] * head[IS_DEFAULT] + features[SHORTFALL] * head[SHORTFALL]
    return head[FEATURES + output] + total * FEATURE_UNIT


@inlined
def is_offered(choices: Choices, place: int, known_outputs: Array, is_bound: bool) -> bool:
    """Tell whether a trained network may make a listed move. If it `is_bound`, it may make only the heuristic's."""
    return known_outputs[choices.outputs[place]] > 0 and (place == choices.default or not is_bound)
