"""Ascenseur's deals and views, in words."""

from typing import TYPE_CHECKING

from ...core.cards import SUIT_NAMES
from ...model.position import Deal, Position, View
from .sheet import forbidden_bet, weight
from .state import DECK, NO_BET, NO_CARD, STOCK, SUIT_LENGTH

if TYPE_CHECKING:
    from .game import Ascenseur


class AscenseurPosition(Position):
    """What everyone at an Ascenseur table knows."""

    game: "Ascenseur"

    @property
    def cards(self) -> int:
        """How many cards each seat was dealt."""
        return self._field("cards")

    @property
    def turned(self) -> str | None:
        """The card that was turned up, whose suit is trumps. It is None in a round without trumps."""
        return None if self._field("turned") == NO_CARD else DECK.names[self._field("turned")]

    @property
    def trump(self) -> str | None:
        """The suit of trumps, such as "hearts", or None in a round without trumps."""
        return None if self._field("turned") == NO_CARD else SUIT_NAMES[self._field("turned") // SUIT_LENGTH]

    @property
    def bets(self) -> list[int]:
        """The bets made so far, by seat."""
        return [bet for bet in self._by_seat("bets") if bet != NO_BET]

    @property
    def forbidden_bet(self) -> int | None:
        """The bet that the dealer may not make, because the bets would then add up to the number of tricks.

        It is None until all others have bet, and if the rule `hook` forbids no bet in this round.
        """
        earlier = self.bets[: self.game.players - 1]
        return forbidden_bet(self.game, self.cards, sum(earlier)) if len(earlier) == self.game.players - 1 else None

    @property
    def weight(self) -> str | None:
        """How the sum of the bets compares with the number of tricks, or None until all have bet.

        The round is "heavy" if the bets add up to more, "light" if to fewer, and otherwise "even".
        """
        return weight(self.cards, sum(self.bets)) if len(self.bets) == self.game.players else None

    @property
    def rounds_left(self) -> list[int]:
        """The hand sizes of the rounds that follow this one."""
        return list(self.game.schedule[self.deal_number :]) if self.deals_left else []


class AscenseurDeal(AscenseurPosition, Deal):
    """An Ascenseur round with all its cards."""

    @property
    def stock(self) -> list[str]:
        """The cards that were neither dealt nor turned."""
        return DECK.words(self._state.hands[STOCK])


class AscenseurView(AscenseurPosition, View):
    """What one seat knows of an Ascenseur round."""
