"""What an operator does with a server's folder: export what people played or entered, and remove it."""

import json
import sqlite3
import time
from collections.abc import Iterator, Sequence
from contextlib import closing
from pathlib import Path

from tricklab.simulator import InvalidInput, ScoreKeeper
from tricklab.simulator.support.errors import quoted
from tricklab.simulator.support.files import check_output, claimed, read_lines, write_atomically

from .database import FILE, check_has_tables, connect, entries_of, record_of, snapshot
from .limits import DAY
from .store import removals


def _lines(database: sqlite3.Connection, keys: Sequence[str]) -> Iterator[str]:
    return (line for key in keys for line in record_of(database, key))


def export_matches(folder: Path, out: Path, game: str | None) -> int:
    """Write the finished matches of a server's folder as one file of records, and count them. It may be running.

    An earlier export is replaced only by one that has all of it.
    """
    check_output(out, *(folder / f"{FILE}{ending}" for ending in ("", "-wal", "-shm")))
    with snapshot(folder) as database:
        query = "SELECT id FROM matches WHERE finished AND game = coalesce(?, game) ORDER BY finished"
        if not (keys := [key for (key,) in database.execute(query, (game,))]):
            raise InvalidInput(f"{folder} holds no finished match{f' of {game}' * bool(game)}, so nothing was written")
        if out.is_file():
            exported = set(map(hash, _lines(database, keys)))
            for number in (number for number, line in read_lines(out) if hash(line) not in exported):
                raise InvalidInput(
                    f"line {number} of {out} is not in this export, and would be lost: choose another name"
                )
        write_atomically(out, (f"{line}\n".encode() for line in _lines(database, keys)))
    return len(keys)


def export_rooms(folder: Path, out: Path, game: str | None) -> int:
    """Write a file for each match, finished or not, and for each counter with entries, and count them."""
    with snapshot(folder) as database, claimed(out):
        query = "SELECT id FROM matches WHERE game = coalesce(?, game)"
        keys = [key for (key,) in database.execute(query, (game,))]
        for key in keys:
            lines = (f"{line}\n".encode() for line in record_of(database, key))
            write_atomically(out / f"match-{key.replace('/', '-')}.jsonl", lines)
        counters = database.execute("SELECT id, state FROM rooms WHERE kind = 'counter' AND is_used")
        wanted = [(room, state) for room, text in counters if game in (None, (state := json.loads(text))["game"])]
        for room, state in wanted:
            keeper = ScoreKeeper(state["game"], state["names"], **state["rules"])
            keeper.replace(entries_of(database, room))
            keeper.to_csv(out / f"counter-{room}.csv")
    return len(keys) + len(wanted)


def remove_rooms(folder: Path, links: Sequence[str], idle_days: float | None) -> int:
    """Delete the rooms with some links or names, and all that have been idle for so long. Return their number.

    The server must not be running, since it holds its rooms in memory.
    """
    check_has_tables(folder)
    with claimed(folder), closing(connect(folder)) as database, database:
        # A database of version 1 may have finished matches whose rooms have expired.
        last_use = "SELECT id AS room, changed FROM rooms UNION ALL SELECT room, finished FROM matches WHERE finished"
        known = dict(database.execute(f"SELECT room, max(changed) FROM ({last_use}) GROUP BY room").fetchall())
        rooms = {link.partition("#")[0].rstrip("/").rpartition("/")[2] for link in links}
        for room in sorted(rooms - known.keys()):
            raise InvalidInput(f"{folder} has no table or counter {quoted(room)}, so nothing was removed")
        if idle_days is not None:
            rooms |= {room for room, changed in known.items() if changed < time.time() - idle_days * DAY}
        for statement in (statement for room in rooms for statement in removals(room)):
            database.execute(*statement)
    return len(rooms)
