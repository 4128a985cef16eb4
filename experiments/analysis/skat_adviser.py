"""Skat's side of advice and reviews."""

from collections.abc import Sequence
from typing import Any

from tricklab.simulator import Deal, ReplayedGame, Skat, View
from tricklab.simulator.compiled.struct import Array
from tricklab.simulator.model.internals import spec_of, state_of
from tricklab.simulator.model.moves import play_all

from .adviser import Adviser, BiddingPlan
from .skat_bidding import is_to_name_a_bid, is_yet_to_bid, plan_bidding, try_bids
from .skat_discards import is_to_discard, rank_discards
from .trials import Judge


class SkatAdviser(Adviser):
    """Knows the auction, the discard, and the ways of the International Skat Server."""

    def ranking(
        self, judge: Judge, view: View, drawn: list[Array], moves: Array, reach: float, is_quick: bool
    ) -> tuple[Array, list[int]]:
        if is_to_name_a_bid(view):
            return try_bids(judge, drawn, moves, reach, with_far_jumps=not is_quick)
        return super().ranking(judge, view, drawn, moves, reach, is_quick)

    def usual_move(self, view: View, move: int) -> int:
        """With a hand that can't lose, the network may jump for no gain. The advice is then the next bid."""
        return min(move, view.game.move_code(view.legal_moves[1])) if is_to_name_a_bid(view) else move

    def bidding_plan(self, judge: Judge, view: View, worlds: int, seed: int, is_quick: bool) -> BiddingPlan | None:
        return plan_bidding(judge, view, worlds, seed, is_quick) if is_yet_to_bid(view) else None

    def discards(
        self, judge: Judge, view: View, drawn: list[Array], cards: Sequence[str], reach: float
    ) -> list[dict[str, Any]]:
        return rank_discards(judge, view, drawn, cards, reach) if is_to_discard(view) else []

    def as_contested(self, record: ReplayedGame, deal: Deal) -> Deal:
        """ISS records give the classic score, but their players compete by Seeger's."""
        if "scores" in record.summary:
            return deal
        contested = spec_of(Skat(scoring="seeger")).build_deal(spec_of(deal.game).dealt_cards(deal), None)
        play_all(contested, deal.moves)
        return contested

    def show_cards(self, view: View, deal: Deal) -> None:
        declarer = state_of(deal).declarer
        state_of(view).hands[declarer] = state_of(deal).hands[declarer]
