"""The running statistics of a tournament, which grow a shard at a time in constant memory."""

import math
from itertools import product
from typing import Any

import numpy as np

from tricklab.agents.core.names import without_label
from tricklab.simulator.compiled.struct import Array
from tricklab.simulator.model.internals import statistics_of

from .config import TournamentConfig
from .ratings import CONFIDENCE, Design, RunningMoments, ratio_intervals, share_intervals, unseen_variances
from .shard import Played
from .stopping import SequentialTest
from .summary import Summary

MAX_GAMES_KEPT = 5_000_000
_GROWTH_BETWEEN_POINTS = 1.1  # of the convergence

Rows = list[dict[str, Any]]


def _named(names: str, values: Any) -> dict[str, Any]:
    return dict(zip(names.split(), values, strict=True))


class Standings:
    """Adds shards up, and gives the rows of the result's tables. With `keeps_games` it also holds on to the shards."""

    def __init__(self, config: TournamentConfig, keeps_games: bool) -> None:
        self.config, self._plan, self._keeps_games = config, config.plan, keeps_games
        labels, pairs = self._plan.labels, len(self._plan.pairs)
        anchor = None if config.anchor is None else labels.index(config.anchor)
        self._design, self.test = Design(self._plan.pairs, len(labels), anchor), SequentialTest(config.stopping, pairs)
        self._ratings, self._scores, self._wins = (RunningMoments(len(labels)) for _ in range(3))
        self._diffs, self._surpluses, self._parts = (
            RunningMoments(pairs),
            RunningMoments(pairs),
            RunningMoments(pairs, len(self._plan.tables)),
        )
        self._line_ups = RunningMoments(pairs * len(self._plan.line_ups))
        self._seconds, self._moves = np.zeros((2, len(labels)))
        self._counts: dict[str, Array] = {}
        self._groups: dict[str, Array] = {}
        self.kept: list[Played] = []
        self._course: list[tuple[int, list[list[float]]]] = []

    def add(self, played: Played, summary: Summary) -> bool:
        """Add the next shard, and tell whether the tournament may stop. Their fixed order makes rounding repeat."""
        design, diffs = self._design, summary.scores[:, :, 0] - summary.scores[:, :, 1]
        self._diffs.add(diffs)
        self._parts.add(summary.parts)
        self._line_ups.add(summary.line_ups.reshape(len(diffs), len(self._line_ups.means)))
        self._ratings.add(design.ratings(diffs))
        self._surpluses.add(design.surpluses(diffs))
        self._scores.add(design.by_agent(summary.scores))
        self._wins.add(design.by_agent(summary.wins))
        self._seconds += played.seconds
        self._moves += played.moves
        for totals, parts in ((self._counts, summary.counts), (self._groups, summary.groups)):
            totals.update({name: totals.get(name, 0) + part for name, part in parts.items()})
        self.kept.append(played)
        if not self._keeps_games or self.playings > MAX_GAMES_KEPT:
            self.kept.clear()
        if not self._course or self.deals >= _GROWTH_BETWEEN_POINTS * self._course[-1][0]:
            self._course.append((self.deals, self._rating_intervals()))
        self.test.update(self._diffs, self._parts.variances.sum(axis=1))
        return self.test.is_done

    @property
    def playings(self) -> int:
        """How many rows of games have been added."""
        return self._diffs.observations * self._plan.rows_each

    def _unpaired(self) -> Array:
        """By pair, the variance of a diff without duplicate seating. It is 0 for one agent that is entered twice."""
        specs = [agent.get("spec") and without_label(str(agent["spec"])) for agent in self.config.agents]
        return self._parts.variances.sum(axis=1) * [not specs[a] or specs[a] != specs[b] for a, b in self._plan.pairs]

    def _unseen(self) -> Array:
        """By pair, the variance to add for rare differences."""
        return unseen_variances(self._diffs, self._unpaired())

    def _widening(self) -> Array:
        """By pair, what an early stop adds to its intervals. A figure of several pairs takes the greatest."""
        return self.test.widening(self._diffs, self._parts.variances.sum(axis=1))

    def _rating_intervals(self) -> list[list[float]]:
        unseen = self._unseen() @ self._design.ratings(np.eye(len(self._plan.pairs))) ** 2
        return self._ratings.intervals(unseen=unseen, widening=self._widening().max())

    def _order(self) -> list[int]:
        return sorted(range(len(self._plan.labels)), key=lambda agent: -round(float(self._ratings.means[agent]), 9))

    def rating_rows(self) -> Rows:
        """Return a row for each agent, best first."""
        ratings, scores, rows = self._rating_intervals(), self._scores.intervals(), []
        shares = self._wins.means.round(12).clip(0, 1)
        ends = share_intervals(shares, self._wins.variances, self.observations, self._widening().max())
        wins = np.vstack([shares, ends]).T
        for agent in self._order():
            row = {"agent": self._plan.labels[agent], **_named("rating low high", ratings[agent])}
            row |= {
                "mean_score": scores[agent][0],
                "ms_per_move": float(1e3 * self._seconds[agent] / self._moves[agent]),
            }
            if self._plan.by_matches:
                row |= _named("match_wins match_wins_low match_wins_high", wins[agent].tolist())
            rows.append(row)
        return rows

    def pair_rows(self) -> Rows:
        """Return each pair's lead with its interval."""
        labels, leads = self._plan.labels, self._diffs.intervals(unseen=self._unseen(), widening=self._widening())
        return [
            {"a": labels[a], "b": labels[b], **_named("diff low high", diff)}
            for (a, b), diff in zip(self._plan.pairs, leads, strict=True)
        ]

    def line_up_rows(self) -> Rows:
        """Return each pair's lead at the tables where a has so many seats."""
        plan, labels, ways = self._plan, self._plan.labels, len(self._plan.line_ups)
        unseen = unseen_variances(self._line_ups, self._unpaired().repeat(ways) * ways)
        leads = self._line_ups.intervals(unseen=unseen, widening=self._widening().repeat(ways))
        return [
            {"a": labels[a], "b": labels[b], "a_seats": size, "b_seats": plan.game.players - size}
            | _named("diff low high", lead)
            for ((a, b), size), lead in zip(product(plan.pairs, plan.line_ups), leads, strict=True)
        ]

    def diagnostic_rows(self) -> Rows:
        """Return each pair's departure from the ratings, its saving by duplicate seating, and its verdict."""
        unseen = self._unseen() @ self._design.surpluses(np.eye(len(self._plan.pairs))) ** 2
        widening, paired = self._widening().max(), self._diffs.variances
        surpluses = self._surpluses.intervals(CONFIDENCE, unseen, widening)
        among_all = self._surpluses.intervals(1 - (1 - CONFIDENCE) / len(surpluses), unseen, widening)
        unpaired, rows = self._parts.variances.sum(axis=1), []
        for pair, (a, b) in enumerate(np.array(self._plan.labels, object)[np.array(self._plan.pairs)]):
            row = {"a": a, "b": b, **_named("surplus low high", surpluses[pair])}
            row["intransitive"] = among_all[pair][1] > 0 or among_all[pair][2] < 0
            row["saving"] = float(unpaired[pair] / paired[pair]) if paired[pair] > 1e-12 else math.nan
            verdict = ("open", "a", "b", "level")[self.test.verdicts[pair]]
            rows.append(row | {"verdict": None if self.config.stopping.gap is None else verdict})
        return rows

    def style_rows(self) -> Rows:
        """Return the shares that describe each agent's play."""
        return [
            {"agent": self._plan.labels[agent]}
            | {
                name: float(part / whole) if whole else math.nan
                for name, (part, whole) in statistics_of(self._plan.game)
                .style({n: c[agent] for n, c in self._counts.items()})
                .items()
            }
            for agent in self._order()
        ]

    def breakdown_rows(self) -> Rows:
        """Return each agent's lead over its tables, in each group of seats."""
        return [
            {"by": way, "group": name, "agent": self._plan.labels[agent], "seats": int(sums[1, agent, group])}
            | _named("lead low high", leads[:, agent, group].tolist())
            for way, sums in self._groups.items()
            for leads in [ratio_intervals(sums, self._widening().max())]
            for group, name in enumerate(statistics_of(self._plan.game).group_names[way])
            for agent in self._order()
            if sums[1, agent, group]
        ]

    @property
    def observations(self) -> int:
        """How many deals, or else matches, have been added."""
        return self._diffs.observations

    @property
    def deals(self) -> int:
        """How many different deals have been added."""
        return self.observations * self._plan.deals_each

    @property
    def faults(self) -> dict[str, int]:
        """By label, the seats that each program has forfeited."""
        return {label: n for label, n in zip(self._plan.labels, self._counts["faults"].tolist(), strict=True) if n}

    def convergence_rows(self) -> Rows:
        """Return the ratings as they stood after more and more deals."""
        course = dict([*self._course, (self.deals, self._rating_intervals())])
        return [
            {"deals": deals, "agent": self._plan.labels[agent], **_named("rating low high", ratings[agent])}
            for deals, ratings in course.items()
            for agent in self._order()
        ]
