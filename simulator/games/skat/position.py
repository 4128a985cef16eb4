"""Skat's deals and views, in words."""

from typing import TYPE_CHECKING

from ...model.internals import state_of
from ...model.position import Deal, Position, View, seat_or_none
from .cards import DECK, KIND_NAMES, RAMSCH, UNDECIDED, is_null
from .moves import MOVE_WORDS, SKAT_SHOWN, TERMS_DECLARED, declaration_words
from .outcome import Outcome, RamschOutcome
from .queue import is_bock, is_schieberamsch
from .scoring import card_points
from .sheet import ListEntry
from .state import SKAT, as_rules

if TYPE_CHECKING:
    from .game import Skat


class SkatPosition(Position):
    """What everyone at a Skat table knows."""

    game: "Skat"

    @property
    def bid(self) -> int:
        """The highest value named so far, or 0."""
        return self._field("bid")

    @property
    def declarer(self) -> int | None:
        """The seat that won the auction, or None."""
        return seat_or_none(self._field("declarer"))

    @property
    def kind(self) -> str | None:
        """The kind of game, such as "clubs", "grand", "null" or "ramsch", or None until it is known.

        Unlike `declaration`, it leaves out additions such as "hand" and "ouvert".
        """
        return None if self._field("kind") == UNDECIDED else KIND_NAMES[self._field("kind")]

    @property
    def declaration(self) -> str | None:
        """The game as it was declared, such as "clubs hand", or None."""
        return MOVE_WORDS[self._field("declaration")] if self._field("declaration") else None

    @property
    def trick_points(self) -> list[int]:
        """The card points in each seat's tricks, so without the skat."""
        return self._by_seat("points")

    @property
    def kontras(self) -> int:
        """How often the game has been doubled, which is 0 at first, 1 after Kontra and 2 after Re."""
        return self._field("kontras")

    @property
    def is_bock(self) -> bool:
        """Whether this deal counts double, as part of a Bock round."""
        return bool(is_bock(as_rules(self.game), self._field("queue")))

    @property
    def is_schieberamsch(self) -> bool:
        """Whether this deal is part of a Schieberamsch round."""
        return bool(is_schieberamsch(as_rules(self.game), self._field("queue")))

    @property
    def special_deals_left(self) -> int:
        """How many of the deals after this one are already due as Bock or Schieberamsch."""
        return min(max(self._field("queue") - 1, 0), self.deals_left)

    @property
    def skat(self) -> list[str]:
        """The cards in the skat now. In a view it is empty unless the seat laid them down."""
        return DECK.words(self._state.hands[SKAT])


class SkatDeal(SkatPosition, Deal):
    """A Skat deal with all its cards."""

    @property
    def dealt_skat(self) -> list[str]:
        """The two cards that were dealt to the skat."""
        return DECK.words(self._state.dealt[SKAT])

    @property
    def discards(self) -> list[str]:
        """The cards that the declarer has laid away. There are none in a hand game."""
        return [] if self.declarer is None else DECK.words(self._state.laid[self.declarer])

    @property
    def points(self) -> int | None:
        """The declarer's card points so far, skat included, or None if there is no declarer."""
        return None if self.declarer is None else card_points(self._state, self.declarer)

    @property
    def matadors(self) -> int | None:
        """The declarer's matadors, or None until the game is declared.

        The number is positive for "with", negative for "without", and 0 in a null.
        """
        return Outcome.of(self._state).matadors if self.declaration else None

    @property
    def working(self) -> str:
        """The calculation of the score, such as "with 2, game 3, hand 4, x 12 = 48". It is empty until the end."""
        return list_entry(self).working(as_rules(self.game)) if self.is_over else ""


class SkatView(SkatPosition, View):
    """What one seat knows of a Skat deal."""

    @property
    def shown_skat(self) -> list[str]:
        """The two cards that the declarer of a Rum showed to all."""
        state = self._state
        return DECK.words(state.taken[state.declarer]) if state.terms & SKAT_SHOWN else []

    @property
    def laid_down(self) -> list[str]:
        """The cards that this seat discarded, passed on in a Schieberamsch, or picked in a Revolution."""
        return DECK.words(self._state.laid[self.seat])


def list_entry(deal: SkatDeal) -> ListEntry:
    """Return a finished deal as a Skat list records it."""
    state = state_of(deal)
    number, queue = int(state.number), int(state.queue)
    if state.kind == RAMSCH:
        points = [card_points(state, seat) for seat in range(3)]
        most = max(points)
        ramsch = RamschOutcome(most, deal.tricks[points.index(most)], 0 in deal.tricks)
        losers = [deal.players[seat] for seat in range(3) if points[seat] == most]
        return ListEntry(number, queue, "ramsch", ramsch, losers, pushes=int(state.pushes), points=most)
    if deal.declarer is None:
        return ListEntry(number, queue)
    outcome = Outcome.of(state)
    game = declaration_words(outcome.kind, int(TERMS_DECLARED[state.declaration]) | outcome.terms & SKAT_SHOWN)
    counted = None if outcome.was_given or outcome.was_given_up or is_null(outcome.kind) else outcome.points
    return ListEntry(number, queue, game, outcome, [deal.players[deal.declarer]], deal.kontras, points=counted)
