"""Agents that play by chance."""

from tricklab.simulator import Game
from tricklab.simulator.compiled.bits import count, nth
from tricklab.simulator.compiled.dice import Dice, below
from tricklab.simulator.compiled.jit import kernel
from tricklab.simulator.compiled.struct import Array, scratch
from tricklab.simulator.contract import move_words
from tricklab.simulator.generic import uniform_move

from .base import CompiledAgent
from .contract import tame_word


@kernel
def _choose_uniformly(views: Array, keys: Array, moves: Array) -> None:
    for row in range(len(views)):
        dice = scratch(Dice)
        dice.key = keys[row]
        moves[row] = uniform_move(views[row], dice)


@kernel
def _choose_tamely(views: Array, keys: Array, moves: Array) -> None:
    for row in range(len(views)):
        dice, seen = scratch(Dice), 0
        dice.key = keys[row]
        for word in range(move_words(views[row])):
            tame = tame_word(views[row], word)
            seen += count(tame)
            rank = below(dice, seen)  # a later word takes over in proportion to its share
            if rank < count(tame):
                moves[row] = 64 * word + nth(tame, rank)


class Uniform(CompiledAgent):
    """Any legal move, all equally likely. For tests and benchmarks: its Skat auctions end near 200."""

    def _choose(self, game: Game, views: Array, keys: Array, moves: Array) -> None:
        _choose_uniformly(views, keys, moves)


class Random(CompiledAgent):
    """Any legal card or bet. At Skat it passes or names the next value, picks up, and declares a plain game."""

    def _choose(self, game: Game, views: Array, keys: Array, moves: Array) -> None:
        _choose_tamely(views, keys, moves)
