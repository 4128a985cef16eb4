"""The command `tricklab replay`."""

import json
from collections import Counter
from typing import Any

import typer

from .common import BAD_INPUT, CHECK_FAILED, Json, RecordFile, complain


def replay(
    file: RecordFile,
    as_json: Json = False,
) -> None:
    """Check recorded games by playing every move through the simulator.

    The exit status is 1 if any record is broken, or if its result differs from ours.
    """
    from tricklab import simulator

    endings: Counter[str] = Counter()
    broken = disagreeing = 0
    for game in simulator.replay(file):
        if isinstance(game, simulator.BrokenRecord):
            broken += 1
            complain(str(game))
            continue
        endings[game.summary["ended"]] += 1
        print(json.dumps(game.summary) if as_json else _in_words(game.summary))
        if game.disagreement:
            disagreeing += 1
            complain(f"line {game.line} disagrees with its record: {game.disagreement}")
    if not endings and not broken:
        complain(f"{file} holds no games")
        raise typer.Exit(BAD_INPUT)
    if not as_json:
        kinds = f" ({', '.join(f'{count:,} {ending}' for ending, count in endings.most_common())})" * bool(endings)
        print(f"{endings.total():,} replayed{kinds}, {disagreeing:,} in disagreement, {broken:,} broken")
    if broken or disagreeing:
        raise typer.Exit(CHECK_FAILED)


def _in_words(summary: dict[str, Any]) -> str:
    details = [
        f"{name} {value}"
        for name, value in summary.items()
        if value is not None and name not in ("id", "ended") and not name.startswith("recorded")
    ]
    heading = f"{summary['id']!r:>9}  {summary['ended']}"
    return heading if summary["ended"] == "passed" else f"{heading:<21}  {', '.join(details)}"
