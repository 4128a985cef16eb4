"""The agents whose move costs less than a call from Python: `uniform`, `random` and `heuristic`.

Tournaments and environments therefore let them move inside their own compiled loops, still on views alone.
"""

from typing import ClassVar

import numpy as np

from tricklab.simulator import DealBatch, Game, ViewBatch
from tricklab.simulator.compiled.bits import count, has, lowest, nth, without_lowest
from tricklab.simulator.compiled.jit import inlined, inner, kernel
from tricklab.simulator.compiled.rng import Rng, random_below
from tricklab.simulator.compiled.struct import Array, clone, scratch
from tricklab.simulator.core.contract import apply, hide, move_words
from tricklab.simulator.core.generic import rng_key_at, uniform_move
from tricklab.simulator.core.state import NOBODY, State
from tricklab.simulator.model.internals import addresses_of, states_of

from ..core.agent import Agent
from ..core.contract import heuristic_move, tame_word
from ..core.registry import HeuristicBased, heuristic_weights
from ..core.weights import Weights

NOT_INLINE, _UNIFORM, _RANDOM, HEURISTIC = range(4)


@inner
def _tame_move(view: State, rng: Rng) -> int:
    move = seen = 0
    for word in range(move_words(view)):
        tame = tame_word(view, word)
        seen += count(tame)
        rank = random_below(rng, seen)  # a later word takes over in proportion to its share
        if rank < count(tame):
            move = 64 * word + nth(tame, rank)
    return move


@inlined
def inline_move(view: State, policy: int, key: int, weights: Weights) -> int:
    """Return the move of an inline policy. `key` seeds any that draws its moves."""
    if policy == HEURISTIC:
        return heuristic_move(view, weights)
    rng = scratch(Rng)
    rng.key = key
    return uniform_move(view, rng) if policy == _UNIFORM else _tame_move(view, rng)


@inlined
def make_inline_move(state: State, policy: int, key: int, weights: Weights) -> None:
    """Make the move of an inline policy in a whole deal. The policy sees only the mover's view."""
    view = clone(state)
    hide(view, state.to_move)
    apply(state, inline_move(view, policy, key, weights))


@kernel
def _choose_moves(views: Array, keys: Array, policy: int, weights: Weights, moves: Array) -> None:
    for row in range(len(views)):
        moves[row] = inline_move(views[row], policy, keys[row], weights)


@kernel
def _mark_tame_moves(views: Array, masks: Array) -> None:
    for row in range(len(views)):
        for word in range(move_words(views[row])):
            moves = tame_word(views[row], word)
            while moves:
                masks[row, 64 * word + lowest(moves)], moves = 1, without_lowest(moves)


@kernel
def _take_turns(states: Array, players: Array, key: int, indices: Array, policy: int, weights: Weights) -> int:
    made = 0
    for row in range(len(states)):
        state = states[row]
        while state.to_move != NOBODY and has(players[row], state.player_at[state.to_move & 7]):
            make_inline_move(state, policy, rng_key_at(state, key, indices[row]), weights)
            made += 1
    return made


class _InlineAgent(HeuristicBased):
    policy: ClassVar[int]

    def _choose(self, game: Game, views: Array, keys: Array, moves: Array) -> None:
        _choose_moves(views, keys, self.policy, self._weights(game), moves)

    def probabilities(self, views: ViewBatch) -> Array | None:
        """Return equal chances for the moves that it draws from, or None if it draws none."""
        if (policy := inline_policy_of(self)) not in (_UNIFORM, _RANDOM):
            return None
        masks = (batch := ViewBatch.of(views)).masks()
        if policy == _RANDOM:
            _mark_tame_moves(states_of(batch), masks := np.zeros_like(masks))
        return masks / masks.sum(axis=1, keepdims=True)


class Uniform(_InlineAgent):
    """Plays any legal move, all equally likely. It is for tests and benchmarks: its Skat auctions end near 200."""

    policy = _UNIFORM


class Random(_InlineAgent):
    """Plays any legal card or bet. At Skat it passes or names the next value, picks up, and declares a plain game."""

    policy = _RANDOM


class Heuristic(_InlineAgent):
    """Plays by a club player's rules of thumb, without looking ahead and without randomness."""

    policy = HEURISTIC


def inline_policy_of(agent: Agent) -> int:
    """Return the `policy` by which compiled loops can play as an agent. Any other, or a subclass, is NOT_INLINE."""
    return agent.policy if isinstance(agent, _InlineAgent) and type(agent).__module__ == __name__ else NOT_INLINE


def take_turns(batch: DealBatch, players: Array, policy: int) -> int:
    """Move for each row's set of `players` until it is somebody else's turn, and count the moves."""
    weights = heuristic_weights(batch.game.name)
    return _take_turns(states_of(batch), players, *addresses_of(batch), policy, weights)
