"""An Ascenseur view from what one player tells."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from ...compiled.bits import bit, count, set_of
from ...model.view_builder import ViewBuilder
from ...support.errors import InvalidInput
from .state import DECK, PLAYING

if TYPE_CHECKING:
    from .spec import AscenseurSpec


class AscenseurViewBuilder(ViewBuilder):
    """Builds an Ascenseur view, and shows a seat its own card after the bets of an Indian round."""

    def __init__(self, spec: "AscenseurSpec", seat: int, seen: Mapping[str, Any], match: Mapping[str, Any] | None):
        game = spec.game
        self._hand = DECK.read(seen.get("hand") or "", "the hand")
        shown = DECK.read_list(seen.get("shown") or "", "shown")
        cards = count(self._hand) or (1 if game.indian else 0)
        piles = {"the hand": self._hand, "shown": set_of(shown)}
        super().__init__(game, spec.round_with(cards, seen.get("turned"), piles, match), seat)
        others = [other for other in range(game.players) if other != self.seat]
        if self.state.indian and len(shown) != len(others):
            raise InvalidInput(f"in an Indian round, give the other {len(others)} cards in seat order as shown")
        if shown and not self.state.indian:
            raise InvalidInput("cards are shown only in one-card rounds, with the option indian")
        self.state.hands[self.seat] = self._hand
        for other, card in zip(others, shown, strict=False):
            self.state.hands[other] = bit(card)

    def _reveal(self) -> None:
        if self.state.indian and self.state.phase == PLAYING and not self.state.played:
            if not self._hand:
                raise InvalidInput("once all have bet, a player sees their own card: give it as hand")
            self.state.hands[self.seat] = self._hand
