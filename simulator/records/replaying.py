"""Plays a file of recorded games through the simulator: ISS records, our own, or both."""

from collections.abc import Iterator
from functools import cache, partial

from ..games.registry import GAMES
from ..model.internals import narrator_of
from ..model.match import names_by_seat
from ..model.replayed import BrokenRecord, ReplayedGame
from ..model.script import script_of
from ..support.errors import InvalidInput, quoted
from ..support.files import DamagedFile, FilePath, read_lines
from ..support.formats import parse_json
from .jsonl import TOO_LONG, RecordReader


def replay(path: FilePath) -> Iterator[ReplayedGame | BrokenRecord]:
    """Play each game of a file through the simulator, in constant memory.

    Args:
        path: ISS records, our own, or both; plain, gzip or bzip2.

    Yields:
        A `ReplayedGame` for each game, or a `BrokenRecord`, which doesn't stop the rest.

    Raises:
        InvalidInput: The file can't be opened.
    """
    foreign = {start: cache(make) for game in GAMES.values() for start, make in game.foreign_records.items()}
    ours = RecordReader()
    try:
        for number, line in read_lines(path):
            try:
                if line is None:
                    raise InvalidInput(TOO_LONG)
                if line.startswith("{"):
                    yield from _read_ours(ours, number, line)
                elif start := next((start for start in foreign if start in line), None):
                    yield foreign[start]()(number, line[line.index(start) :])  # a client's log has words before it
                else:
                    raise InvalidInput(f"{quoted(line)} is neither an ISS record nor one of tricklab's")
            except InvalidInput as error:
                yield BrokenRecord(number, str(error))
    except DamagedFile as error:
        yield BrokenRecord(None, str(error))
    yield from _missing_deals(ours, None, None)


def _missing_deals(
    reader: RecordReader, number: int | None, following: dict[str, object] | None
) -> Iterator[BrokenRecord]:
    try:
        reader.check_nothing_is_missing(following)
    except InvalidInput as error:
        yield BrokenRecord(number, str(error))


def _read_ours(reader: RecordReader, number: int, line: str) -> Iterator[ReplayedGame | BrokenRecord]:
    try:
        stored = parse_json(line)
    except InvalidInput:
        reader.deals_due = 0  # one report is enough: the next deal can't follow on from this one
        raise
    yield from _missing_deals(reader, number, stored)
    deal = reader.read(stored)
    if deal is None:
        return
    recorded = stored.get("scores")
    summary = {"id": number, **narrator_of(deal.game).report(deal), "scores": deal.scores, "recorded_scores": recorded}
    if not deal.is_over:
        summary["ended"] = "unfinished"
    if "score" in summary:  # as for an ISS record
        is_whole = isinstance(recorded, list) and len(recorded) == len(deal.scores)
        declarer = summary["declarer"]
        summary["recorded_score"] = None if not is_whole else 0 if declarer is None else stored["scores"][declarer]
    disagreement = None
    if recorded is not None and (not deal.is_over or recorded != deal.scores):
        ours = f"score {deal.scores}" if deal.is_over else "don't finish the deal"
        disagreement = f"the moves {ours}, but the record says {quoted(recorded)}"
    names = None if reader.match is None else names_by_seat(reader.match, deal)
    yield ReplayedGame(
        number, summary, disagreement, deal.copy, names, source=(deal.game, partial(script_of, deal, reader.start))
    )
