"""The server's SQLite file: its rooms, and their matches as lines of our record format."""

import asyncio
import json
import sqlite3
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from typing import Any, TypeVar

from tricklab.simulator import InvalidInput, Match
from tricklab.simulator.model.internals import deals_of
from tricklab.simulator.records.jsonl import RecordReader, match_line, record_lines
from tricklab.simulator.support.files import write_atomically

from .limits import Limits, Refusal

FILE, VERSION = "tables.sqlite", 1
_APPLICATION = int.from_bytes(b"trlb")
_SCHEMA = f"""
BEGIN;
CREATE TABLE rooms (
    id TEXT PRIMARY KEY, kind TEXT NOT NULL, is_used INTEGER NOT NULL, changed REAL NOT NULL, state TEXT NOT NULL);
CREATE TABLE matches (id TEXT PRIMARY KEY, room TEXT NOT NULL, game TEXT NOT NULL, finished REAL, line TEXT NOT NULL);
CREATE TABLE deals (
    match TEXT NOT NULL REFERENCES matches ON DELETE CASCADE, number INTEGER NOT NULL, line TEXT NOT NULL,
    PRIMARY KEY (match, number));
PRAGMA application_id = {_APPLICATION};
PRAGMA user_version = {VERSION};
COMMIT;
"""

Statement = tuple[str, tuple[Any, ...]]
_Value = TypeVar("_Value")


def room_change(room: str, kind: str, is_used: bool, state: str) -> Statement:
    """Return the statement that stores a room."""
    return "REPLACE INTO rooms VALUES (?, ?, ?, ?, ?)", (room, kind, is_used, time.time(), state)


def match_changes(room: str, key: str, match: Match, first: int) -> list[Statement]:
    """Return the statements that store a match, with its deals from the one with the index `first` on."""
    head = key, room, match.game.name, time.time() if match.is_over else None, json.dumps(match_line(match))
    update = "UPDATE SET finished = excluded.finished, line = excluded.line"  # REPLACE would take its deals along
    changes = [(f"INSERT INTO matches VALUES (?, ?, ?, ?, ?) ON CONFLICT (id) DO {update}", head)]
    return changes + [
        ("REPLACE INTO deals VALUES (?, ?, ?)", (key, number, json.dumps(*record_lines(deal))))
        for number, deal in enumerate(deals_of(match)[first:], first)
    ]


def _connect(file: Path) -> sqlite3.Connection:
    database = sqlite3.connect(file, check_same_thread=False)
    try:
        if not database.execute("SELECT 1 FROM sqlite_master").fetchone():
            database.executescript(_SCHEMA)
        (application,), (version,) = (
            database.execute(f"PRAGMA {x}").fetchone() for x in ("application_id", "user_version")
        )
        if application != _APPLICATION:
            raise InvalidInput("it was not written by tricklab")
        if version > VERSION:
            raise InvalidInput(f"it is of version {version}, and this tricklab reads up to {VERSION}: upgrade tricklab")
        database.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON")
    except (sqlite3.Error, InvalidInput) as error:
        database.close()
        raise InvalidInput(f"cannot use {file}: {error}") from None
    return database


def _record(database: sqlite3.Connection, key: str) -> list[str]:
    head = database.execute("SELECT line FROM matches WHERE id = ?", (key,))
    return [
        line for (line,) in (*head, *database.execute("SELECT line FROM deals WHERE match = ? ORDER BY number", (key,)))
    ]


def export_matches(folder: Path, out: Path, game: str | None) -> int:
    """Write the finished matches of a server's folder as one file of records, and count them. It may be running."""
    if not (folder / FILE).is_file():
        raise InvalidInput(f"{folder} holds no tables: give the server's folder with --data")
    with closing(_connect(folder / FILE)) as database:
        query = "SELECT id FROM matches WHERE finished AND game = coalesce(?, game) ORDER BY finished"
        keys = [key for (key,) in database.execute(query, (game,))]
        write_atomically(out, (f"{line}\n".encode() for key in keys for line in _record(database, key)))
    return len(keys)


class Store:
    """Reads and writes on a thread of its own. Writes that wait together share one transaction, and so one fsync."""

    def __init__(self, folder: Path) -> None:
        self._database, self._thread = _connect(folder / FILE), ThreadPoolExecutor(1)
        self._waiting: list[Statement] = []
        self._next: asyncio.Task[None] | None = None  # the transaction that `_waiting` will be part of
        self._turn = asyncio.Lock()

    async def write(self, statements: Sequence[Statement]) -> None:
        """Return once the statements are on the disk, or raise a Refusal if none of them is."""
        self._waiting += statements
        self._next = self._next or asyncio.create_task(self._commit())
        await asyncio.shield(self._next)

    async def room(self, room: str) -> tuple[str, str] | None:
        """Return a room's kind and state."""
        return await self._run(lambda db: db.execute("SELECT kind, state FROM rooms WHERE id = ?", (room,)).fetchone())

    async def count_rooms(self) -> int:
        """Return how many rooms there are."""
        return await self._run(lambda db: db.execute("SELECT count(*) FROM rooms").fetchone()[0])

    async def record(self, key: str) -> list[str]:
        """Return the lines of a match's record."""
        return await self._run(lambda db: _record(db, key))

    async def match(self, key: str) -> Match:
        """Return a match, played through again."""
        return await asyncio.to_thread(_replayed, await self.record(key))

    async def expire(self, limits: Limits, in_use: Sequence[str]) -> None:
        """Delete the rooms that have been idle for too long, and their unfinished matches. Finished ones stay."""
        now = time.time()
        idle = "changed < iif(is_used, ?, ?) AND id NOT IN (SELECT value FROM json_each(?))"
        ages = now - limits.idle_seconds, now - limits.unused_seconds, json.dumps(in_use)
        orphans = "DELETE FROM matches WHERE finished IS NULL AND room NOT IN (SELECT id FROM rooms)"
        await self.write([(f"DELETE FROM rooms WHERE {idle}", ages), (orphans, ())])

    def close(self) -> None:
        """Finish what is being written, and close the file."""
        self._thread.shutdown()
        self._database.close()

    async def _commit(self) -> None:
        async with self._turn:
            statements, self._waiting, self._next = self._waiting, [], None

            def transact(database: sqlite3.Connection) -> None:
                with database:
                    for statement in statements:
                        database.execute(*statement)

            await self._run(transact)

    async def _run(self, work: Callable[[sqlite3.Connection], _Value]) -> _Value:
        try:
            return await asyncio.get_running_loop().run_in_executor(self._thread, work, self._database)
        except sqlite3.Error as error:
            raise Refusal("storage", f"the server can't use its database: {error}", 503) from None


def _replayed(lines: Sequence[str]) -> Match:
    reader = RecordReader()
    for line in lines:
        reader.read(json.loads(line))
    assert reader.match is not None
    return reader.match
