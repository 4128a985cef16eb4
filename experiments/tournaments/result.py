"""What a tournament found."""

from __future__ import annotations

import math
from collections.abc import Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from tricklab.simulator import Deal, Game, InvalidInput
from tricklab.simulator.compiled.struct import Array
from tricklab.simulator.model.internals import statistics_of
from tricklab.simulator.support.files import FilePath, write_atomically

from .config import TournamentConfig
from .games import as_frame, deal_of
from .ratings import CONFIDENCE, Design, RunningMoments, ratio_intervals
from .shard import Played
from .stopping import SequentialTest
from .summary import Summary

if TYPE_CHECKING:
    import pandas as pd

    from .store import Store

MAX_GAMES_KEPT = 5_000_000
RESULT_FORMAT = {"format": "tricklab-tournament", "version": 1}
_GROWTH_BETWEEN_POINTS = 1.1  # of the convergence

Rows = list[dict[str, Any]]


def _frame(columns: Any) -> pd.DataFrame:
    import pandas as pd  # slow to import, and the command line does without it

    return pd.DataFrame(columns)


def _named(names: str, values: Any) -> dict[str, Any]:
    return dict(zip(names.split(), values, strict=True))


class TournamentResult:
    """Scores are in points per deal, and `low` and `high` are the ends of 95% intervals. `print` shows tables."""

    def __init__(self, config: TournamentConfig, store: Store | None) -> None:
        self._config, self._plan, self._store = config, config.plan, store
        labels, pairs = self._plan.labels, len(self._plan.pairs)
        anchor = None if config.anchor is None else labels.index(config.anchor)
        self._design, self._test = Design(self._plan.pairs, len(labels), anchor), SequentialTest(config.stopping, pairs)
        self._ratings, self._scores, self._wins = (RunningMoments(len(labels)) for _ in range(3))
        self._diffs, self._surpluses, self._parts = (
            RunningMoments(pairs),
            RunningMoments(pairs),
            RunningMoments(pairs, len(self._plan.tables)),
        )
        self._seconds, self._moves = np.zeros((2, len(labels)))
        self._counts: dict[str, Array] = {}
        self._groups: dict[str, Array] = {}
        self._kept: list[Played] = []
        self._course: list[tuple[int, list[list[float]]]] = []

    def _add(self, played: Played, summary: Summary) -> bool:
        """Tells whether that is enough. Shards must come in their order, so that rounding is always the same."""
        design, diffs = self._design, summary.scores[:, :, 0] - summary.scores[:, :, 1]
        self._diffs.add(diffs)
        self._parts.add(summary.parts)
        self._ratings.add(design.ratings(diffs))
        self._surpluses.add(design.surpluses(diffs))
        self._scores.add(design.by_agent(summary.scores))
        self._wins.add(design.by_agent(summary.wins))
        self._seconds += played.seconds
        self._moves += played.moves
        for totals, parts in ((self._counts, summary.counts), (self._groups, summary.groups)):
            totals.update({name: totals.get(name, 0) + part for name, part in parts.items()})
        self._kept.append(played)
        if self._store is not None or self._playings > MAX_GAMES_KEPT:
            self._kept.clear()
        if not self._course or self.deals >= _GROWTH_BETWEEN_POINTS * self._course[-1][0]:
            self._course.append((self.deals, self._ratings.intervals()))
        self._test.update(self._diffs, self._parts.variances.sum(axis=1))
        return self._test.is_done

    @property
    def _playings(self) -> int:
        return self._diffs.observations * self._plan.rows_each

    @property
    def game(self) -> Game:
        return self._plan.game

    @property
    def deals(self) -> int:
        """The different deals. Each was played at every table of every pair."""
        return self._diffs.observations * self._plan.deals_each

    @property
    def matches(self) -> int | None:
        """None if the deals were lone ones."""
        return self._diffs.observations if self._plan.by_matches else None

    @property
    def stopped(self) -> str | None:
        """ "decided" or "precise", if that is why it ended."""
        return "precise" if self._test.is_precise else "decided" if self._test.is_done else None

    @property
    def versions(self) -> dict[str, str]:
        """By label, for the agents that have one."""
        return {agent["label"]: agent["version"] for agent in self._config.agents if agent.get("version")}

    @property
    def faults(self) -> dict[str, int]:
        """By label, for the programs that forfeited a seat: in how many playings."""
        return {label: n for label, n in zip(self._plan.labels, self._counts["faults"].tolist(), strict=True) if n}

    @cached_property
    def ratings(self) -> pd.DataFrame:
        """A row for each agent, best first."""
        return _frame(self._rating_rows())

    @cached_property
    def pairs(self) -> pd.DataFrame:
        """A row for each pair that played, in the order of entry. `diff` is a's lead over b."""
        return _frame(self._pair_rows())

    @cached_property
    def diagnostics(self) -> pd.DataFrame:
        """For the same pairs: how far each strays from the ratings, what duplicate seating saved, and its verdict."""
        return _frame(self._diagnostic_rows())

    @cached_property
    def style(self) -> pd.DataFrame:
        """How each agent played, as shares: games declared and won by kind, or bets made."""
        return _frame(self._style_rows())

    @cached_property
    def breakdown(self) -> pd.DataFrame:
        """Each agent's lead over the rest of its tables: by seat, role and kind of game, or by size of hand."""
        return _frame(self._breakdown_rows())

    @cached_property
    def convergence(self) -> pd.DataFrame:
        """The ratings as they stood after more and more deals."""
        course = dict([*self._course, (self.deals, self._ratings.intervals())])
        return _frame(
            {"deals": deals, "agent": self._plan.labels[agent], **_named("rating low high", ratings[agent])}
            for deals, ratings in course.items()
            for agent in self._order()
        )

    @cached_property
    def games(self) -> pd.DataFrame:
        """A row for each playing of each deal. With `out` it has the cards and moves, and is read on demand."""
        if self._store is not None:
            return as_frame(self._plan, self._store.beginning(self._diffs.observations))
        if not self._kept:
            raise InvalidInput(
                f"this run had {self._playings:,} playings, and without out only {MAX_GAMES_KEPT:,} are kept"
            )
        return as_frame(self._plan, self._kept)

    def replay(self, row: Mapping[str, Any] | pd.Series[Any]) -> Deal:
        """The finished deal of a row of the stored games."""
        return deal_of(self._plan, row)  # type: ignore[arg-type]

    def to_dict(self) -> dict[str, Any]:
        """What `--json` prints. A figure that doesn't exist, such as a share of nothing, is None."""
        plan = self._plan
        found = {"game": self.game.name, "rules": self.game.options, "seed": plan.seed, "cards": plan.cards}
        found |= {name: getattr(self, name) for name in ("deals", "matches", "stopped", "versions", "faults")}
        tables = {"ratings": self._rating_rows(), "pairs": self._pair_rows(), "style": self._style_rows()}
        tables |= {"diagnostics": self._diagnostic_rows(), "breakdown": self._breakdown_rows()}
        return {**RESULT_FORMAT, **found} | {
            name: [{k: None if isinstance(v, float) and math.isnan(v) else v for k, v in row.items()} for row in rows]
            for name, rows in tables.items()
        }

    def write_report(self, path: FilePath) -> None:
        """One HTML page that needs no other file."""
        from .page import as_page

        write_atomically(path, [as_page([self]).encode()])

    def __repr__(self) -> str:
        from ..support.terminal import as_text
        from .report import report

        return as_text(report(self))

    def _repr_html_(self) -> str:
        from .page import as_fragment

        return as_fragment(self)

    def _order(self) -> list[int]:
        return sorted(range(len(self._plan.labels)), key=lambda agent: -round(float(self._ratings.means[agent]), 9))

    def _rating_rows(self) -> Rows:
        ratings, scores, wins = self._ratings.intervals(), self._scores.intervals(), self._wins.intervals()
        rows = []
        for agent in self._order():
            row = {"agent": self._plan.labels[agent], **_named("rating low high", ratings[agent])}
            row |= {
                "mean_score": scores[agent][0],
                "ms_per_move": float(1e3 * self._seconds[agent] / self._moves[agent]),
            }
            if self._plan.by_matches:
                row |= _named("match_wins match_wins_low match_wins_high", np.clip(wins[agent], 0, 1).tolist())
            rows.append(row)
        return rows

    def _pair_rows(self) -> Rows:
        labels = self._plan.labels
        return [
            {"a": labels[a], "b": labels[b], **_named("diff low high", diff)}
            for (a, b), diff in zip(self._plan.pairs, self._diffs.intervals(), strict=True)
        ]

    def _diagnostic_rows(self) -> Rows:
        surpluses, paired = self._surpluses.intervals(), self._diffs.variances
        among_all = self._surpluses.intervals(1 - (1 - CONFIDENCE) / len(surpluses))
        unpaired, rows = self._parts.variances.sum(axis=1), []
        for pair, (a, b) in enumerate(np.array(self._plan.labels, object)[np.array(self._plan.pairs)]):
            row = {"a": a, "b": b, **_named("surplus low high", surpluses[pair])}
            row["intransitive"] = among_all[pair][1] > 0 or among_all[pair][2] < 0
            row["saving"] = float(unpaired[pair] / paired[pair]) if paired[pair] > 1e-12 else math.nan
            verdict = ("open", "a", "b", "level")[self._test.verdicts[pair]]
            rows.append(row | {"verdict": None if self._config.stopping.gap is None else verdict})
        return rows

    def _style_rows(self) -> Rows:
        return [
            {"agent": self._plan.labels[agent]}
            | {
                name: float(part / whole) if whole else math.nan
                for name, (part, whole) in statistics_of(self.game)
                .style({n: c[agent] for n, c in self._counts.items()})
                .items()
            }
            for agent in self._order()
        ]

    def _breakdown_rows(self) -> Rows:
        return [
            {"by": way, "group": name, "agent": self._plan.labels[agent], "seats": int(sums[1, agent, group])}
            | _named("lead low high", leads[:, agent, group].tolist())
            for way, sums in self._groups.items()
            for leads in [ratio_intervals(sums)]
            for group, name in enumerate(statistics_of(self.game).group_names[way])
            for agent in self._order()
            if sums[1, agent, group]
        ]
