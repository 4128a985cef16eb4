"""Skat's deals and views, in words."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from ...compiled.bits import count, has, members_of
from ...model.position import Deal, Position, View, seat_or_none
from .cards import BEATERS, DECK, GRAND, KIND_NAMES, RAMSCH, SUIT_OF, TRUMPS, UNDECIDED, is_null
from .knowledge import cards_in
from .moves import MOVE_WORDS, SKAT_SHOWN, TERMS_DECLARED, declaration_words
from .outcome import Outcome, RamschOutcome
from .queue import is_bock, is_schieberamsch
from .scoring import card_points
from .sheet import ListEntry
from .state import NOT_PASSED, PLAYING, POOLING, SKAT, first_defender, is_open, is_pooled

if TYPE_CHECKING:
    from .game import Skat


class SkatPosition(Position):
    game: "Skat"

    @property
    def bid(self) -> int:
        """The highest value named so far, or 0."""
        return int(self._state.bid)

    @property
    def declarer(self) -> int | None:
        """The seat that won the auction."""
        return seat_or_none(self._state.declarer)

    @property
    def kind(self) -> str | None:
        """The game without its terms: "clubs", "grand", "null", ..., or "ramsch". None until it is known."""
        return None if self._state.kind == UNDECIDED else KIND_NAMES[self._state.kind]

    @property
    def declaration(self) -> str | None:
        return MOVE_WORDS[self._state.declaration] if self._state.declaration else None

    @property
    def trick_points(self) -> list[int]:
        """The card points in each seat's tricks, so without the skat."""
        return self._by_seat("points")

    @property
    def kontras(self) -> int:
        """1 after Kontra, 2 after Re."""
        return int(self._state.kontras)

    @property
    def is_bock(self) -> bool:
        return bool(is_bock(self.game._rules, int(self._state.queue)))

    @property
    def is_schieberamsch(self) -> bool:
        return bool(is_schieberamsch(self.game._rules, int(self._state.queue)))

    @property
    def special_deals_left(self) -> int:
        """How many of the deals after this one are already due as Bock or Schieberamsch."""
        return min(max(int(self._state.queue) - 1, 0), self.deals_left)

    @property
    def skat(self) -> list[str]:
        """The cards in the skat now. In a view it is empty unless the seat laid them down."""
        return DECK.words(self._state.hands[SKAT])

    def _sorted(self, cards: int) -> list[str]:
        kind = GRAND if self.kind is None else self._state.kind

        def place(card: int) -> tuple[int, int, int]:
            suit = int(SUIT_OF[kind, card])
            return -has(TRUMPS[kind], card), -(suit & -suit), count(BEATERS[kind, card])

        return [DECK.names[card] for card in sorted(members_of(cards), key=place)]

    def _aside(self) -> tuple[str, list[str]]:
        return "skat", self.skat

    def _headline(self) -> str:
        parts = [f"{self.declaration}, bid {self.bid}" if self.declaration else self.kind or "no game yet"]
        if self.is_over and not self.kind:
            parts = ["passed"]
        parts += [("Kontra", "Re")[self.kontras - 1]] * (self.kontras > 0)
        return ", ".join(parts + ["Bock"] * self.is_bock + ["Schieberamsch"] * self.is_schieberamsch)

    def _about_seat(self, seat: int) -> tuple[int, str]:
        state = self._state
        notes = ["declarer"] * (seat == self.declarer)
        if state.phase >= PLAYING and self.kind:
            notes.append(f"tricks {state.tricks[seat]}, points {state.points[seat]}")
        elif seat != self.declarer and state.passed_at[seat] != NOT_PASSED:
            notes.append(f"passed after {state.said[seat]}" if state.said[seat] else "passed")
        elif state.said[seat]:
            notes.append(f"said {state.said[seat]}")
        return int(cards_in(state, seat)), ", ".join(notes)

    def _match_entry(self) -> dict[str, Any]:
        return super()._match_entry() | ({"queue": int(self._state.queue)} if self._state.queue else {})


class SkatDeal(SkatPosition, Deal):
    @property
    def points(self) -> int | None:
        """The declarer's card points so far, skat included."""
        return None if self.declarer is None else card_points(self._state, self.declarer)

    @property
    def matadors(self) -> int | None:
        """Positive for with, negative for without, 0 in a null. None until a game is declared."""
        return Outcome.of(self._state).matadors if self.declaration else None

    @property
    def working(self) -> str:
        """How the score of a finished deal comes about: "with 2, game 3, hand 4, x 12 = 48"."""
        return self._list_entry().working(self.game._rules) if self.is_over else ""

    def _list_entry(self) -> ListEntry:
        state = self._state
        number, queue = int(state.number), int(state.queue)
        if state.kind == RAMSCH:
            points = [card_points(state, seat) for seat in range(3)]
            most = max(points)
            ramsch = RamschOutcome(most, self.tricks[points.index(most)], 0 in self.tricks)
            losers = [self.players[seat] for seat in range(3) if points[seat] == most]
            return ListEntry(number, queue, "ramsch", ramsch, losers, pushes=int(state.pushes), points=most)
        if self.declarer is None:
            return ListEntry(number, queue)
        outcome = Outcome.of(state)
        game = declaration_words(outcome.kind, int(TERMS_DECLARED[state.declaration]) | outcome.terms & SKAT_SHOWN)
        counted = None if outcome.was_given or is_null(outcome.kind) else outcome.points
        return ListEntry(number, queue, game, outcome, [self.players[self.declarer]], self.kontras, points=counted)

    def _explanation(self, names: Sequence[str]) -> list[str]:
        if self.kind is None:
            return ["All passed, so nobody scores."]
        if self.declarer is None:
            points = ", ".join(f"{name} {card_points(self._state, seat)}" for seat, name in enumerate(names))
            return [f"Ramsch. Card points: {points}.", self.working]
        verb = "wins" if self.scores[self.declarer] > 0 else "loses"
        counted = "" if self._list_entry().points is None else f" with {self.points} card points"
        return [f"{names[self.declarer]} {verb} {self.declaration}{counted}.", self.working]

    def _dealt_cards(self) -> dict[str, Any]:
        *hands, skat = (DECK.text(cards) for cards in self._state.dealt)
        return {"hands": hands, "skat": skat}

    def _report(self) -> dict[str, Any]:
        if self.declarer is None:
            ended = "played" if self.kind else "passed"
            return {"ended": ended, "declarer": None, "score": 0, "points": 0, "tricks": 0}
        report = {"ended": "played", "declarer": self.declarer, "score": self.scores[self.declarer]}
        return report | {"points": self.points, "tricks": self.tricks[self.declarer]}


class SkatView(SkatPosition, View):
    @property
    def shown_skat(self) -> list[str]:
        """The two cards that the declarer of a Rum showed to all."""
        state = self._state
        return DECK.words(state.taken[state.declarer]) if state.terms & SKAT_SHOWN else []

    @property
    def laid_down(self) -> list[str]:
        """The cards that this seat discarded, passed on in a Schieberamsch, or picked in a Revolution."""
        return DECK.words(self._state.laid[self.seat])

    def _seen_cards(self) -> dict[str, Any]:
        state, seat = self._state, self.seat
        seen = {"hand": DECK.text(state.dealt[seat])}
        if has(state.takers, seat) or self.shown_skat:
            seen["skat"] = " ".join(self.shown_skat) or DECK.text(state.taken[seat])
        if is_open(state) and seat != state.declarer:
            seen["shown"] = DECK.text(state.hands[state.declarer] | state.played_by[state.declarer])
            if is_pooled(state) and (seat == first_defender(state) or state.phase > POOLING):
                seen["pooled"] = DECK.text(state.taken[seat])
        return seen
