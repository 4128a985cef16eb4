"""A score sheet as a browser is sent it. Each row is worked out once, however long the sheet grows."""

from collections.abc import Sequence
from itertools import zip_longest

from tricklab.simulator import Game, Match
from tricklab.simulator.drawing.scene import SheetRow
from tricklab.simulator.model.internals import lines_of

from .face import Json
from .games import FACES


class SheetPicture:
    """`shown` has the rows, the totals and the winners. It is replaced and never changed."""

    def __init__(self, game: Game) -> None:
        self._game = game
        self.shown: Json = {"rows": []}

    def row(self, line: SheetRow, names: Sequence[str], before: Sequence[int] = ()) -> Json:
        """Return one row, given the totals before it."""
        totals = [total + score for total, score in zip_longest(before, line.scores, fillvalue=0)]
        shared = {"scores": list(line.scores), "totals": totals, "dealer": names.index(line.about["dealer"])}
        return shared | FACES[self._game.name].sheet_row(self._game, line, names)

    def update(self, lines: Sequence[SheetRow], kept: int, names: Sequence[str], is_over: bool) -> None:
        """Take the lines from the one with the index `kept` on."""
        rows = self.shown["rows"][:kept]
        for line in lines[kept:]:
            rows.append(self.row(line, names, rows[-1]["totals"] if rows else ()))
        totals = [total for total, _ in zip_longest(rows[-1]["totals"] if rows else (), names, fillvalue=0)]
        winners = [player for player, total in enumerate(totals) if is_over and total == max(totals)]
        self.shown = {"rows": rows, "totals": totals, "winners": winners}

    def follow(self, match: Match) -> None:
        """Take the deals that a match has finished since."""
        self.update(lines_of(match.sheet), len(self.shown["rows"]), match.names, match.is_over)
