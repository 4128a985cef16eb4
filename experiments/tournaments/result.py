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
        """The command line that plays this tournament again. An agent that was an object has a placeholder."""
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
        """The number of different matches, or None if the deals were lone ones."""
        return self._standings.observations if self._plan.by_matches else None

    @property
    def stopped(self) -> str | None:
        """Why it ended early: "decided", "precise", or None if it did not."""
        return "precise" if self._standings.test.is_precise else "decided" if self._standings.test.is_done else None

    @property
    def unmet(self) -> str | None:
        """In words, what an early stop was to wait for, if the deals ran out first. Otherwise None."""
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
        """In how many playings each program forfeited its seat, by label. Those with none are left out."""
        return self._standings.faults

    @cached_property
    def ratings(self) -> pd.DataFrame:
        """A row for each agent, best first."""
        return _frame(self._standings.rating_rows())

    @cached_property
    def pairs(self) -> pd.DataFrame:
        """A row for each pair that played, in the order of entry. `diff` is a's lead over b."""
        return _frame(self._standings.pair_rows())

    @cached_property
    def line_ups(self) -> pd.DataFrame:
        """The same leads by how many seats each agent has, such as one against two. Mixed tables have none."""
        return _frame(self._standings.line_up_rows())

    @cached_property
    def diagnostics(self) -> pd.DataFrame:
        """For the same pairs: how far each strays from the ratings, what duplicate seating saved, and its verdict."""
        return _frame(self._standings.diagnostic_rows())

    @cached_property
    def style(self) -> pd.DataFrame:
        """How each agent played, as shares: games declared and won by kind, or bets made."""
        return _frame(self._standings.style_rows())

    @cached_property
    def breakdown(self) -> pd.DataFrame:
        """Each agent's lead over the rest of its tables: by seat, role and kind of game, or by size of hand."""
        return _frame(self._standings.breakdown_rows())

    @cached_property
    def convergence(self) -> pd.DataFrame:
        """The ratings as they stood after more and more deals."""
        return _frame(self._standings.convergence_rows())

    @cached_property
    def games(self) -> pd.DataFrame:
        """A row for each playing of each deal. With `out` it has the cards and moves, and is read on demand."""
        if self._store is not None:
            return as_frame(self._plan, self._store.beginning(self._standings.observations))
        if not self._standings.kept:
            raise InvalidInput(
                f"this run had {self._standings.playings:,} playings, and without out only {MAX_GAMES_KEPT:,} are kept"
            )
        return as_frame(self._plan, self._standings.kept)

    def replay(self, row: Mapping[str, Any] | pd.Series[Any]) -> Deal:
        """Return the finished deal of a row of `games`, from a tournament that was given `out`."""
        return deal_of(self._plan, row)  # type: ignore[arg-type]

    def to_dict(self) -> dict[str, Any]:
        """Return what `--json` prints. A figure that doesn't exist, such as a share of nothing, is None."""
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
