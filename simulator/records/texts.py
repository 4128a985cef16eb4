"""Cards and moves of many deals as text, in the form that Arrow keeps it: one run of bytes, and where each row ends."""

from functools import cache
from typing import NamedTuple

import numpy as np

from ..compiled.bits import bit, highest
from ..compiled.jit import inlined, kernel
from ..compiled.struct import Array
from ..core.contract import unlogged_moves
from ..model.game import Game

_SPACE = ord(" ")


class Texts(NamedTuple):
    """A column of strings: row i is `letters[offsets[i]:offsets[i + 1]]`."""

    offsets: Array
    letters: Array


@cache
def _spelling(game: type[Game]) -> Array:
    """A row of bytes for each move, padded with zeros."""
    words = np.array([f"{word}\0" for word in game.move_words], "S")
    return np.pad(words.view(np.uint8).reshape(len(words), -1), ((0, 0), (0, 1)))


@inlined
def _add_word(letters: Array, start: int, end: int, word: Array) -> int:
    letters[end] = _SPACE
    end += end > start
    for letter in word:
        if letter == 0:
            break
        letters[end] = letter
        end += 1
    return end


@kernel
def _write_piles(piles: Array, spelling: Array, offsets: Array, letters: Array) -> None:
    end = 0
    for row in range(len(piles)):
        cards = piles[row]
        while cards:
            end = _add_word(letters, offsets[row], end, spelling[highest(cards)])
            cards ^= bit(highest(cards))
        offsets[row + 1] = end


@kernel
def _write_moves(states: Array, spelling: Array, moves: Array, movers: Array, offsets: Array, letters: Array) -> None:
    end = 0
    for row in range(len(states)):
        state = states[row]
        early = unlogged_moves(state, moves, movers)
        for turn in range(early + state.logged):
            end = _add_word(
                letters, offsets[row], end, spelling[moves[turn] if turn < early else state.moves[turn - early]]
            )
        offsets[row + 1] = end


def piles_as_text(game: Game, piles: Array) -> Texts:
    """Return each of some sets of cards in words."""
    offsets, letters = (
        np.zeros(len(piles) + 1, np.int64),
        np.empty(3 * int(np.bitwise_count(piles).sum()) + 1, np.uint8),
    )
    _write_piles(np.array(piles, np.int64), _spelling(type(game)), offsets, letters)
    return Texts(offsets, letters[: offsets[-1]])


def moves_as_text(game: Game, states: Array) -> Texts:
    """Return the moves of each of some states in words."""
    spelling, turns = _spelling(type(game)), states["turn"]
    offsets, letters = np.zeros(len(states) + 1, np.int64), np.empty(int(turns.sum()) * spelling.shape[1] + 1, np.uint8)
    moves, movers = np.empty((2, turns.max(initial=1)), np.int64)
    _write_moves(states, spelling, moves, movers, offsets, letters)
    return Texts(offsets, letters[: offsets[-1]].copy())
