"""Recorded games from a file or from a tournament's folder, in one form."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from tricklab.simulator import BrokenRecord, Game, replay
from tricklab.simulator.model.script import Script, script_of
from tricklab.simulator.support.files import FilePath, as_path


class Recorded(NamedTuple):
    """A recorded deal. The last three are by seat."""

    id: Any
    game: Game
    script: Script
    names: Sequence[str | None]
    ratings: Sequence[float | None]
    scores: Sequence[float]  # NaN where the record doesn't tell


def recorded_games(source: FilePath, skipped: Counter[str]) -> Iterator[Recorded]:
    """Yield the games of a file or a folder in constant memory, and count in `skipped` those that can't be used."""
    if as_path(source).is_dir():
        yield from _of_tournament(source)
        return
    for found in replay(source):
        if isinstance(found, BrokenRecord):
            skipped["broken records"] += 1
            continue
        assert found.source is not None
        game, script, nobody = found.source[0], found.source[1](), [None] * found.source[0].seats
        if len(script.moves) and script.moves.min() < 0:
            skipped["games with a bid that is no game's value"] += 1
            continue
        scores = _scores(found.summary, game.seats)
        yield Recorded(found.summary["id"], game, script, found.names or nobody, found.ratings or nobody, scores)


def _scores(summary: dict[str, Any], seats: int) -> Sequence[float]:
    if "scores" in summary:
        return [math.nan] * seats if summary["ended"] == "unfinished" else summary["scores"]
    if summary["score"] is None or (summary["declarer"] is None and summary["ended"] != "passed"):
        return [math.nan] * seats
    return [summary["score"] * (seat == summary["declarer"]) for seat in range(seats)]


def _of_tournament(folder: FilePath) -> Iterator[Recorded]:
    from ..tournaments.games import as_arrow, deal_of
    from ..tournaments.run import load_tournament
    from ..tournaments.store import Store, stored_config

    result, plan = load_tournament(folder), stored_config(as_path(folder)).plan
    seats, number = range(plan.game.seats), 0
    for played in Store(as_path(folder), plan).beginning(result.matches or result.deals):
        for row in as_arrow(plan, played).to_pylist():
            names, scores = ([row[f"{column}_{seat}"] for seat in seats] for column in ("agent", "score"))
            yield Recorded(number, plan.game, script_of(deal_of(plan, row)), names, [None] * len(seats), scores)
            number += 1
