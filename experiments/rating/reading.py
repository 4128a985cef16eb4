"""The deals of a file that count for a rating."""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import groupby, islice

from tricklab.simulator import BrokenRecord, Deal, InvalidInput, ReplayedGame, replay
from tricklab.simulator.model.aids import GIVE_UP
from tricklab.simulator.support.files import FilePath, as_path, read_lines

from ..data.sources import Recorded
from .games import model_of

_DEALS_AT_ONCE, _LINES_AT_ONCE = 256, 50_000


def is_aided(deal: Deal) -> bool:
    """Tell whether anyone had a hint, an undo or a stand-in. To give up is a way of losing, and no help."""
    return any(aid.kind != GIVE_UP for aid in deal.aids)


def count_lines(path: FilePath, tell: Callable[[int], None]) -> int:
    """Return the number of a file's last line, and `tell` it on the way. A pipe can be read only once, and gives 0."""
    last = 0
    with suppress(InvalidInput):  # the reader reports that
        for last, _ in read_lines(path) if as_path(path).is_file() else ():
            if last % _LINES_AT_ONCE == 0:
                tell(last)
    return last


class Reader:
    """Reads the finished deals of one game from a file. A deal's `id` is its line.

    Attributes:
        game: The name of the game. Unless it is given, it is that of the first record.
        left_out: The records that don't count, by the reason.
        first_broken: The first record that could not be read.
    """

    def __init__(self, path: FilePath, game: str | None) -> None:
        self._path, self.game, self.left_out = path, game, Counter[str]()
        self.first_broken: BrokenRecord | None = None

    def batches(self) -> Iterator[tuple[bool, list[Recorded]]]:
        """Yield deals that share their rules and whether they are aided, each list with the latter."""
        deals = self._deals()
        while some := list(islice(deals, _DEALS_AT_ONCE)):
            some.sort(key=lambda pair: pair[0])
            for (has_aids, _), run in groupby(some, lambda pair: (pair[0], pair[1].game)):
                yield has_aids, [found for _, found in run]

    def _deals(self) -> Iterator[tuple[bool, Recorded]]:
        for found in replay(self._path):
            if isinstance(found, BrokenRecord):
                self.first_broken = self.first_broken or found
                self.left_out["broken records"] += 1
                continue
            assert found.source is not None
            self.game = self.game or found.source[0].name
            if found.source[0].name != self.game:
                self.left_out[f"deals of {found.source[0].name}"] += 1
            elif found.summary["ended"] == "unfinished":
                self.left_out["unfinished deals"] += 1
            else:
                yield "scores" in found.summary and is_aided(found.deal()), _as_recorded(found)


def _as_recorded(found: ReplayedGame) -> Recorded:
    """Another program's deal always counts, however it ended: which ones end early depends on the cards."""
    assert found.source is not None
    game, script, scores = found.source[0], found.source[1](), found.summary.get("scores")
    if scores is None:
        game, scores = model_of(game).recorded_scores(found.summary)
        if -1 in (moves := script.moves.tolist()):  # a bid that no deal can hold
            script = script._replace(moves=script.moves[: moves.index(-1)])
    names = [name.strip() or f"seat {seat}" for seat, name in enumerate(found.names or [""] * game.seats)]
    return Recorded(found.line, game, script, names, [None] * game.seats, scores)
