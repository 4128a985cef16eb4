"""Ascenseur's deals and views, in words."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from ...compiled.bits import count
from ...core.cards import SUIT_NAMES
from ...model.position import Deal, Position, View
from .sheet import forbidden_bet, weight, working
from .state import DECK, NO_BET, NO_CARD, STOCK, SUIT_LENGTH

if TYPE_CHECKING:
    from .game import Ascenseur


class AscenseurPosition(Position):
    game: "Ascenseur"

    @property
    def cards(self) -> int:
        """How many each seat was dealt."""
        return int(self._state.cards)

    @property
    def turned(self) -> str | None:
        """The card that made trumps."""
        return None if self._state.turned == NO_CARD else DECK.names[self._state.turned]

    @property
    def trump(self) -> str | None:
        """The suit of trumps, such as "hearts"."""
        return None if self._state.turned == NO_CARD else SUIT_NAMES[self._state.turned // SUIT_LENGTH]

    @property
    def bets(self) -> list[int]:
        """Those made so far, by seat."""
        return [bet for bet in self._by_seat("bets") if bet != NO_BET]

    @property
    def forbidden_bet(self) -> int | None:
        """What the hook denies the dealer, once all others have spoken."""
        earlier = self.bets[: self.game.players - 1]
        return forbidden_bet(self.game, self.cards, sum(earlier)) if len(earlier) == self.game.players - 1 else None

    @property
    def weight(self) -> str | None:
        """ "heavy", "light" or "even", once all have bet."""
        return weight(self.cards, sum(self.bets)) if len(self.bets) == self.game.players else None

    @property
    def rounds_left(self) -> list[int]:
        """The hand sizes of the rounds that follow this one."""
        return list(self.game.schedule[self.deal_number :]) if self.deals_left else []

    def _sorted(self, cards: int) -> list[str]:
        trumps = int(self._state.trumps)
        return DECK.words(cards & trumps) + DECK.words(cards & ~trumps)

    def _aside(self) -> tuple[str, list[str]]:
        return "turned", [self.turned] if self.turned else []

    def _headline(self) -> str:
        trump = f"{self.trump} are trumps ({self.turned} turned)" if self.trump else "no trumps"
        return ", ".join(filter(None, [f"{self.cards} card{'s' * (self.cards > 1)}", trump, self.weight]))

    def _about_seat(self, seat: int) -> tuple[int, str]:
        notes = ["dealer"] * (seat == self.game.players - 1)
        if seat < len(self.bets):
            notes.append(f"bet {self.bets[seat]}, tricks {self.tricks[seat]}")
        return self.cards - count(self._state.played_by[seat]), ", ".join(notes)

    def _held(self, seat: int) -> str:
        return DECK.text(self._state.hands[seat] | self._state.played_by[seat])


class AscenseurDeal(AscenseurPosition, Deal):
    @property
    def stock(self) -> list[str]:
        """The cards that were neither dealt nor turned."""
        return DECK.words(self._state.hands[STOCK])

    def _explanation(self, names: Sequence[str]) -> list[str]:
        calls = zip(names, self.bets, self.tricks, strict=True)
        return [f"{name} bet {bet} and took {tricks}: {working(self.game, bet, tricks)}" for name, bet, tricks in calls]

    def _dealt_cards(self) -> dict[str, Any]:
        return {"hands": [self._held(seat) for seat in range(self.game.players)], "turned": self.turned}

    def _report(self) -> dict[str, Any]:
        return {"ended": "played", "bets": self.bets, "tricks": self.tricks}


class AscenseurView(AscenseurPosition, View):
    def _seen_cards(self) -> dict[str, Any]:
        seen = {"hand": self._held(self.seat), "turned": self.turned}
        if self._state.indian:
            seen["shown"] = " ".join(self._held(seat) for seat in range(self.game.players) if seat != self.seat)
        return seen
