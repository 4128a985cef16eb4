"""Advice from what one player knows."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from tricklab.simulator import InvalidInput, View
from tricklab.simulator.compiled.struct import Array
from tricklab.simulator.model.game import MAX_SEED
from tricklab.simulator.model.internals import narrator_of, spec_of, state_of
from tricklab.simulator.model.scenes import heading
from tricklab.simulator.support.errors import quoted, whole_number
from tricklab.simulator.support.files import FilePath

from ..tournaments.report import Table
from .skat_bidding import BiddingPlan, is_yet_to_bid, plan_bidding
from .trials import batches, checked_worlds, evaluator_for, interval, try_moves

if TYPE_CHECKING:
    import pandas as pd

DEFAULT_WORLDS = 2048
_MOVES_SHOWN, _CARDS_SHOWN = 12, 7

Rows = list[dict[str, Any]]


def _frame(rows: Rows, columns: str) -> pd.DataFrame:
    import pandas as pd  # slow to import, and the command line does without it

    return pd.DataFrame(rows, columns=columns.split())


def _span(row: dict[str, Any], prefix: str = "") -> str:
    return f"{row[prefix + 'low']:+.1f} to {row[prefix + 'high']:+.1f}"


class Advice:
    """What `advise` has found. `print` shows it as tables.

    Values are in points, and `low` and `high` are the ends of 95% intervals.

    Attributes:
        view: The position that it is about.
    """

    def __init__(self, view: View, moves: Rows, cards: dict[str, dict[str, float]], plan: BiddingPlan | None) -> None:
        self.view, self._moves, self._cards, self._plan = view, moves, cards, plan

    @property
    def best(self) -> str | None:
        """The move with the highest value, or None if another seat is to move."""
        return self._moves[0]["move"] if self._moves else None

    @cached_property
    def moves(self) -> pd.DataFrame:
        """Every legal move, best first. `gap` is its value less the best's, which is known more closely than either."""
        return _frame(self._moves, "move value low high success gap gap_low gap_high")

    @cached_property
    def cards(self) -> pd.DataFrame:
        """For each unseen card, the chance that it lies in each place."""
        import pandas as pd

        return pd.DataFrame(self._cards).rename_axis("card")

    @property
    def bid_limit(self) -> int | None:
        """For a Skat hand that has yet to bid: the highest value to name or hold, or 0 for none."""
        return None if self._plan is None else self._plan.limit

    @property
    def bid_game(self) -> str | None:
        """What such a hand most often declares if the auction goes to its limit."""
        return None if self._plan is None else self._plan.game

    @cached_property
    def ladder(self) -> pd.DataFrame:
        """For such a hand: at each bid, the gain from staying in against one rival."""
        return _frame(self._plan.ladder if self._plan else [], "bid gain low high")

    @cached_property
    def games(self) -> pd.DataFrame:
        """For such a hand, if the others pass: how often it ends up declaring each game, and how that goes."""
        return _frame(self._plan.games if self._plan else [], "game share value low high success")

    def to_dict(self) -> dict[str, Any]:
        """Return what `tricklab advise --json` prints."""
        return {"moves": self._moves, "cards": self._cards} | ({"bidding": self._plan._asdict()} if self._plan else {})

    def _tables(self) -> list[Table]:
        return [*recommendations(self, _MOVES_SHOWN), *self._card_tables()]

    def _card_tables(self) -> list[Table]:
        rows, has_clues = [], bool(self._cards and self.view.moves)
        for place, chances in self._cards.items():
            likeliest = sorted(chances.items(), key=lambda item: -item[1])[:_CARDS_SHOWN]
            rows.append([place, "  ".join(f"{card} {chance:.0%}" for card, chance in likeliest if chance >= 0.005)])
        return [Table("Where the unseen cards probably lie", ["place", "likeliest cards"], rows, 2)] * has_clues

    def _heading(self) -> str:
        view = self.view
        return f"{heading(view)}; {narrator_of(view.game).seat_name(view.seat_to_move or 0)} is to move"

    def __repr__(self) -> str:
        from ..support.terminal import as_text, table

        return as_text(self._heading(), *(table(*part) for part in self._tables()))

    def _repr_html_(self) -> str:
        from ..tournaments.page import tables_in_html

        return self.view.to_svg() + tables_in_html(self._tables())


def _move_tables(moves: Rows, most: int) -> list[Table]:
    if not moves:
        return []
    rows = [
        [row["move"], f"{row['value']:+.1f}", _span(row), f"{row['success']:.0%}", _span(row, "gap_") * (place > 0)]
        for place, row in enumerate(moves[:most])
    ]
    title = f"The best {most} of {len(moves)} moves" if len(moves) > most else "The moves, best first"
    return [Table(title, ["move", "value", "95% interval", "success", "against the best"], rows, 1)]


def _bidding_tables(plan: BiddingPlan | None) -> list[Table]:
    if plan is None:
        return []
    rows = [
        [row["game"], f"{row['share']:.0%}", f"{row['value']:+.1f}", _span(row), f"{row['success']:.0%}"]
        for row in plan.games
    ]
    limit = plan.limit
    verdict = f"Bid up to {limit}, most likely for {plan.game}" if limit else "Pass with this hand"
    title = f"{verdict}. As declarer at the lowest bid:"
    return [Table(title, ["game", "how often", "value", "95% interval", "won"], rows, 1)]


def recommendations(advice: Advice, most: int) -> list[Table]:
    """Return tables of the `most` best moves, and of any plan for the auction."""
    found = advice.to_dict()
    plan = BiddingPlan(**found["bidding"]) if "bidding" in found else None
    return _move_tables(found["moves"], most) + _bidding_tables(plan)


def _ranked(view: View, moves: Array, found: Array) -> Rows:
    values, successes, payoffs = found
    order = np.lexsort((-np.nanmean(payoffs, axis=1), -np.nanmean(values, axis=1).round(9)))
    return [
        {"move": view.game.move_words[moves[place]]}
        | dict(zip(("value", "low", "high"), interval(values[place]), strict=True))
        | {"success": float(np.nanmean(successes[place]))}
        | dict(zip(("gap", "gap_low", "gap_high"), interval(values[place] - values[order[0]]), strict=True))
        for place in order
    ]


def _whereabouts(view: View, drawn: list[Array]) -> dict[str, dict[str, float]]:
    game, hands = view.game, np.concatenate([worlds["hands"] for worlds in drawn]) & ~state_of(view).hands
    unseen = spec_of(game).deck.words(int(np.bitwise_or.reduce(hands[0])))
    chances = (hands[:, :, None] >> np.array([game.move_code(card) for card in unseen], np.int64) & 1).mean(axis=0)
    return {
        narrator_of(game).seat_name(place) if place < game.seats else spec_of(game).spare_pile: dict(
            zip(unseen, own.tolist(), strict=True)
        )
        for place, own in enumerate(chances)
        if own.any()
    }


def advise(
    view: View, *, worlds: int | None = None, seed: int = 0, read_moves: bool = True, network: FilePath | None = None
) -> Advice:
    """Rank a view's legal moves by playing each out in sampled deals, with a network in every seat.

    A value is the expected score; in Skat, less the mean of the others'.

    Args:
        view: What the player knows.
        worlds: How many deals to sample, from 64 to 100,000. By default 2,048, and more for very small hands.
        seed: The answer depends on nothing else.
        read_moves: Whether to draw inferences from the others' bids, bets and cards, beyond what the rules make
            certain.
        network: A run's folder or a network's file, in place of `net`.

    Raises:
        InvalidInput: The deal is over, or the network can't be used.
    """
    if not isinstance(view, View):
        raise InvalidInput(f"advice is for a view, such as game.view(...) or deal.view(seat), not for {quoted(view)}")
    if view.is_over:
        raise InvalidInput("the deal is over, so there is nothing to advise on")
    seed, evaluator = whole_number("seed", seed, 0, MAX_SEED), evaluator_for(view.game, network)
    worlds = DEFAULT_WORLDS * max(4 // max(len(view.hand), 1), 1) if worlds is None else checked_worlds(worlds)
    drawn = list(batches(evaluator, view, worlds, seed, read_moves))
    moves = np.array([view.game.move_code(move) for move in view.legal_moves], np.int64)
    ranked = _ranked(view, moves, try_moves(evaluator, drawn, moves)) if len(moves) else []
    plan = plan_bidding(evaluator, view, worlds // 2, seed) if is_yet_to_bid(view) else None
    return Advice(view, ranked, _whereabouts(view, drawn), plan)
