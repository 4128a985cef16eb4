"""Skat in words."""

from collections.abc import Sequence
from functools import cache
from typing import Any

from ...compiled.bits import count, has
from ...drawing.scene import SheetRow
from ...model.internals import state_of
from ...model.narrator import Narrator
from .cards import BEATERS, DECK, GRAND, KIND_NAMES, SUIT_OF, TRUMPS
from .knowledge import cards_in
from .position import SkatDeal, SkatPosition, list_entry
from .reasons import why_illegal
from .scoring import card_points
from .state import GIVEN_UP, NOT_PASSED, PLAYING, SEAT_NAMES, as_rules


@cache
def _holding_order(kind: int) -> list[int]:
    """Return all cards as a player holds them: trumps first, and each suit from its highest."""

    def place(card: int) -> tuple[int, int, int]:
        suit = int(SUIT_OF[kind, card])
        return -has(TRUMPS[kind], card), -(suit & -suit), count(BEATERS[kind, card])

    return sorted(range(len(DECK.names)), key=place)


class SkatNarrator(Narrator):
    """Describes Skat positions, refusals and results."""

    def seat_name(self, seat: int) -> str:
        return SEAT_NAMES[seat]

    def sorted_cards(self, position: SkatPosition, cards: int) -> list[str]:
        if not cards:
            return []
        kind = GRAND if position.kind is None else int(state_of(position).kind)
        return [DECK.names[card] for card in _holding_order(kind) if cards >> card & 1]

    def aside(self, position: SkatPosition) -> tuple[str, list[str]]:
        return "skat", position.skat

    def shown_piles(self, view: Any) -> dict[str, list[str]]:
        return {"skat shown": view.shown_skat}

    def hidden_piles(self, deal: SkatDeal) -> dict[str, list[str]]:
        state = state_of(deal)
        laid = {"the last two cards laid down" if deal.declarer is None else "the discards": deal.skat}
        return {"the skat as dealt": deal.dealt_skat} | (laid if state.takers else {})

    def facts(self, position: SkatPosition) -> dict[str, Any]:
        trump = position.kind if position.kind in KIND_NAMES[:GRAND] else None
        contract = {name: getattr(position, name) for name in ("bid", "declarer", "declaration")}
        return super().facts(position) | contract | {"trump": trump}

    def trumps(self, position: SkatPosition) -> int:
        return 0 if position.kind is None else int(TRUMPS[state_of(position).kind])

    def success(self, view: Any) -> str:
        if view.kind == "ramsch":
            return super().success(view)
        return "you win the game" if view.seat == view.declarer else "your side wins"

    def headline(self, position: SkatPosition) -> str:
        parts = [
            f"{position.declaration}, bid {position.bid}" if position.declaration else position.kind or "no game yet"
        ]
        if position.is_over and not position.kind:
            parts = ["passed"]
        parts += [("Kontra", "Re")[position.kontras - 1]] * (position.kontras > 0)
        return ", ".join(parts + ["Bock"] * position.is_bock + ["Schieberamsch"] * position.is_schieberamsch)

    def about_seat(self, position: SkatPosition, seat: int) -> tuple[int, str]:
        state = state_of(position)
        notes = ["declarer"] * (seat == position.declarer)
        if state.phase >= PLAYING and position.kind:
            notes.append(f"tricks {state.tricks[seat]}, points {state.points[seat]}")
        elif seat != position.declarer and state.passed_at[seat] != NOT_PASSED:
            notes.append(f"passed after {state.said[seat]}" if state.said[seat] else "passed")
        elif state.said[seat]:
            notes.append(f"said {state.said[seat]}")
        return int(cards_in(state, seat)), ", ".join(notes)

    def explanation(self, deal: SkatDeal, names: Sequence[str]) -> list[str]:
        if deal.kind is None:
            return ["All passed, so nobody scores."]
        if deal.declarer is None:
            points = ", ".join(f"{name} {card_points(state_of(deal), seat)}" for seat, name in enumerate(names))
            return [f"Ramsch. Card points: {points}.", deal.working]
        verb = "won" if deal.scores[deal.declarer] > 0 else "gave up" if state_of(deal).offer == GIVEN_UP else "lost"
        counted = "" if list_entry(deal).points is None else f" with {deal.points} card points"
        return [f"{names[deal.declarer]} {verb} {deal.declaration}{counted}.", deal.working]

    def report(self, deal: SkatDeal) -> dict[str, Any]:
        if deal.declarer is None:
            ended = "played" if deal.kind else "passed"
            return {"ended": ended, "declarer": None, "score": 0, "points": 0, "tricks": 0}
        report: dict[str, Any] = {"ended": "resigned" if state_of(deal).offer == GIVEN_UP else "played"}
        report |= {"declarer": deal.declarer, "score": deal.scores[deal.declarer]}
        return report | {"points": deal.points, "tricks": deal.tricks[deal.declarer]}

    def why_illegal(self, state: Any, move: int) -> str:
        return why_illegal(as_rules(self.game), state, move)

    def sheet_row(self, deal: SkatDeal, names: Sequence[str]) -> SheetRow:
        return list_entry(deal).row(as_rules(self.game), names)
