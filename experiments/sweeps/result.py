"""What a sweep found."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from rich.console import Group

from tricklab.agents import Learned
from tricklab.simulator import Game
from tricklab.simulator.support.files import FilePath, write_atomically

from ..studies.plots import plot_curve
from ..support.terminal import as_text, table
from ..tournaments.page import as_page, picture_in_html, tables_in_html
from ..tournaments.ratings import margins
from ..tournaments.report import Table, interval
from ..tournaments.result import TournamentResult
from ..tournaments.run import tournament
from .files import Combination

_ANCHOR = "heuristic"
_FRESH_SEED = 2**62  # of the tournament; no run has trained or been evaluated on its deals


def _label(combination: Combination, seed: int) -> str:
    return f"{combination.label} seed {seed}"


def _tournament(game: Game, combinations: Sequence[Combination], workers: int, progress: bool) -> TournamentResult:
    agents = []
    for combination in combinations:
        for seed, folder in combination.folders.items():
            agents.append(agent := Learned(folder))
            agent.label = _label(combination, seed)
    deals = max(combination.evaluation_deals for combination in combinations)
    return tournament(game, [*agents, _ANCHOR], deals, _FRESH_SEED, anchor=_ANCHOR, workers=workers, progress=progress)


def _over_seeds(rows: pd.DataFrame, column: str) -> list[float]:
    """Return the mean of some runs' figures with its interval. A lone run has only its own, which is over its deals."""
    if len(rows) == 1:
        return rows[[column, "low", "high"]].iloc[0].tolist()
    mean, margin = rows[column].mean(), margins(np.asarray(rows[column].var()), len(rows))
    return [float(x) for x in (mean, mean - margin, mean + margin)]


class SweepResult:
    """What `sweep` has found. `print` shows it as a table, and a notebook draws it.

    Attributes:
        curves: The learning curves of all runs in one DataFrame. The column `run` names the combination of settings,
            and `seed` tells its runs apart.
        tournaments: For each rule set, the result of a tournament among all its runs and `heuristic`.
        table: A row for each combination, with its `settings` and its number of `seeds`. `lead` is its lead at the end
            of training over the first `rival` of its learning curve, and `rating` is its rating in the tournament. Both
            are means over the seeds, with 95% intervals over them. Runs that are evaluated in matches also have their
            final share of `match_wins`.
    """

    def __init__(self, combinations: Sequence[Combination], workers: int, progress: bool) -> None:
        self.curves = pd.concat(
            [
                pd.read_csv(folder / "curve.csv").assign(run=combination.label, seed=seed)
                for combination in combinations
                for seed, folder in combination.folders.items()
            ],
            ignore_index=True,
        )
        self.tournaments = [
            _tournament(game, [x for x in combinations if x.arguments["game"] == game], workers, progress)
            for game in dict.fromkeys(combination.arguments["game"] for combination in combinations)
        ]
        self._labels = [combination.label for combination in combinations]
        self.table = pd.DataFrame([self._row(combination) for combination in combinations])

    def _row(self, combination: Combination) -> dict[str, Any]:
        own, labels = (
            self.curves[self.curves.run == combination.label],
            [_label(combination, x) for x in combination.folders],
        )
        last = own[own.rival == own.rival.iloc[0]].groupby("seed").tail(1)
        ratings = pd.concat([result.ratings for result in self.tournaments])
        figures = *_over_seeds(last, "lead"), *_over_seeds(ratings[ratings.agent.isin(labels)], "rating")
        row: dict[str, Any] = {"settings": dict(combination.settings), "seeds": len(labels), "rival": own.rival.iloc[0]}
        row |= zip(("lead", "low", "high", "rating", "rating_low", "rating_high"), figures, strict=True)
        if "match_wins" in last:  # a share has no interval in the curve, so a lone run has none
            wins = _over_seeds(last.assign(low=np.nan, high=np.nan), "match_wins")
            row |= zip(("match_wins", "match_wins_low", "match_wins_high"), wins, strict=True)
        return row

    def plot(self) -> Figure:
        """Return a figure of each combination's mean learning curve, with its band over the seeds."""
        return plot_curve(self.curves)

    def write_report(self, path: FilePath) -> None:
        """Write the table, the plot and the tournaments as one HTML page that needs no other file."""
        write_atomically(path, [as_page(self.tournaments, "sweep", self._repr_html_()).encode()])

    def _tables(self) -> list[Table]:
        rows = sorted(zip(self._labels, self.table.to_dict("records"), strict=True), key=lambda x: -x[1]["rating"])
        leads = [
            [label, x["rival"], str(x["seeds"]), f"{x['lead']:+z.2f}", interval(x["low"], x["high"], "+z.2f")]
            for label, x in rows
        ]
        ratings = [
            [label, f"{x['rating']:+z.2f}", interval(x["rating_low"], x["rating_high"], "+z.2f")] for label, x in rows
        ]
        wins = [
            [label, f"{x['match_wins']:.1%}", interval(x["match_wins_low"], x["match_wins_high"], ".1%")]
            for label, x in rows
            if np.isfinite(x.get("match_wins_low", np.nan))
        ]
        return [Table("The last shares of matches won", ["settings", "mean share", "95% over seeds"], wins)] * bool(
            wins
        ) + [
            Table(
                "The last leads, in points a deal",
                ["settings", "rival", "seeds", "mean lead", "95% over seeds"],
                leads,
                2,
            ),
            Table(
                f"A tournament of all runs, with {_ANCHOR} at 0", ["settings", "mean rating", "95% over seeds"], ratings
            ),
        ]

    def __rich__(self) -> Any:
        return Group(*(table(*parts) for parts in self._tables()))

    def __repr__(self) -> str:
        return as_text(self.__rich__())

    def _repr_html_(self) -> str:
        picture = picture_in_html(self.plot(), "The mean learning curves, with their bands over the seeds")
        return f'{tables_in_html(self._tables())}<div class="tricklab">{picture}</div>'
