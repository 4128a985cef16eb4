"""Plays a file of recorded games through the simulator: ISS records, our own, or both."""

from collections.abc import Iterator
from functools import cache, partial

from ..games.registry import GAMES
from ..model.internals import narrator_of
from ..model.match import names_by_seat
from ..model.replayed import BrokenRecord, ReplayedGame
from ..model.script import script_of
from ..support.errors import InvalidInput, quoted
from ..support.files import DamagedFile, FilePath
from ..support.formats import DEAL_FORMAT, MATCH_FORMAT, parse_json
from ..support.lines import item_lines
from .jsonl import RecordReader


def replay(path: FilePath) -> Iterator[ReplayedGame | BrokenRecord]:
    """Play each game of a file through the simulator, in constant memory.

    Args:
        path: A file of records from the International Skat Server (ISS), of tricklab's own, or of both. It may be
            compressed with gzip or bzip2.

    Yields:
        A `ReplayedGame` for each game, or a `BrokenRecord`, which doesn't stop the rest.

    Raises:
        InvalidInput: The file can't be opened, or is of another kind.
    """
    foreign = {fits: cache(make) for game in GAMES.values() for fits, make in game.foreign_records.items()}
    ours = RecordReader()

    def is_record(line: str) -> bool:
        return DEAL_FORMAT.name in line or MATCH_FORMAT.name in line or any(fits(line) for fits in foreign)

    try:
        for number, line in item_lines(path, is_record, "an ISS record of Skat or one of tricklab's"):
            try:
                if isinstance(line, InvalidInput):
                    raise line
                if not line.startswith("{") and (make := next((foreign[x] for x in foreign if x(line)), None)):
                    yield make()(number, line)
                else:
                    yield from _read_ours(ours, number, line)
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
    recorded, scores, is_over = stored.get("scores"), deal.scores, deal.is_over
    summary = {"id": number, **narrator_of(deal.game).report(deal), "scores": scores, "recorded_scores": recorded}
    if not is_over:
        summary["ended"] = "unfinished"
    if "score" in summary:  # as for an ISS record
        is_whole = isinstance(recorded, list) and len(recorded) == len(scores)
        declarer = summary["declarer"]
        summary["recorded_score"] = None if not is_whole else 0 if declarer is None else stored["scores"][declarer]
    disagreement = None
    if recorded is not None and (not is_over or recorded != scores):
        ours = f"score {scores}" if is_over else "don't finish the deal"
        disagreement = f"the moves {ours}, but the record says {quoted(recorded)}"
    names = None if reader.match is None else names_by_seat(reader.match, deal)
    yield ReplayedGame(
        number, summary, disagreement, deal.copy, names, source=(deal.game, partial(script_of, deal, reader.start))
    )
