"""The server's SQLite file: its tables, and how it is opened, checked and brought up to date."""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from urllib.parse import quote

from tricklab.simulator import InvalidInput

FILE, VERSION = "tables.sqlite", 2
_APPLICATION = int.from_bytes(b"trlb")
_FIRST_SCHEMA = f"""
BEGIN;
CREATE TABLE rooms (
    id TEXT PRIMARY KEY, kind TEXT NOT NULL, is_used INTEGER NOT NULL, changed REAL NOT NULL, state TEXT NOT NULL);
CREATE TABLE matches (id TEXT PRIMARY KEY, room TEXT NOT NULL, game TEXT NOT NULL, finished REAL, line TEXT NOT NULL);
CREATE TABLE deals (
    match TEXT NOT NULL REFERENCES matches ON DELETE CASCADE, number INTEGER NOT NULL, line TEXT NOT NULL,
    PRIMARY KEY (match, number));
PRAGMA application_id = {_APPLICATION};
PRAGMA user_version = 1;
COMMIT;
"""
_SECOND_SCHEMA = (
    "CREATE TABLE entries (room TEXT NOT NULL, number INTEGER NOT NULL, entry TEXT NOT NULL, "
    "PRIMARY KEY (room, number))",
    "CREATE INDEX matches_by_room ON matches (room)",
    "CREATE INDEX unused_rooms ON rooms (changed) WHERE NOT is_used",
    "PRAGMA user_version = 2",
)


@contextmanager
def _explained(file: Path) -> Iterator[None]:
    try:
        yield
    except (sqlite3.Error, ValueError, KeyError) as error:
        raise InvalidInput(f"cannot use {file}: {error}") from None


def _check(database: sqlite3.Connection) -> None:
    (application,), (version,), (verdict,) = (
        database.execute(f"PRAGMA {name}").fetchone() for name in ("application_id", "user_version", "quick_check(1)")
    )
    if application != _APPLICATION:
        raise InvalidInput("it was not written by tricklab")
    if version > VERSION:
        raise InvalidInput(f"it is of version {version}, and this tricklab reads up to {VERSION}: upgrade tricklab")
    if verdict != "ok":
        raise InvalidInput("it is damaged; put a copy in its place, or rescue it with `sqlite3 FILE .recover`")


def _migrate(database: sqlite3.Connection) -> None:
    """Version 1 kept a counter's entries in its state, and so wrote them all again for each new one."""
    if database.execute("PRAGMA user_version").fetchone()[0] > 1:
        return
    with database:
        database.execute("BEGIN")
        for statement in _SECOND_SCHEMA:
            database.execute(statement)
        for room, is_used, text in database.execute("SELECT id, is_used, state FROM rooms").fetchall():
            state = json.loads(text) | {"is_used": bool(is_used)}
            entries = [(room, number, json.dumps(entry)) for number, entry in enumerate(state.pop("entries", []))]
            database.executemany("INSERT INTO entries VALUES (?, ?, ?)", entries)
            database.execute("UPDATE rooms SET state = ? WHERE id = ?", (json.dumps(state), room))


def connect(folder: Path) -> sqlite3.Connection:
    """Open a folder's database for writing, or begin one. Raise InvalidInput if it is damaged or not ours."""
    with _explained(folder / FILE):
        database = sqlite3.connect(folder / FILE, check_same_thread=False)
        try:
            database.execute("PRAGMA fullfsync = ON")  # or a Mac leaves a commit in the drive's own cache
            if not database.execute("SELECT 1 FROM sqlite_master").fetchone():
                database.executescript(_FIRST_SCHEMA)
            _check(database)
            _migrate(database)
            database.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON")
        except BaseException:
            database.close()
            raise
    return database


def check_has_tables(folder: Path) -> None:
    """Refuse a folder in which no server has kept anything."""
    if not (folder / FILE).is_file() or not (folder / FILE).stat().st_size:
        raise InvalidInput(f"{folder} holds no tables: give the server's folder with --data")


@contextmanager
def snapshot(folder: Path) -> Iterator[sqlite3.Connection]:
    """Give a temporary copy of a folder's database as it is now. The server may be running, and nothing is changed."""
    check_has_tables(folder)
    with closing(sqlite3.connect("")) as copy:
        with _explained(folder / FILE):
            # Path's own URI names the host of a Windows network drive, and SQLite refuses that.
            address = f"file:{quote(bytes((folder / FILE).resolve()), safe='')}?mode=ro"
            with closing(sqlite3.connect(address, uri=True)) as database:
                _check(database)
                database.backup(copy)
            _migrate(copy)
        yield copy


def record_of(database: sqlite3.Connection, key: str) -> list[str]:
    """Return the lines of a match's record."""
    head = database.execute("SELECT line FROM matches WHERE id = ?", (key,))
    deals = database.execute("SELECT line FROM deals WHERE match = ? ORDER BY number", (key,))
    return [line for (line,) in (*head, *deals)]


def entries_of(database: sqlite3.Connection, room: str) -> list[object]:
    """Return a counter's entries."""
    found = database.execute("SELECT entry FROM entries WHERE room = ? ORDER BY number", (room,))
    return [json.loads(entry) for (entry,) in found]
