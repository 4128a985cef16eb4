"""The passes over a tree in sequence form. A *strategy* has each sequence's probability within its information set."""

from tricklab.simulator.compiled.jit import inlined, kernel
from tricklab.simulator.compiled.struct import Array

from .walk import InformationSet


@kernel
def write_reaches(sets: Array, strategy: Array, seat: int, reaches: Array) -> None:
    """Write the probability with which a seat makes all the moves of each of its sequences."""
    reaches[0] = 1
    for number in range(len(sets)):
        own = sets[number]
        if own.seat == seat:
            for sequence in range(own.first, own.stop):
                reaches[sequence] = reaches[own.parent] * strategy[sequence]


@kernel
def write_values(lasts: Array, payoffs: Array, reaches: Array, seat: int, values: Array) -> None:
    """Write the counterfactual value that each of a seat's sequences gets from the endings in which it is the last."""
    for sequence in range(len(values)):
        values[sequence] = 0
    for ending in range(len(lasts)):
        value = 1.0 * payoffs[ending, seat]
        for other in range(lasts.shape[1]):
            value *= reaches[lasts[ending, other]] if other != seat else 1.0
        values[lasts[ending, seat]] += value


@kernel
def respond(sets: Array, seat: int, values: Array, best: Array) -> None:
    """Back a seat's values up under its best response, and mark that in a strategy of zeros."""
    for number in range(len(sets) - 1, -1, -1):
        own = sets[number]
        if own.seat == seat:
            chosen = own.first
            for sequence in range(own.first, own.stop):
                chosen = sequence if values[sequence] > values[chosen] else chosen
            best[chosen] = 1
            values[own.parent] += values[chosen]


@inlined
def _normalise(own: InformationSet, weights: Array, strategy: Array) -> None:
    total = 0.0
    for sequence in range(own.first, own.stop):
        total += max(weights[sequence], 0.0)
    for sequence in range(own.first, own.stop):
        strategy[sequence] = max(weights[sequence], 0.0) / total if total > 0 else 1 / (own.stop - own.first)


@kernel
def write_strategy(sets: Array, weights: Array, strategy: Array) -> None:
    """Play each sequence in proportion to its positive weight, or all of a set alike if it has none."""
    for number in range(len(sets)):
        _normalise(sets[number], weights, strategy)


@kernel
def match_regrets(
    sets: Array, seat: int, values: Array, if_positive: float, if_negative: float, regrets: Array, strategy: Array
) -> None:
    """Back a seat's values up, add its new regrets, discount them by their sign, and let its strategy follow them."""
    for number in range(len(sets) - 1, -1, -1):
        own, expected = sets[number], 0.0
        if own.seat == seat:
            for sequence in range(own.first, own.stop):
                expected += strategy[sequence] * values[sequence]
            values[own.parent] += expected
            for sequence in range(own.first, own.stop):
                regret = regrets[sequence] + values[sequence] - expected
                regrets[sequence] = regret * (if_positive if regret > 0 else if_negative)
            _normalise(own, regrets, strategy)
