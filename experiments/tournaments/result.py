"""What a tournament found."""

from __future__ import annotations

import math
from collections import Counter
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from tricklab.simulator import Game, InvalidInput

from .plan import Plan
from .ratings import Moments, by_agent, fit_ratings
from .shard import Playings, ShardResult

if TYPE_CHECKING:
    import pandas as pd

MAX_GAMES_KEPT = 5_000_000
RESULT_FORMAT = {"format": "tricklab-tournament", "version": 1}

Rows = list[dict[str, Any]]


def _frame(columns: Any) -> pd.DataFrame:
    import pandas as pd  # slow to import, and the command line does without it

    return pd.DataFrame(columns)


class TournamentResult:
    """Scores are in points per deal, and `low` and `high` are the ends of 95% intervals. `print` shows tables."""

    def __init__(self, plan: Plan, anchor: int | None, versions: dict[str, str]) -> None:
        self._plan, self._anchor = plan, anchor
        self.versions = versions
        """By label, for the agents that have one."""
        agents, pairs = len(plan.labels), len(plan.pairs)
        self._ratings, self._scores, self._wins = Moments(agents), Moments(agents), Moments(agents)
        self._diffs = Moments(pairs)
        self._seconds, self._moves = np.zeros(agents), np.zeros(agents)
        self._counts: list[Counter[str]] = [Counter() for _ in plan.labels]
        self._playings: list[Playings] = []

    def _add(self, shard: ShardResult) -> None:
        """Shards must come in their order, so that rounding is the same on any number of workers."""
        pairs, agents = self._plan.pairs, len(self._plan.labels)
        diffs = shard.scores[:, :, 0] - shard.scores[:, :, 1]
        self._diffs.add(diffs)
        self._ratings.add(fit_ratings(diffs, pairs, agents, self._anchor))
        self._scores.add(by_agent(shard.scores, pairs, agents))
        self._wins.add(by_agent(shard.wins, pairs, agents))
        self._seconds += shard.seconds
        self._moves += shard.moves
        for total, counts in zip(self._counts, shard.counts, strict=True):
            total.update(counts)
        if self._plan.playings <= MAX_GAMES_KEPT:
            self._playings += shard.playings

    @property
    def game(self) -> Game:
        return self._plan.game

    @property
    def deals(self) -> int:
        """The different deals. Each was played at every table of every pair."""
        return self._plan.observations * self._plan.deals_each

    @property
    def matches(self) -> int | None:
        """None if the deals were lone ones."""
        return self._plan.observations if self._plan.by_matches else None

    @cached_property
    def ratings(self) -> pd.DataFrame:
        """A row for each agent, best first."""
        return _frame(self._rating_rows())

    @cached_property
    def pairs(self) -> pd.DataFrame:
        """A row for each pair, in the order of entry. `diff` is a's lead over b."""
        return _frame(self._pair_rows())

    @cached_property
    def style(self) -> pd.DataFrame:
        """How each agent played, as shares: games declared and won by kind, or bets made."""
        return _frame(self._style_rows())

    @cached_property
    def games(self) -> pd.DataFrame:
        """A row for each playing of each deal, with the agent and the score at each seat."""
        if not self._playings:
            raise InvalidInput(
                f"games are kept for up to {MAX_GAMES_KEPT:,} playings, and this run had {self._plan.playings:,}"
            )
        parts = [self._columns(playings) for playings in self._playings]
        games = _frame({name: np.concatenate([part[name] for part in parts]) for name in parts[0]})
        agents = {f"agent_{seat}": self._plan.labels for seat in range(self.game.players)}
        for name, words in {**self.game._fact_labels, **agents}.items():
            games[name] = (
                games[name].astype("category").cat.set_categories(range(len(words))).cat.rename_categories(words)
            )
        return games.sort_values(
            [name for name in ("match", "deal", "pair", "table") if name in games], ignore_index=True
        )

    def to_dict(self) -> dict[str, Any]:
        """What `--json` prints. A figure that doesn't exist, such as a share of nothing, is None."""
        plan = self._plan
        setting = {"game": self.game.name, "rules": self.game.options, "seed": plan.seed, "cards": plan.cards}
        tables = {"ratings": self._rating_rows(), "pairs": self._pair_rows(), "style": self._style_rows()}
        return {**RESULT_FORMAT, **setting, "deals": self.deals, "matches": self.matches, "versions": self.versions} | {
            name: [{k: None if isinstance(v, float) and math.isnan(v) else v for k, v in row.items()} for row in rows]
            for name, rows in tables.items()
        }

    def __repr__(self) -> str:
        from .report import as_text

        return as_text(self)

    def _order(self) -> list[int]:
        return sorted(range(len(self._plan.labels)), key=lambda agent: -self._ratings.means[agent])

    def _rating_rows(self) -> Rows:
        ratings, scores, wins = self._ratings.intervals(), self._scores.intervals(), self._wins.intervals()
        rows = []
        for agent in self._order():
            row = {
                "agent": self._plan.labels[agent],
                **dict(zip(("rating", "low", "high"), ratings[agent], strict=True)),
            }
            row |= {
                "mean_score": scores[agent][0],
                "ms_per_move": float(1e3 * self._seconds[agent] / self._moves[agent]),
            }
            if self._plan.by_matches:
                row |= zip(
                    ("match_wins", "match_wins_low", "match_wins_high"),
                    np.clip(wins[agent], 0, 1).tolist(),
                    strict=True,
                )
            rows.append(row)
        return rows

    def _pair_rows(self) -> Rows:
        labels = self._plan.labels
        return [
            {"a": labels[a], "b": labels[b], "diff": diff, "low": low, "high": high}
            for (a, b), (diff, low, high) in zip(self._plan.pairs, self._diffs.intervals(), strict=True)
        ]

    def _style_rows(self) -> Rows:
        return [
            {"agent": self._plan.labels[agent]}
            | {
                name: float(part / whole) if whole else math.nan
                for name, (part, whole) in self.game._style(self._counts[agent]).items()
            }
            for agent in self._order()
        ]

    def _columns(self, playings: Playings) -> dict[str, Any]:
        plan, rows = self._plan, len(playings.scores)
        observation, table = np.divmod(np.arange(rows, dtype=np.int32), len(plan.tables))
        observation += playings.shard.start
        columns = (
            {"match": observation, "deal": np.full(rows, playings.number)} if plan.by_matches else {"deal": observation}
        )
        columns |= {"pair": np.full(rows, playings.pair, np.int16), "table": table}
        agents = np.array(plan.pairs[playings.pair], np.int8)[plan.tables[table]]
        columns |= {f"agent_{seat}": agents[:, player] for seat, player in enumerate(playings.players)}
        columns |= {f"score_{seat}": playings.scores[:, player] for seat, player in enumerate(playings.players)}
        return columns | playings.facts
