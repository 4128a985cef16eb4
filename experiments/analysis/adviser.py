"""What a game may add to advice and reviews. The defaults suit a game in which each move stands alone."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from tricklab.simulator import Deal, ReplayedGame, View
from tricklab.simulator.compiled.struct import Array

from .trials import Judge, best_first, try_moves


class BiddingPlan(NamedTuple):
    """How a hand should bid in an auction."""

    limit: int
    """The highest value to name or hold, or 0."""
    game: str | None
    """The likeliest, if the auction goes that high."""
    ladder: list[dict[str, Any]]
    """For each value that was tried, the gain from staying in the auction."""
    games: list[dict[str, Any]]
    """What the seat declares if it wins the auction at the lowest value."""


class Adviser:
    """A game's side of analysis. `drawn` are batches of worlds, and `reach` is their `unseen_reach`."""

    def ranking(
        self, judge: Judge, view: View, drawn: list[Array], moves: Array, reach: float, is_quick: bool
    ) -> tuple[Array, list[int]]:
        """Return `try_moves` for the legal moves, and their places from the best down."""
        return (found := try_moves(judge, drawn, moves)), best_first(found)

    def usual_move(self, view: View, move: int) -> int:
        """Return the move that advice leaves only for a clearly better one, given the network's own."""
        return move

    def bidding_plan(self, judge: Judge, view: View, worlds: int, seed: int, is_quick: bool) -> BiddingPlan | None:
        """Return how high to bid, for a seat that has an auction before it."""
        return None

    def discards(
        self, judge: Judge, view: View, drawn: list[Array], cards: Sequence[str], reach: float
    ) -> list[dict[str, Any]]:
        """Return a row for each promising set of cards to lay away, if that is due. `cards` are ranked singly."""
        return []

    def as_contested(self, record: ReplayedGame, deal: Deal) -> Deal:
        """Return a recorded deal under the scoring that its players competed by."""
        return deal

    def show_cards(self, view: View, deal: Deal) -> None:
        """Add to a view the cards that a record says were shown out of turn."""
