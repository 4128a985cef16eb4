"""Moves in words: listing the legal ones, reading a user's, and saying why one is refused."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

import numpy as np

from ..compiled.struct import Array
from ..core import kernels
from ..support.errors import IllegalMove, InvalidInput, UnknownMove, quoted
from .internals import narrator_of, spec_of, state_of, states_of

if TYPE_CHECKING:
    from .game import Game
    from .position import Deal, Position

HIDDEN_WORD = "??"
_MOST_MOVES_LISTED = 32

Moves = str | Iterable[str | int]
"""Several moves: a list, or one string with spaces or commas between them."""


class MoveCode(int):
    """A move's place in `Game.move_words`. Played as a move it means that move, and never a bid of its number."""

    __slots__ = ()


def split_moves(game: Game, moves: Moves) -> list[str | int]:
    """Return several moves as a list, without checking them."""
    if not isinstance(moves, Iterable):
        raise InvalidInput(f"moves must be a string or a list, not {quoted(moves)}")
    return list(spec_of(game).join_words(re.findall(r"[^\s,]+", moves)) if isinstance(moves, str) else moves)


def legal_masks(game: Game, states: Array) -> Array:
    """Return a row of int8 for each state, with 1 at the codes of its legal moves."""
    masks = np.zeros((len(states), len(game.move_words)), np.int8)
    kernels.mark_legal(states, masks)
    return masks


def legal_words(position: Position) -> list[str]:
    """Return the legal moves in words. Cards come from the highest down, as a hand is sorted."""
    codes = legal_masks(position.game, states_of(position))[0].nonzero()[0].tolist()
    if codes and codes[0] < len(spec_of(position.game).deck.names):
        codes.reverse()
    return [position.game.move_words[code] for code in codes]


def describe_legal_moves(position: Position) -> str:
    """Return "legal moves: ..." for a message, with a long list cut short."""
    legal = legal_words(position)
    if len(legal) > _MOST_MOVES_LISTED:
        legal[8:-1] = ["..."]
    return f"legal moves: {', '.join(legal)}"


def code_in(position: Position, move: str | int) -> int:
    """Return `Game.move_code`, and add the position's legal moves to any error that it raises."""
    try:
        return position.game.move_code(move)
    except IllegalMove as error:
        raise type(error)(str(error) if position.is_over else f"{error}; {describe_legal_moves(position)}") from None


def refusal(position: Position, move: int) -> IllegalMove:
    """Return the error that explains why the engine has refused a move's code."""
    game, seat, narrator = position.game, position.seat_to_move, narrator_of(position.game)
    if not 0 <= move < len(game.move_words):
        return UnknownMove(f"{move} is not the number of a move; {describe_legal_moves(position)}")
    if seat is None:
        return IllegalMove(f"{game.move_words[move]} comes too late: the deal is over")
    verdict = f"{game.move_words[move]} is not legal for {narrator.seat_name(seat)}"
    return IllegalMove(f"{verdict}: {narrator.why_illegal(state_of(position), move)}; {describe_legal_moves(position)}")


def play_all(deal: Deal, moves: Sequence[str | int]) -> None:
    """Play several moves. Those that are legal and spelt as we print them take one call of a kernel together."""
    known = spec_of(deal.game).codes
    codes = [known.get(move, -1) if isinstance(move, str) else -1 for move in moves]
    done = kernels.play_sequence(states_of(deal), np.array(codes, np.int64))
    for number, move in enumerate(moves[done:], done + 1):
        try:
            spec_of(deal.game).play_recorded(deal, move)
        except IllegalMove as error:
            raise type(error)(f"move {number}: {error}") from None
