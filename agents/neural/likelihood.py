"""How likely a policy is to have made a seat's bets and cards, in each of many worlds."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from tricklab.simulator.compiled.jit import inlined, kernel
from tricklab.simulator.compiled.rng import fold_in
from tricklab.simulator.compiled.struct import Array, Struct, clone, empty_records, field, reserve, scratch
from tricklab.simulator.core.contract import apply, rewind
from tricklab.simulator.core.generic import key_of, take_view

from .choices import Choices, read_choices
from .forward import Layers, Workspace
from .inference import compute_logits, forced_move
from .rollouts import NO_NETWORK, Compiled

_MEMO_SIZE = 4096


class Softening(NamedTuple):
    """How a policy becomes a model of other players, who follow it only roughly. `SearchSettings` explains each."""

    temperature: float = 2.0
    epsilon: float = 0.1
    roulette: float = 2.0


class _Memo(Struct):
    """A cache of move probabilities by view and turn. Late in a deal many worlds give a seat the same cards."""

    tags: Array = field(np.int64, _MEMO_SIZE)
    chances: Array = field(np.float64, _MEMO_SIZE)


@inlined
def _probability(move: int, choices: Choices, softening: Softening) -> float:
    top, total, own = -np.inf, 0.0, 0.0
    for place in range(choices.listed):
        top = max(top, choices.logits[place])
    for place in range(choices.listed):
        odds = np.exp((choices.logits[place] - top) / softening.temperature)
        total += odds
        own += odds * (choices.moves[place] == move)
    return (1 - softening.epsilon) * own / total + softening.epsilon / choices.listed if choices.listed else 1.0


@kernel
def _replay(
    pool: Array,
    seat: int,
    softening: Softening,
    layers: Layers | None,
    workspace: Workspace,
    odds: Array,
    views: Array,
    made: Array,
) -> int:
    """Go through a seat's past decisions in each world, and multiply its odds by their probabilities under a network.

    Without one, list the decisions for Python instead: their `views`, and in `made` each one's world and move. Return
    how many those are.

    Most worlds soon fall far below the mean. As in Russian roulette in particle transport, those pool their odds, and
    only one in so many is followed further.
    """
    choices, memo, total, pooled, found = reserve(Choices), scratch(_Memo), 0.0, 0.5, 0
    for place in range(len(pool)):
        world, floor = pool[place], softening.roulette * total / (place + 1)
        state, view = clone(world), clone(world)
        take_view(view, world, seat)
        its_cards = key_of(view)
        rewind(state)
        for entry in range(state.logged, world.logged):
            if state.to_move == seat and forced_move(state) < 0:
                if layers is None:
                    take_view(views[found], state, seat)
                    made[found, 0], made[found, 1] = place, world.moves[entry]
                    found += 1
                else:
                    if odds[place] < floor:
                        pooled += odds[place] / floor
                        odds[place], pooled = (floor, pooled - 1) if pooled >= 1 else (0.0, pooled)
                    if odds[place] == 0:
                        break
                    key = fold_in(its_cards, entry)
                    slot = key & _MEMO_SIZE - 1
                    if memo.tags[slot] != key:
                        take_view(view, state, seat)
                        compute_logits(view, layers, workspace, choices)
                        memo.tags[slot], memo.chances[slot] = key, _probability(world.moves[entry], choices, softening)
                    odds[place] *= memo.chances[slot]
            apply(state, world.moves[entry])
        total += odds[place]
    return found


@kernel
def _multiply_odds(logits: Array, made: Array, softening: Softening, odds: Array) -> None:
    choices = reserve(Choices)
    for row in range(len(logits)):
        read_choices(logits[row], logits.shape[1], choices)
        odds[made[row, 0]] *= _probability(made[row, 1], choices, softening)


def weigh_by_policy(
    logits: Callable[[Array], Array],
    network: Compiled | None,
    softening: Softening,
    pool: Array,
    seat: int,
    odds: Array,
) -> None:
    """Multiply each world's odds by the likelihood of a seat's bets and cards in it. `network` stands for `logits`."""
    most = 0 if network else int((pool["logged"] // pool["seats"] + 1).sum())
    views, made = empty_records(most, pool.dtype), np.empty((most, 2), np.int64)
    layers, workspace = network or NO_NETWORK
    found = _replay(pool, seat, softening, layers, workspace, odds, views, made)
    if network is None:
        _multiply_odds(logits(views[:found]), made, softening, odds)
