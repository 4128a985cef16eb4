"""Ascenseur in words."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ...compiled.bits import count
from ...core.reasons import why_not_this_card
from ...drawing.scene import SheetRow
from ...model.internals import state_of
from ...model.narrator import Narrator
from .position import AscenseurDeal, AscenseurPosition
from .sheet import round_row, working_steps
from .state import BETTING, DECK, FIRST_BET


class AscenseurNarrator(Narrator):
    """Describes Ascenseur positions, refusals and results."""

    def sorted_cards(self, position: AscenseurPosition, cards: int) -> list[str]:
        trumps = self.trumps(position)
        return DECK.words(cards & trumps) + DECK.words(cards & ~trumps)

    def aside(self, position: AscenseurPosition) -> tuple[str, list[str]]:
        return "turned", [position.turned] if position.turned else []

    def forbidden_moves(self, view: Any) -> dict[int, str]:
        bet = view.forbidden_bet if view.phase == "bet" else None
        return {} if bet is None else {bet: str(bet)}

    def facts(self, position: AscenseurPosition) -> dict[str, Any]:
        return super().facts(position) | {"bets": position.bets, "trump": position.trump}

    def trumps(self, position: AscenseurPosition) -> int:
        return int(state_of(position).trumps)

    def success(self, view: Any) -> str:
        return "you make your bet"

    def headline(self, position: AscenseurPosition) -> str:
        trump = f"{position.trump} are trumps ({position.turned} turned)" if position.trump else "no trumps"
        return ", ".join(filter(None, [f"{position.cards} card{'s' * (position.cards > 1)}", trump, position.weight]))

    def about_seat(self, position: AscenseurPosition, seat: int) -> tuple[int, str]:
        notes = ["dealer"] * (seat == position.game.players - 1)
        if seat < len(position.bets):
            notes.append(f"bet {position.bets[seat]}, tricks {position.tricks[seat]}")
        return position.cards - count(state_of(position).played_by[seat]), ", ".join(notes)

    def explanation(self, deal: AscenseurDeal, names: Sequence[str]) -> list[str]:
        calls = zip(names, deal.bets, deal.tricks, strict=True)
        return [
            f"{name} bet {bet} and took {tricks}: {', '.join(working_steps(deal.game, bet, tricks))}"
            for name, bet, tricks in calls
        ]

    def report(self, deal: AscenseurDeal) -> dict[str, Any]:
        return {"ended": "played", "bets": deal.bets, "tricks": deal.tricks}

    def why_illegal(self, state: Any, move: int) -> str:
        if state.phase != BETTING:
            return why_not_this_card(state, move) if move < FIRST_BET else "they are to play a card"
        if move < FIRST_BET:
            return "they are to bet"
        if move - FIRST_BET > state.cards:
            return f"the round has only {state.cards} trick{'s' * (int(state.cards) > 1)}"
        return f"the dealer may not make the bets add up to {state.cards}"

    def sheet_row(self, deal: AscenseurDeal, names: Sequence[str]) -> SheetRow:
        seats = np.argsort(deal.players)
        bets, tricks = ([values[seat] for seat in seats] for values in (deal.bets, deal.tricks))
        return round_row(self.game, deal.deal_number - 1, names, bets, tricks)
