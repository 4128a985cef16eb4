"""tricklab's own record format: JSON Lines with a line for each deal, and one that opens each match."""

import json
import os
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from typing import Any

from ..compiled.struct import Array, copy_records
from ..games.registry import GAMES, game_class
from ..model.aids import GIVE_UP, read_aid
from ..model.game import MAX_SEED, Game
from ..model.internals import deals_of, spec_of, states_of
from ..model.match import Match, append_deal
from ..model.moves import play_all
from ..model.position import Deal, stored_entries
from ..support.errors import InvalidInput, quoted, whole_number
from ..support.files import FilePath, read_lines, write_atomically
from ..support.formats import DEAL_FORMAT, MATCH_FORMAT, check_format, entry, parse_json
from ..support.lines import TOO_LONG


def write_records(path: FilePath, games: Deal | Match | Iterable[Deal | Match]) -> None:
    """Save deals and matches, finished or not, as JSON Lines.

    Args:
        path: The file to write. It is replaced atomically, and is compressed if its name ends in .gz or .bz2.
        games: A deal, a match, or any number of them.

    Raises:
        InvalidInput: The file can't be written.
    """
    items = games if isinstance(games, Iterable) else [games]
    write_atomically(path, (_as_bytes(line) for item in items for line in record_lines(item)))


def _as_bytes(line: Mapping[str, Any]) -> bytes:
    return json.dumps(line).encode() + b"\n"


class MatchRecord:
    """The record of a match that is saved again and again. The line of a finished deal is worked out once."""

    def __init__(self, match: Match) -> None:
        self._match, self._finished = match, list[bytes]()

    def lines(self) -> list[bytes]:
        """Return what `write_records` would write now."""
        later = [_as_bytes(*record_lines(deal)) for deal in deals_of(self._match)[len(self._finished) :]]
        lines = [_as_bytes(match_line(self._match)), *self._finished, *later]
        self._finished += later[:-1]
        return lines


def match_line(match: Match) -> dict[str, Any]:
    """Return the JSON object that opens a match's record."""
    rules = {"game": match.game.name, "rules": match.game.options}
    return {**MATCH_FORMAT.stamp(), **rules, "names": match.names, "seed": match.seed, "deals": len(deals_of(match))}


def record_lines(item: Deal | Match) -> Iterator[dict[str, Any]]:
    """Yield the JSON objects that stand for a deal or a match."""
    if isinstance(item, Match):
        yield match_line(item)
        for deal in deals_of(item):
            yield from record_lines(deal)
    elif isinstance(item, Deal):
        scores = {"scores": item.scores} if item.is_over else {}
        aids = {"aids": [aid._asdict() for aid in item.aids]} if item.aids else {}
        yield DEAL_FORMAT.stamp() | stored_entries(item, cards=spec_of(item.game).dealt_cards(item)) | scores | aids
    else:
        raise InvalidInput(f"only deals and matches can be recorded, not {quoted(item)}")


def read_records(path: FilePath) -> Iterator[Deal | Match]:
    """Yield the deals and matches that `write_records` saved, each played through again.

    An unfinished one can be played on.

    Raises:
        InvalidInput: The file can't be read, or a record is broken. The message names the line.
    """
    reader = RecordReader()
    for number, line in read_lines(path):
        try:
            if line is None:
                raise InvalidInput(TOO_LONG)
            if not line.startswith("{") and any(x(line) for game in GAMES.values() for x in game.foreign_records):
                raise InvalidInput(
                    "this is another program's record, such as ISS's: read it with replay or load_archive"
                )
            stored = parse_json(line)
            reader.check_nothing_is_missing(stored)
            deal = reader.read(stored)
            if deal is not None and deal.is_over and stored.get("scores", deal.scores) != deal.scores:
                raise InvalidInput(f"the moves score {deal.scores}, but the record says {quoted(stored['scores'])}")
        except InvalidInput as error:
            raise InvalidInput(f"{os.fspath(path)}, line {number}: {error}") from None
        if reader.match is None and deal is not None:
            yield deal
        elif reader.match is not None and not reader.deals_due:
            yield reader.match
    try:
        reader.check_nothing_is_missing(None)
    except InvalidInput as error:
        raise InvalidInput(f"{os.fspath(path)}: {error}") from None


@lru_cache(maxsize=64)
def _game(name: str, rules: str) -> Game:
    return game_class(name)(**json.loads(rules))


class RecordReader:
    """Reads a line at a time, and keeps track of the match that the line belongs to."""

    def __init__(self) -> None:
        self.match: Match | None = None
        self.deals_due = 0
        self.start: Array | None = None  # the last deal, before its first move

    def check_nothing_is_missing(self, following: Mapping[str, Any] | None) -> None:
        """Complain if a match still has deals due, and what follows (None at the file's end) is no deal."""
        if self.deals_due and (following is None or following.get("format") == MATCH_FORMAT.name):
            missing, self.deals_due = self.deals_due, 0
            raise InvalidInput(
                f"the match before this point lacks its last {missing} recorded deal{'s' * (missing > 1)}"
            )

    def read(self, stored: Mapping[str, Any]) -> Deal | None:
        """The deal of a line, or None for a line that opens a match."""
        # If the line is broken the match can't be followed further; its other deals are then read as lone ones.
        match, due = self.match if self.deals_due else None, self.deals_due
        self.match, self.deals_due = None, 0
        opens_match = stored.get("format") == MATCH_FORMAT.name
        check_format(stored, MATCH_FORMAT if opens_match else DEAL_FORMAT)
        game = _game(entry(stored, "game", str), json.dumps(entry(stored, "rules", dict)))
        if opens_match:
            seed = whole_number("seed", stored.get("seed"), 0, MAX_SEED)
            self.match = game.match(seed, entry(stored, "names", list))
            self.deals_due = whole_number("deals", stored.get("deals"), 0, game.match_length)
            return None
        spec_of(game).check_keys(stored, ("scores", "aids"), spec_of(game).dealt_keys)
        deal = spec_of(game).build_deal(entry(stored, "cards", dict), stored.get("match"))
        self.start = copy_records(states_of(deal))
        if match is not None:
            append_deal(match, deal)
        play_all(deal, entry(stored, "moves", list))
        if "aids" in stored:
            deal.aids = tuple(read_aid(aid, game.seats) for aid in entry(stored, "aids", list))
            for aid in (aid for aid in deal.aids if aid.kind == GIVE_UP):
                spec_of(game).give_up(deal, aid.seat)
        if match is not None:
            self.match, self.deals_due = match, due - 1
        return deal
