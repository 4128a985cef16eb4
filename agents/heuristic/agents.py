"""The agents whose move costs less than a call from Python: `uniform`, `random` and `heuristic`.

Tournaments and environments therefore let them move inside their own compiled loops, still on views alone.
"""

from typing import ClassVar

from tricklab.simulator import DealBatch, Game
from tricklab.simulator.compiled.bits import count, has, nth
from tricklab.simulator.compiled.jit import inlined, inner, kernel
from tricklab.simulator.compiled.rng import Dice, below
from tricklab.simulator.compiled.struct import Array, clone, scratch
from tricklab.simulator.core.contract import apply, hide, move_words
from tricklab.simulator.core.generic import dice_key_at, uniform_move
from tricklab.simulator.core.state import NOBODY, State

from ..core.agent import Agent, CompiledAgent
from ..core.contract import heuristic_move, tame_word
from ..core.weights import Weights
from ..games import ascenseur, skat

WEIGHTS_FILES = {"skat": skat.WEIGHTS_FILE, "ascenseur": ascenseur.WEIGHTS_FILE}

NOT_QUICK, _UNIFORM, _RANDOM, _HEURISTIC = range(4)


@inner
def _tame_move(view: State, dice: Dice) -> int:
    move = seen = 0
    for word in range(move_words(view)):
        tame = tame_word(view, word)
        seen += count(tame)
        rank = below(dice, seen)  # a later word takes over in proportion to its share
        if rank < count(tame):
            move = 64 * word + nth(tame, rank)
    return move


@inlined
def _quick_move(view: State, style: int, key: int, weights: Weights) -> int:
    if style == _HEURISTIC:
        return heuristic_move(view, weights)
    dice = scratch(Dice)
    dice.key = key
    return uniform_move(view, dice) if style == _UNIFORM else _tame_move(view, dice)


@inlined
def make_quick_move(state: State, style: int, key: int, weights: Weights) -> None:
    view = clone(state)
    hide(view, state.to_move)
    apply(state, _quick_move(view, style, key, weights))


@kernel
def _choose_moves(views: Array, keys: Array, style: int, weights: Weights, moves: Array) -> None:
    for row in range(len(views)):
        moves[row] = _quick_move(views[row], style, keys[row], weights)


@kernel
def _take_turns(states: Array, players: Array, key: int, indices: Array, style: int, weights: Weights) -> int:
    made = 0
    for row in range(len(states)):
        state = states[row]
        while state.to_move != NOBODY and has(players[row], state.player_at[state.to_move & 7]):
            make_quick_move(state, style, dice_key_at(state, key, indices[row]), weights)
            made += 1
    return made


class _QuickAgent(CompiledAgent):
    _style: ClassVar[int]

    def _choose(self, game: Game, views: Array, keys: Array, moves: Array) -> None:
        _choose_moves(views, keys, self._style, WEIGHTS_FILES[game.name].weights, moves)


class Uniform(_QuickAgent):
    """Any legal move, all equally likely. For tests and benchmarks: its Skat auctions end near 200."""

    _style = _UNIFORM


class Random(_QuickAgent):
    """Any legal card or bet. At Skat it passes or names the next value, picks up, and declares a plain game."""

    _style = _RANDOM


class Heuristic(_QuickAgent):
    """Plays by a club player's rules of thumb, without looking ahead and without dice."""

    _style = _HEURISTIC


def style_of(agent: Agent) -> int:
    """What `make_quick_move` takes to play as this agent. A subclass has its own say, so it is NOT_QUICK."""
    return agent._style if isinstance(agent, _QuickAgent) and type(agent).__module__ == __name__ else NOT_QUICK


def take_turns(batch: DealBatch, players: Array, style: int) -> int:
    """Move for each row's set of `players` until it is somebody else's turn, and count the moves."""
    weights = WEIGHTS_FILES[batch.game.name].weights
    return _take_turns(batch._states, players, batch._dice_key, batch._indices, style, weights)
