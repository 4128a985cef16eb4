"""How a game is put into words: for pictures, messages and score sheets."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any

from ..core.reasons import why_not_this_card
from ..drawing.scene import SheetRow
from .internals import spec_of


class Narrator(ABC):
    """Describes the positions of one rule set. The defaults suit a plain trick game."""

    def __init__(self, game: Any) -> None:
        self.game = game

    def seat_name(self, seat: int) -> str:
        """Return what the game calls a seat."""
        return f"seat {seat}"

    def sorted_cards(self, position: Any, cards: int) -> list[str]:
        """Return a set of cards in the order in which a player would hold them in this position."""
        return spec_of(self.game).deck.words(cards)

    def aside(self, position: Any) -> tuple[str, list[str]]:
        """Return what the cards that lie apart from the hands are called, and those of them that are known."""
        return spec_of(self.game).spare_pile, []

    def shown_piles(self, view: Any) -> dict[str, list[str]]:
        """Return, by their names, any further cards that have been shown to a seat."""
        return {}

    def forbidden_moves(self, view: Any) -> dict[int, str]:
        """Return the illegal moves that a player should be told of, by their places among the legal ones."""
        return {}

    def hidden_piles(self, deal: Any) -> dict[str, list[str]]:
        """Return, by their names, the cards besides the hands that are shown once a deal is over."""
        return {}

    def facts(self, position: Any) -> dict[str, Any]:
        """Return what all know of the contract and the tricks, as plain data."""
        return {"tricks": position.tricks}

    def trumps(self, position: Any) -> int:
        """Return the set of the cards that are trumps."""
        return 0

    def success(self, view: Any) -> str:
        """Return what it means for a view's seat that the deal turns out well."""
        return "you come out ahead"

    def headline(self, position: Any) -> str:
        """Return what is being played, in a line."""
        return position.phase

    @abstractmethod
    def about_seat(self, position: Any, seat: int) -> tuple[int, str]:
        """Return how many cards a seat holds, and a note of what it has said and taken."""

    def why_illegal(self, state: Any, move: int) -> str:
        """Return the reason, in a few words, why the engine refuses a move."""
        return why_not_this_card(state, move)

    def explanation(self, deal: Any, names: Sequence[str]) -> list[str]:
        """Return a few lines on how the scores of a finished deal come about. `names` are by seat."""
        return [f"{name} scores {score}" for name, score in zip(names, deal.scores, strict=True)]

    def report(self, deal: Any) -> dict[str, Any]:
        """Return what `replay` says of a deal, besides its scores."""
        return {"ended": "played"}

    def sheet_row(self, deal: Any, names: Sequence[str]) -> SheetRow:
        """Return the line of a finished deal on the score sheet. `names` are by player."""
        scores = dict(zip(deal.players, deal.scores, strict=False))
        return SheetRow({"deal": deal.deal_number}, [scores.get(player, 0) for player in range(len(names))])
