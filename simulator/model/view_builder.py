"""Builds a view from what one player tells: their cards and the moves, with no deal at hand."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from ..compiled.bits import bit, has
from ..compiled.struct import Array
from ..core import kernels
from ..core.state import NOBODY
from ..support.errors import IllegalMove, InvalidInput, quoted, whole_number
from .position import HIDDEN_WORD, View, new_sampler

if TYPE_CHECKING:
    from .game import Game

Moves = str | Iterable[str | int]
"""Several moves: a list, or one string with spaces or commas between them."""


def move_list(game: Game, moves: Moves) -> list[str | int]:
    if not isinstance(moves, Iterable):
        raise InvalidInput(f"moves must be a string or a list, not {quoted(moves)}")
    return list(game._joined(re.findall(r"[^\s,]+", moves)) if isinstance(moves, str) else moves)


class ViewBuilder:
    """Plays the moves on the view itself. A hidden hand is lent the card that its move needs, just for that move.

    After every move the sampler must still find a layout, so an impossible story stops where it becomes so.
    """

    def __init__(self, game: Game, states: Array, seat: int) -> None:
        self.game = game
        self.seat = whole_number("seat", seat, 0, game.seats - 1)
        self.deal = game._deal_type(game, states)
        self.state: Any = states[0]
        self._sampler = new_sampler()

    def build(self, moves: Moves) -> View:
        words = move_list(self.game, moves)
        self._settle()
        for number, word in enumerate(words, 1):
            try:
                self._take(word)
            except InvalidInput as error:
                raise type(error)(f"move {number}: {error}") from None
        return self.game._view_type(self.game, self.deal._states)

    def _take(self, word: str | int) -> None:
        if word == HIDDEN_WORD:
            raise IllegalMove(f"{HIDDEN_WORD} stands only for a card that another seat lays down unseen")
        move, mover = self.game.move_code(word), int(self.state.to_move)
        if mover != NOBODY and self.state.hands[mover] == 0 and mover != self.seat:
            self._lend(move, mover)
        self._before(move)
        self._play(move)

    def _lend(self, move: int, mover: int) -> None:
        card = self._card_needed(move)
        if card is None:
            return
        if not has(self._sampler.unseen & self._sampler.allowed[mover], card):
            if has(self.state.played, card):
                why = "it has been played"
            elif has(self.state.voids[mover], card):
                why = "they have shown that they hold none of its suit"
            else:
                why = f"{self.game._seat_name(self.seat)} knows that they don't"
            raise IllegalMove(f"{self.game._seat_name(mover)} cannot hold {self.game.move_words[card]}: {why}")
        self.state.hands[mover] = bit(card)

    def _play(self, move: int) -> None:
        self.state.viewer = NOBODY
        self.deal.play(self.game.move_words[move])
        self._settle()

    def _settle(self) -> None:
        self._reveal()
        states = self.deal._states
        kernels.turn_into_views(states, self.seat)
        if not kernels.draw_worlds(states, self._sampler, 0, states[:0]):
            raise IllegalMove("no deal of the unseen cards fits the story up to here")

    def _card_needed(self, move: int) -> int | None:
        """The card that the mover must hold for this move."""
        is_card_play = self.deal.phase == "play" and move < len(self.game._cards.names)
        return move if is_card_play else None

    def _before(self, move: int) -> None:
        """Put in place the cards that this move is about to show."""

    def _reveal(self) -> None:
        """Put in place the cards that the last move has shown."""
