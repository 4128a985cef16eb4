"""What a tournament found."""

from __future__ import annotations

import math
from collections.abc import Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any

from tricklab.simulator import Deal, Game, InvalidInput
from tricklab.simulator.support.files import FilePath, write_atomically

from ..support.terminal import as_text
from .games import as_frame, deal_of
from .report import report
from .standings import MAX_GAMES_KEPT, Standings

if TYPE_CHECKING:
    import pandas as pd

    from .store import Store

RESULT_FORMAT = {"format": "tricklab-tournament", "version": 1}


def _frame(columns: Any) -> pd.DataFrame:
    import pandas as pd  # slow to import, and the command line does without it

    return pd.DataFrame(columns)


class TournamentResult:
    """What `tournament` has found. `print` shows it as tables, and a notebook draws it.

    Scores are in points per deal, and `low` and `high` are the ends of 95% intervals. docs/reference/tournaments.md
    lists the columns of each table.
    """

    def __init__(self, standings: Standings, store: Store | None) -> None:
        self._standings, self._plan, self._store = standings, standings.config.plan, store

    @property
    def command(self) -> str:
        """The command line that plays this tournament again. An agent given as an object appears as a placeholder."""
        return self._standings.config.command()

    @property
    def game(self) -> Game:
        """The rule set that was played."""
        return self._plan.game

    @property
    def deals(self) -> int:
        """The number of different deals. Each was played at every table of every pair."""
        return self._standings.deals

    @property
    def matches(self) -> int | None:
        """The number of different matches, or None if the tournament was played in single deals."""
        return self._standings.observations if self._plan.by_matches else None

    @property
    def stopped(self) -> str | None:
        """Why the tournament ended early, or None if it did not.

        It is "decided" if `until_decided` stopped it, and "precise" if the `precision` was reached.
        """
        return "precise" if self._standings.test.is_precise else "decided" if self._standings.test.is_done else None

    @property
    def unmet(self) -> str | None:
        """The condition for an early stop, in words, if the deals ran out before it was met. Otherwise it is None."""
        asked = self._standings.config.stopping
        if self.stopped or not asked.is_asked:
            return None
        wanted = {"a verdict for every pair": asked.gap, f"a precision of {asked.precision or 0:g}": asked.precision}
        return " or ".join(what for what, setting in wanted.items() if setting is not None)

    @property
    def versions(self) -> dict[str, str]:
        """The version of each agent that has one, by label."""
        return {agent["label"]: agent["version"] for agent in self._standings.config.agents if agent.get("version")}

    @property
    def faults(self) -> dict[str, int]:
        """For each outside program that failed, by label, the number of times that it forfeited a deal at a table."""
        return self._standings.faults

    @cached_property
    def ratings(self) -> pd.DataFrame:
        """A row for each agent, best first."""
        return _frame(self._standings.rating_rows())

    @cached_property
    def pairs(self) -> pd.DataFrame:
        """A row for each pair of agents that met, in the order of entry. `diff` is the lead of `a` over `b`."""
        return _frame(self._standings.pair_rows())

    @cached_property
    def line_ups(self) -> pd.DataFrame:
        """The leads of `pairs`, split by how many seats each agent had, such as one against two.

        It is empty for a tournament with mixed seating.
        """
        return _frame(self._standings.line_up_rows())

    @cached_property
    def diagnostics(self) -> pd.DataFrame:
        """Checks on each of the `pairs`, and its verdict if the tournament was played until decided.

        `surplus` is the pair's lead less the difference of its ratings. `saving` is how many times as many deals the
        same precision would take without duplicate seating.
        """
        return _frame(self._standings.diagnostic_rows())

    @cached_property
    def style(self) -> pd.DataFrame:
        """How often each agent did what, such as declaring and winning each kind of game, or making its bet."""
        return _frame(self._standings.style_rows())

    @cached_property
    def breakdown(self) -> pd.DataFrame:
        """Each agent's score less the mean of the others' at its table, split into groups of deals.

        The groups go by seat, role and kind of game in Skat, and by seat and size of hand in Ascenseur.
        """
        return _frame(self._standings.breakdown_rows())

    @cached_property
    def convergence(self) -> pd.DataFrame:
        """The ratings as they stood after more and more deals."""
        return _frame(self._standings.convergence_rows())

    @cached_property
    def games(self) -> pd.DataFrame:
        """A row for each deal at each table, with the agents and the scores.

        If the tournament was given `out`, the rows also have the cards and moves, and are read from that folder when
        they are first needed.
        """
        if self._store is not None:
            return as_frame(self._plan, self._store.beginning(self._standings.observations))
        if not self._standings.kept:
            raise InvalidInput(
                f"games would have {self._standings.playings:,} rows, and without out only {MAX_GAMES_KEPT:,} are "
                "kept: play the tournament with out=FOLDER"
            )
        return as_frame(self._plan, self._standings.kept)

    def replay(self, row: Mapping[str, Any] | pd.Series[Any]) -> Deal:
        """Return the finished deal of a row of `games`, from a tournament that was given `out`."""
        return deal_of(self._plan, row)  # type: ignore[arg-type]

    def to_dict(self) -> dict[str, Any]:
        """Return what `tricklab tournament --json` prints. An undefined figure, such as a share of nothing, is None."""
        plan = self._plan
        found = {"game": self.game.name, "rules": self.game.options, "seed": plan.seed, "cards": plan.cards}
        found |= {"seating": plan.seating, "tables": len(plan.tables) * (len(plan.groups) if plan.sides > 2 else 1)}
        found |= {name: getattr(self, name) for name in ("deals", "matches", "stopped", "unmet", "versions", "faults")}
        tables = {
            "ratings": self._standings.rating_rows(),
            "pairs": self._standings.pair_rows(),
            "line_ups": self._standings.line_up_rows(),
            "style": self._standings.style_rows(),
        }
        tables |= {"diagnostics": self._standings.diagnostic_rows(), "breakdown": self._standings.breakdown_rows()}
        return {**RESULT_FORMAT, **found} | {
            name: [{k: None if isinstance(v, float) and math.isnan(v) else v for k, v in row.items()} for row in rows]
            for name, rows in tables.items()
        }

    def write_report(self, path: FilePath) -> None:
        """Write the result as one HTML page that needs no other file."""
        from .page import as_page

        write_atomically(path, [as_page([self]).encode()])

    def __rich__(self) -> Any:
        return report(self.game, self.to_dict())

    def __repr__(self) -> str:
        return as_text(self.__rich__())

    def _repr_html_(self) -> str:
        from .page import as_fragment

        return as_fragment(self)
