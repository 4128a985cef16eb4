"""A Skat view from what one player tells."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from ...compiled.bits import bit, set_of
from ...compiled.struct import Array
from ...model.internals import narrator_of
from ...model.moves import HIDDEN_WORD
from ...model.view_builder import ViewBuilder
from ...support.errors import IllegalMove, InvalidInput
from .cards import DECK, LOWEST_TRUMP, RAMSCH
from .moves import FIRST_BID, KIND_DECLARED, PASS, PICKUP, RUM, SPITZE, TAKE, TERMS_DECLARED
from .state import (
    DISCARDING,
    HAND_SIZE,
    POOLING,
    SKAT,
    SKAT_SIZE,
    first_defender,
    is_open,
    is_pooled,
    second_defender,
)

if TYPE_CHECKING:
    from .game import Skat

_PILES = {
    "skat": (SKAT_SIZE, "the two cards that were taken up"),
    "shown": (HAND_SIZE, "the ten cards that the declarer laid open"),
    "pooled": (HAND_SIZE, "the ten cards that came from the other defender"),
}
_ANY_CARD = 0  # stands in for an unseen one, until the view is blanked again


class SkatViewBuilder(ViewBuilder):
    """Builds a Skat view, and puts the skat, an open hand or a pool in place when the seat gets to see it."""

    def __init__(self, game: "Skat", states: Array, seat: int, seen: Mapping[str, Any]) -> None:
        super().__init__(game, states, seat)
        hand = DECK.read_list(seen.get("hand", ""), "the hand")
        self._piles = {name: DECK.read(seen[name], name, size) for name, (size, _) in _PILES.items() if seen.get(name)}
        if len(hand) == HAND_SIZE + SKAT_SIZE and "skat" not in self._piles:
            hand, self._piles["skat"] = hand[:HAND_SIZE], set_of(hand[HAND_SIZE:])
        if len(hand) != HAND_SIZE:
            raise InvalidInput(f"the hand must be the {HAND_SIZE} cards as they were dealt, not {len(hand)}")
        DECK.check_apart({"the hand": set_of(hand), "the skat": self._piles.get("skat", 0)})
        self.state.hands[self.seat] = self.state.dealt[self.seat] = set_of(hand)
        self._was_open = False

    def _pile(self, name: str) -> int:
        if name not in self._piles:
            raise InvalidInput(
                f"{narrator_of(self.game).seat_name(self.seat)} has seen {_PILES[name][1]}: give them as {name}"
            )
        return self._piles[name]

    def _is_secret(self) -> bool:
        return self.state.phase in (DISCARDING, POOLING) and self.state.to_move != self.seat

    def _take(self, word: str | int) -> None:
        if self._is_secret():
            is_card = word != HIDDEN_WORD and self.game.move_code(word) < PASS
            if is_card and (self.state.phase == POOLING or self.state.kind == RAMSCH):
                raise IllegalMove(f"this card was laid down unseen: write {HIDDEN_WORD} for it")
            if is_card or word == HIDDEN_WORD:
                return self._lay_unseen()
            while self._is_secret():  # the teller left them out
                self._lay_unseen()
        return super()._take(word)

    def _lay_unseen(self) -> None:
        self.state.hands[self.state.to_move] = bit(_ANY_CARD)
        self._play(_ANY_CARD)

    def _card_needed(self, move: int) -> int | None:
        if move < FIRST_BID and TERMS_DECLARED[move] & SPITZE:
            return int(LOWEST_TRUMP[KIND_DECLARED[move]])
        return super()._card_needed(move)

    def _before(self, move: int) -> None:
        sees_them = move == RUM or (move in (PICKUP, TAKE) and self.state.to_move == self.seat)
        if sees_them and self.game.move_words[move] in self._legal_now():
            self.state.hands[SKAT] = self._pile("skat")

    def _legal_now(self) -> list[str]:
        self.state.viewer = self.state.to_move
        return self.deal.legal_moves()

    def _reveal(self) -> None:
        state, seat = self.state, self.seat
        if seat == state.declarer or not is_open(state):
            return
        if not self._was_open:
            self._was_open = True
            self._open_declarers_hand()
            if is_pooled(state) and seat == first_defender(state):
                state.taken[seat] = self._pile("pooled")
                piles = {name: self._pile(name) for name in ("shown", "pooled")}
                DECK.check_apart({"the hand": int(state.dealt[seat]), **piles})
                state.hands[seat] |= state.taken[seat]
        if is_pooled(state) and seat == second_defender(state) and state.phase > POOLING and not state.played:
            state.hands[seat] = state.taken[seat] = self._pile("pooled")
            DECK.check_apart({"pooled": state.hands[seat], "shown": self._pile("shown")})

    def _open_declarers_hand(self) -> None:
        state, shown = self.state, self._pile("shown")
        DECK.check_apart({"the hand": int(state.dealt[self.seat]), "shown": shown})
        if state.terms & SPITZE and not shown & bit(LOWEST_TRUMP[state.kind]):
            raise InvalidInput(f"a Spitze needs {DECK.names[LOWEST_TRUMP[state.kind]]} among the shown cards")
        state.hands[state.declarer] = shown
