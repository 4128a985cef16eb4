"""Keeps a running server's rooms, with their matches as lines of our record format and their counters' entries."""

import asyncio
import json
import logging
import sqlite3
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, TypeVar

from tricklab.simulator import InvalidInput, Match
from tricklab.simulator.model.internals import deals_of
from tricklab.simulator.records.jsonl import RecordReader, match_line, record_lines

from .database import FILE, connect, entries_of, record_of
from .limits import Limits, Refusal

Statement = tuple[str, tuple[Any, ...]]
_Value = TypeVar("_Value")
_SECONDS_BETWEEN_COMPLAINTS = 60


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


def entry_changes(room: str, entries: Sequence[Any], first: int) -> list[Statement]:
    """Return the statements that store a counter's entries from the one with the index `first` on."""
    return [("DELETE FROM entries WHERE room = ? AND number >= ?", (room, first))] + [
        ("INSERT INTO entries VALUES (?, ?, ?)", (room, number, json.dumps(entry)))
        for number, entry in enumerate(entries[first:], first)
    ]


def removals(room: str) -> list[Statement]:
    """Return the statements that delete a room with all that was played or entered in it."""
    places = ("matches", "room"), ("entries", "room"), ("rooms", "id")
    return [(f"DELETE FROM {table} WHERE {column} = ?", (room,)) for table, column in places]


class Store:
    """Reads and writes on a thread of its own. Writes that wait together share one transaction, and so one fsync."""

    def __init__(self, folder: Path) -> None:
        self._database, self._thread, self._file = connect(folder), ThreadPoolExecutor(1), folder / FILE
        self._waiting: list[Statement] = []
        self._next: asyncio.Task[None] | None = None  # the transaction that `_waiting` will be part of
        self._turn, self._complained_at = asyncio.Lock(), dict[str, float]()

    async def write(self, statements: Sequence[Statement]) -> None:
        """Return once the statements are on the disk, or raise a Refusal if none of them is."""
        self._waiting += statements
        self._next = self._next or asyncio.create_task(self._commit())
        await asyncio.shield(self._next)

    async def room(self, room: str) -> tuple[str, str] | None:
        """Return a room's kind and state."""
        return await self._run(lambda db: db.execute("SELECT kind, state FROM rooms WHERE id = ?", (room,)).fetchone())

    async def count_unused(self, but: Sequence[str]) -> int:
        """Count the rooms in which nothing has been played or entered, but for some."""
        query = "SELECT count(*) FROM rooms WHERE NOT is_used AND id NOT IN (SELECT value FROM json_each(?))"
        return await self._run(lambda db: db.execute(query, (json.dumps(but),)).fetchone()[0])

    async def finished_record(self, key: str) -> list[str]:
        """Return the lines of a match's record, or none unless it is over: they hold its seed."""
        query = "SELECT 1 FROM matches WHERE id = ? AND finished"
        return await self._run(lambda db: record_of(db, key) if db.execute(query, (key,)).fetchone() else [])

    async def deal_line(self, key: str, index: int) -> str | None:
        """Return the record of one deal of a match, which may be under way."""
        query = "SELECT line FROM deals WHERE match = ? AND number = ?"
        return (await self._run(lambda db: db.execute(query, (key, index)).fetchone()) or [None])[0]

    async def match(self, key: str) -> Match:
        """Return a match, played through again."""
        return await asyncio.to_thread(replayed, await self._run(lambda db: record_of(db, key)))

    async def entries(self, room: str) -> list[Any]:
        """Return a counter's entries."""
        return await self._run(lambda db: entries_of(db, room))

    async def expire(self, limits: Limits, in_use: Sequence[str]) -> None:
        """Delete the idle rooms in which nothing has been played or entered. All others stay."""
        idle = "SELECT id FROM rooms WHERE NOT is_used AND changed < ? AND id NOT IN (SELECT value FROM json_each(?))"
        values = time.time() - limits.unused_seconds, json.dumps(in_use)
        places = ("matches", "room"), ("rooms", "id")
        await self.write([(f"DELETE FROM {table} WHERE {column} IN ({idle})", values) for table, column in places])

    def trouble(self, cause: str) -> Refusal:
        """Tell the operator that the database fails, at most once a minute, and return what visitors are told."""
        if (now := time.monotonic()) > self._complained_at.get(cause, -float("inf")) + _SECONDS_BETWEEN_COMPLAINTS:
            self._complained_at[cause] = now
            logging.getLogger(__package__).error("tricklab: cannot use %s: %s", self._file, cause)
        return Refusal("storage", f"the server can't use its database: {cause}", 503)

    def close(self) -> None:
        """Finish what is being written, and close the file, which then holds everything by itself."""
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
            raise self.trouble(str(error)) from None


def replayed(lines: Sequence[str]) -> Match:
    """Return the match of a record's lines."""
    reader = RecordReader()
    for line in lines:
        reader.read(json.loads(line))
    if reader.match is None or reader.deals_due:
        raise InvalidInput("its match is not whole")
    return reader.match
