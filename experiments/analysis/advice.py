"""Advice from what one player knows."""

from __future__ import annotations

import math
from functools import cached_property
from html import escape
from typing import TYPE_CHECKING, Any

import numpy as np

from tricklab.agents.core.agent import Agent
from tricklab.agents.core.goal import GOALS, MATCH, POINTS
from tricklab.agents.search.belief import Belief
from tricklab.simulator import InvalidInput, View
from tricklab.simulator.compiled.struct import Array
from tricklab.simulator.model.game import MAX_SEED
from tricklab.simulator.model.internals import narrator_of, spec_of, state_of, states_of
from tricklab.simulator.model.scenes import heading
from tricklab.simulator.support.errors import one_of, quoted, switch, whole_number
from tricklab.simulator.support.files import FilePath

from ..tournaments.report import Table
from .adviser import BiddingPlan
from .games import adviser_for
from .reasons import Reason, reason_for
from .trials import (
    Judge,
    advised_first,
    batches,
    checked_worlds,
    figures,
    judge_for,
    unseen_reach,
)

if TYPE_CHECKING:
    import pandas as pd

DEFAULT_WORLDS = 2048
_HINT_WORLDS, _HINT_PLAN_WORLDS = 512, 128
_MOVES_SHOWN, _PAIRS_SHOWN, _CARDS_SHOWN = 12, 6, 7

_FOR_THE_MATCH = (
    "This advice is for first place in the match. A value says how much the deal adds to the chance of that, in\n"
    "points of the same worth. The percentages are of success in this deal alone."
)

Rows = list[dict[str, Any]]


def _frame(rows: Rows, columns: str) -> pd.DataFrame:
    import pandas as pd  # slow to import, and the command line does without it

    return pd.DataFrame(rows, columns=columns.split())


def _span(row: dict[str, Any], prefix: str = "") -> str:
    """Round outwards, so that no interval looks like a certainty."""
    return f"{math.floor(10 * row[prefix + 'low']) / 10:+z.1f} to {math.ceil(10 * row[prefix + 'high']) / 10:+z.1f}"


class Advice:
    """What `advise` has found. `print` shows it as tables.

    Values are in points, and `low` and `high` are the ends of 95% intervals.

    Attributes:
        view: The view that the advice is for.
        goal: What the moves were judged for, which is "points" or "match".
        reason: A sentence that explains the advised move. It is empty if another seat is to move.
    """

    def __init__(
        self,
        view: View,
        moves: Rows,
        cards: dict[str, dict[str, float]],
        plan: BiddingPlan | None,
        discards: Rows | None = None,
        reason: Reason | str = "",
        goal: str = POINTS,
    ) -> None:
        self.goal = goal
        self.view, self._moves, self._cards, self._plan = view, moves, cards, plan
        self._discards, self.reason = discards or [], str(reason)
        self._grounds = reason._asdict() if isinstance(reason, Reason) else None

    @property
    def best(self) -> str | None:
        """The advised move, or None if another seat is to move."""
        return self._moves[0]["move"] if self._moves else None

    @cached_property
    def moves(self) -> pd.DataFrame:
        """A row for each legal move, with the advised one first and then the others by their `value`.

        A jump in an auction is ranked below the next bid unless it is clearly better.

        The network's own move is advised unless another is clearly better. `success` is the probability that the bet is
        made, or that the player's side wins the game. `gap` is a move's value less the advised move's. It is more
        precise than either value, since both moves are played in the same deals.
        """
        return _frame(self._moves, "move value low high success gap gap_low gap_high")

    @cached_property
    def discards(self) -> pd.DataFrame:
        """The promising pairs of cards for a Skat player who is to discard, best first.

        For a declarer, each pair comes with the `game` to declare. The other columns are as in `moves`.
        """
        return _frame(self._discards, "discard game value low high success gap gap_low gap_high")

    @cached_property
    def cards(self) -> pd.DataFrame:
        """For each unseen card, the chance that it lies in each place."""
        import pandas as pd

        return pd.DataFrame(self._cards).rename_axis("card")

    @property
    def bid_limit(self) -> int | None:
        """The highest value that a Skat player who has yet to bid should name or hold.

        It is 0 if they should pass, and None in any other position.
        """
        return None if self._plan is None else self._plan.limit

    @property
    def bid_game(self) -> str | None:
        """The game that the player most often declares if the auction goes to `bid_limit`, or None without a limit."""
        return None if self._plan is None else self._plan.game

    @cached_property
    def ladder(self) -> pd.DataFrame:
        """For a Skat player who has yet to bid, the `gain` of staying in against one rival over passing, by `bid`."""
        return _frame(self._plan.ladder if self._plan else [], "bid gain low high")

    @cached_property
    def games(self) -> pd.DataFrame:
        """For a Skat player who has yet to bid, the games that they end up declaring if the others pass.

        Each `game` has the `share` of the sampled deals in which it is declared, its `value`, and its chance of
        `success`.
        """
        return _frame(self._plan.games if self._plan else [], "game share value low high success")

    def to_dict(self) -> dict[str, Any]:
        """Return what `tricklab advise --json` prints."""
        found = {"moves": self._moves, "cards": self._cards, "reason": self.reason}
        found |= {"grounds": self._grounds} if self._grounds else {}
        found |= {"discards": self._discards} if self._discards else {}
        return found | ({"bidding": self._plan._asdict()} if self._plan else {})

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
        mover = narrator_of(view.game).seat_name(view.seat_to_move or 0)
        return f"{heading(view)}; {mover} is to move\n{self._explanation()}".strip()

    def _explanation(self) -> str:
        return self.reason if self.goal == POINTS else f"{self.reason}\n{_FOR_THE_MATCH}"

    def __repr__(self) -> str:
        from ..support.terminal import as_text, table

        return as_text(self._heading(), *(table(*part) for part in self._tables()))

    def _repr_html_(self) -> str:
        from ..tournaments.page import tables_in_html

        return self.view.to_svg() + f"<p>{escape(self._explanation())}</p>" + tables_in_html(self._tables())


def _ranking(what: str, ranked: Rows, names: list[str], most: int) -> list[Table]:
    if not ranked:
        return []
    rows = [
        [*map(row.__getitem__, names), f"{row['value']:+z.1f}", _span(row), f"{row['success']:.0%}", gap]
        for row, gap in zip(ranked, ["", *(_span(row, "gap_") for row in ranked[1:most])], strict=False)
    ]
    title = f"The best {most} of {len(ranked)} {what}" if len(ranked) > most else f"The {what}, the advised one first"
    return [Table(title, [*names, "value", "95% interval", "success", "against the first"], rows, len(names))]


def _bidding_tables(plan: BiddingPlan | None, best: str | None) -> list[Table]:
    if plan is None:
        return []
    rows = [
        [row["game"], f"{row['share']:.0%}", f"{row['value']:+z.1f}", _span(row), f"{row['success']:.0%}"]
        for row in plan.games
    ]
    limit = plan.limit
    verdict = f"Bid up to {limit}, most likely for {plan.game}" if limit else "Pass with this hand"
    verdict = verdict if limit or best in ("pass", None) else "This hand is on the edge: no bid gains clearly"
    title = f"{verdict}. As declarer at the lowest bid:"
    return [Table(title, ["game", "how often", "value", "95% interval", "won"], rows, 1)]


def recommendations(advice: Advice, most: int) -> list[Table]:
    """Return tables of the `most` best moves, and of any plan for the auction."""
    found = advice.to_dict()
    plan = BiddingPlan(**found["bidding"]) if "bidding" in found else None
    discards = found.get("discards", [])
    columns = ["discard", *["game"] * any(row["game"] for row in discards)]
    pairs = _ranking("pairs that were tried", discards, columns, min(most, _PAIRS_SHOWN))
    return pairs + _ranking("moves", found["moves"], ["move"], most) + _bidding_tables(plan, advice.best)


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
    view: View,
    *,
    worlds: int | None = None,
    seed: int = 0,
    read_moves: bool = True,
    network: FilePath | Agent | None = None,
    belief: str | Belief | None = None,
    goal: str = POINTS,
) -> Advice:
    """Rank a view's legal moves by playing each out in sampled deals, with a network in every seat.

    A move's value is the player's expected score. In Skat the mean of the others' scores is subtracted from it.

    Args:
        view: What the player knows.
        worlds: How many deals to sample, from 64 to 100,000. By default 2,048, and more for very small hands.
        seed: The seed of the sampling. The same seed gives the same advice.
        read_moves: Whether to draw inferences from the others' bids, bets and cards, beyond what the rules make
            certain.
        network: The network that plays the deals out: a run's folder, a network's file or an agent with `logits`. By
            default it is `net`.
        belief: The `Belief` from which the deals are sampled, or its name. By default it is "net".
        goal: "points", or "match" to play for first place from the view's standings. A move's value is then the change
            that it makes to the chance of first place. That is divided by the change that one point makes, so values
            are still in points.

    Raises:
        InvalidInput: The deal is over, or the network can't be used.
    """
    if not isinstance(view, View):
        raise InvalidInput(f"advice is for a view, such as game.view(...) or deal.view(seat), not for {quoted(view)}")
    if view.is_over:
        raise InvalidInput("the deal is over, so there is nothing to advise on")
    if not switch("read_moves", read_moves or False):
        if belief not in (None, "uniform"):
            raise InvalidInput(
                "a belief reads the moves of the others, so it can't be given if those are to be ignored"
            )
        belief = "uniform"
    seed, judge = whole_number("seed", seed, 0, MAX_SEED), judge_for(view.game, network, belief)
    if one_of("goal", goal, GOALS) == MATCH:
        judge.play_for_match(view)
    worlds = DEFAULT_WORLDS * max(4 // max(len(view.hand), 1), 1) if worlds is None else checked_worlds(worlds)
    return _advice(judge, view, worlds, seed, is_quick=False)


def hint(view: View) -> Advice:
    """Return quick advice for a person who is waiting: from fewer worlds, and without the far jumps of an auction."""
    return _advice(judge_for(view.game), view, _HINT_WORLDS, 0, is_quick=True)


def _advice(judge: Judge, view: View, worlds: int, seed: int, is_quick: bool) -> Advice:
    drawn, reach = list(batches(judge, view, worlds, seed)), unseen_reach(view, worlds)
    adviser = adviser_for(view.game)
    plan = adviser.bidding_plan(judge, view, _HINT_PLAN_WORLDS if is_quick else worlds // 2, seed, is_quick)
    if not (legal := view.legal_moves):
        return Advice(view, [], _whereabouts(view, drawn), plan, goal=judge.goal)
    moves = np.array([view.game.move_code(move) for move in legal], np.int64)
    found, order = adviser.ranking(judge, view, drawn, moves, reach, is_quick)
    own = [moves.tolist().index(adviser.usual_move(view, move)) for move in judge.policy(states_of(view))[0][:1]]
    if own and own[0] in order:  # a network may not know this kind of decision
        order = advised_first(found, order, own[0], reach)
    ranked = [{"move": legal[place]} | row for place, row in zip(order, figures(found, order, reach), strict=True)]
    pairs = adviser.discards(judge, view, drawn, [legal[at] for at in order], reach)
    reason = reason_for(judge, view, drawn, pairs or ranked)
    return Advice(view, ranked, _whereabouts(view, drawn), plan, pairs, reason, judge.goal)
