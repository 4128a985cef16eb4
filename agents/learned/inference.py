"""A network's moves, in compiled code. Sums go in a fixed order, so a move never depends on the batch that it is in."""

from typing import NamedTuple

import numpy as np

from tricklab.simulator.compiled.bits import bit, highest, lowest, without_lowest
from tricklab.simulator.compiled.dice import Dice, fraction
from tricklab.simulator.compiled.jit import inlined, inner, kernel
from tricklab.simulator.compiled.struct import Array, clone, scratch
from tricklab.simulator.contract import constrain
from tricklab.simulator.encoding import encode, to_move
from tricklab.simulator.sampling import Sampler
from tricklab.simulator.state import State

NOT_LEARNED = -1

# What a blur of 1 does: the chance of forgetting each thing, and in logits the misjudgement and the caution.
_FORGETTING, _MISJUDGING, _CAUTION = 1.0, 30.0, 30.0


class Layers(NamedTuple):
    first: Array
    hidden: Array
    biases: Array
    head: Array
    head_bias: Array
    known_outputs: Array
    strange_inputs: Array  # the places of flags that mean a kind of decision that the network has never met
    caution: Array


class Room(NamedTuple):
    observation: Array
    mask: Array
    activations: Array  # by layer
    logits: Array


@inlined
def _layer(inputs: Array, weights: Array, bias: Array, sums: Array) -> None:
    """Takes the ReLU of its inputs. Most of them are then 0, and cost nothing."""
    for output in range(len(sums)):
        sums[output] = bias[output]
    for start in range(0, len(inputs), 64):
        active = 0
        for place in range(min(64, len(inputs) - start)):
            active |= (inputs[np.uint64(start + place)] > 0) << place
        while active:
            place = start + lowest(active)
            value, row = np.float32(inputs[place]), weights[place]
            for output in range(len(sums)):
                sums[output] += value * row[output]
            active = without_lowest(active)


@inner
def forward(layers: Layers, room: Room) -> None:
    _layer(room.observation, layers.first, layers.biases[0], room.activations[0])
    for depth in range(len(layers.hidden)):
        _layer(room.activations[depth], layers.hidden[depth], layers.biases[depth + 1], room.activations[depth + 1])
    _layer(room.activations[len(layers.hidden)], layers.head, layers.head_bias, room.logits)


@inner
def _misremember(view: State, sampler: Sampler, chance: float, dice: Dice) -> None:
    """Forget who has shown out, and take a card that another seat played earlier for the next lower unseen one."""
    constrain(view, sampler)
    unseen = sampler.unseen
    for seat in range(view.seats):
        cards = view.played_by[seat] & ~view.trick if seat != view.viewer else 0
        if cards and fraction(dice) < chance:
            view.voids[seat] = 0
        while cards:
            lower = unseen & bit(lowest(cards)) - 1
            if lower and fraction(dice) < chance:
                mixed_up = bit(lowest(cards)) | bit(highest(lower))
                view.played_by[seat] ^= mixed_up
                view.played ^= mixed_up
                unseen ^= bit(highest(lower))
            cards = without_lowest(cards)


@inner
def _best_action(layers: Layers, room: Room, blur: float, dice: Dice) -> int:
    """The misjudgement has a limit, so a move that is far worse than the best is never made."""
    for place in layers.strange_inputs:
        if room.observation[place]:
            return NOT_LEARNED
    legal = best = 0
    for action in range(len(room.mask)):
        legal += room.mask[action]
        best += action * room.mask[action]
    if legal == 1:
        return best
    forward(layers, room)
    best, best_merit, last = NOT_LEARNED, -np.inf, len(room.logits) - 1
    for action in range(len(room.mask)):
        output = min(action, last)
        if room.mask[action] and layers.known_outputs[output]:
            merit = room.logits[output] + blur * (_CAUTION * layers.caution[output] + _MISJUDGING * fraction(dice))
            if merit > best_merit:
                best, best_merit = action, merit
            if output == last:
                break
    return best


@kernel
def choose_moves(
    views: Array, keys: Array, layers: Layers, blur: float, sampler: Sampler, room: Room, moves: Array
) -> None:
    for row in range(len(views)):
        view, dice = clone(views[row]), scratch(Dice)
        dice.key = keys[row]
        if blur > 0:
            _misremember(view, sampler, blur * _FORGETTING, dice)
        order = encode(view, True, room.observation, room.mask)
        action = _best_action(layers, room, blur, dice)
        moves[row] = NOT_LEARNED if action == NOT_LEARNED else to_move(view, order, action)
