"""Builds a view from what one player tells: their cards and the moves, with no deal at hand."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from ..compiled.bits import bit, has
from ..compiled.struct import Array
from ..core import kernels
from ..core.sampling import new_sampler
from ..core.state import NOBODY
from ..support.errors import IllegalMove, InvalidInput, whole_number
from .internals import narrator_of, spec_of, states_of
from .moves import HIDDEN_WORD, Moves, split_moves
from .position import View

if TYPE_CHECKING:
    from .game import Game


class ViewBuilder:
    """Replays the moves on the view itself. A hidden hand is lent the card that its move needs, just for that move.

    After every move the sampler must still find a layout, so an impossible account is refused where it becomes so.
    """

    def __init__(self, game: Game, states: Array, seat: int) -> None:
        self.game = game
        self.seat = whole_number("seat", seat, 0, game.seats - 1)
        self.deal = spec_of(game).deal_type(game, states)
        self.state: Any = states[0]
        self._sampler = new_sampler()

    def build(self, moves: Moves) -> View:
        """Play the moves, and return the view that they lead to."""
        words = split_moves(self.game, moves)
        self._settle()
        for number, word in enumerate(words, 1):
            try:
                self._take(word)
            except InvalidInput as error:
                raise type(error)(f"move {number}: {error}") from None
        return spec_of(self.game).view_type(self.game, states_of(self.deal))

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
                why = f"{narrator_of(self.game).seat_name(self.seat)} knows that they don't"
            raise IllegalMove(
                f"{narrator_of(self.game).seat_name(mover)} cannot hold {self.game.move_words[card]}: {why}"
            )
        self.state.hands[mover] = bit(card)

    def _play(self, move: int) -> None:
        self.state.viewer = NOBODY
        spec_of(self.game).play_recorded(self.deal, self.game.move_words[move])
        self._settle()

    def _settle(self) -> None:
        self._reveal()
        states = states_of(self.deal)
        kernels.turn_into_views(states, self.seat)
        if not kernels.draw_worlds(states, self._sampler, 0, states[:0]):
            raise IllegalMove("no deal of the unseen cards fits the moves up to here")

    def _card_needed(self, move: int) -> int | None:
        """The card that the mover must hold for this move."""
        is_card_play = self.deal.phase == "play" and move < len(spec_of(self.game).deck.names)
        return move if is_card_play else None

    def _before(self, move: int) -> None:
        """Put in place the cards that this move is about to show."""

    def _reveal(self) -> None:
        """Put in place the cards that the last move has shown."""
