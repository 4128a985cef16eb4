"""The client's run: it finds a table, plays its games, and returns after a lost connection."""

import queue
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from tricklab.agents import Agent
from tricklab.simulator import InvalidInput
from tricklab.simulator.games.skat.iss_reader import is_iss_record

from .line import Account, Line
from .mind import Mind
from .table import Table, Turn

_MOST_WAITING = 1000  # lines that have been read and not yet taken


class Patience(NamedTuple):
    """How long the client waits, in seconds."""

    pauses: Sequence[float] = (1, 2, 4, 8, 15, 30, 60, 60)  # before each try to return
    keep_alive: float = 20  # between two signs of life. After three without an answer the line is taken for dead
    for_table: float = 5  # for the old table after a return, and for leave to go


class Client:
    """Plays a number of games. All that happens is queued, and dealt with by the thread that calls `run`.

    Args:
        invited: Whom to invite to a table of its own. With nobody, it waits for an invitation.
        append: Stores a finished game's record.
        tell: Shows a line to the user. It is never given the server's words unescaped.
    """

    def __init__(
        self,
        account: Account,
        agent: Agent,
        games: int,
        invited: Sequence[str],
        seats: int,
        append: Callable[[str], None],
        tell: Callable[[str], None],
        patience: Patience = Patience(),  # noqa: B008 (it is immutable)
    ) -> None:
        self._account, self._games, self._invited, self._seats = account, games, invited, seats
        self._append, self._tell, self._patience, self.mind = append, tell, patience, Mind(agent, tell)
        self._due = queue.Queue[Callable[[], None]](_MOST_WAITING)
        self._line: Line | None = None
        self._table: Table | None = None
        self._opens_at: float | None = None
        self._leaves_by: float | None = None
        self._heard_at = self._spoke_at = 0.0
        self._failures, self._is_stopping, self._has_news, self._was_playing = 0, False, False, False
        self.played = 0

    def stop(self) -> None:
        """Leave once the game in progress is over. A signal's handler may call this."""
        self._is_stopping = True

    def run(self) -> None:
        """Return once the client has left, or raise InvalidInput if it is refused or the server stays away."""
        try:
            self._connect(wait_for_table=0)
        except OSError as error:
            raise InvalidInput(f"cannot reach {self._account.host}:{self._account.port}: {error}") from None
        self._tell(f"logged in as {self._account.name}" + ", and waiting for an invitation" * (not self._invited))
        try:
            while not self._has_left:
                with suppress(queue.Empty):
                    self._due.get(timeout=0.1)()
                self._mind_the_time()
        finally:
            self._hang_up()

    @property
    def _is_done(self) -> bool:
        return self._is_stopping or self.played >= self._games

    @property
    def _has_left(self) -> bool:
        if not self._is_done or self._was_playing:
            return False
        return self._table is None or (self._leaves_by is not None and time.monotonic() > self._leaves_by)

    # The connection.

    def _connect(self, wait_for_table: float) -> None:
        line = self._line = Line(self._account)
        self._heard_at = self._spoke_at = time.monotonic()
        self._opens_at = self._heard_at + wait_for_table
        line.listen(lambda text: self._due.put(partial(self._hear, line, text)))

    def _hang_up(self) -> None:
        if self._line is not None:
            self._line.close()
        self._line = self._table = self._leaves_by = None

    def _return(self) -> None:
        self._hang_up()
        while self._line is None and (self._was_playing or not self._is_done):
            if self._failures == len(self._patience.pauses):
                raise InvalidInput(
                    f"the server is still away after {self._failures} tries; {self.played} games are kept"
                )
            pause, self._failures = self._patience.pauses[self._failures], self._failures + 1
            self._tell(f"the connection is lost; trying again in {pause:g} s")
            time.sleep(pause)
            try:
                self._connect(self._patience.for_table)
            except OSError:
                continue

    def _send(self, *words: object) -> None:
        if self._line is not None:
            self._line.send(*words)

    def _mind_the_time(self) -> None:
        now, table = time.monotonic(), self._table
        if now > self._heard_at + 3 * self._patience.keep_alive:
            return self._return()
        if now > self._spoke_at + self._patience.keep_alive:
            self._spoke_at = now
            self._send("time")
        if self._opens_at is not None and now >= self._opens_at:
            self._opens_at = None
            self._note_playing(False)
            if self._invited and not self._is_done:
                self._send("create", "/", self._seats)
        if table and self._is_done and not table.is_running and not self._was_playing:
            if self._leaves_by is None:
                self._leaves_by = now + self._patience.for_table
                table.send("leave")
        else:
            self._leaves_by = None
        return None

    # The server's messages.

    def _hear(self, line: Line, text: str | None) -> None:
        if line is not self._line:
            return None
        if text is None:
            return self._return()
        self._heard_at, table = time.monotonic(), self._table
        match text.split():
            case ["table", name, you, kind, *words] if table and (name, you) == (table.name, table.you):
                self._hear_at(table, kind, words)
            case ["create", name, you, *_] if table is None and you != ".":
                send = partial(self._send, "table", name, you)
                self._table, self._opens_at = Table(name, you, send, self._warn), None
                self._tell(f"at the table {self._account.told(name)}")
            case ["destroy", name, *_] if table and name == table.name:
                self._table, self._opens_at = None, time.monotonic() + self._patience.for_table
            case ["invite", _, name, *password] if table is None and not self._invited and self._opens_at is None:
                self._opens_at = time.monotonic() + self._patience.for_table  # so that no second one is taken too
                self._send("join", name, *password[:1])
            case ["time", *_]:
                self._failures = 0
            case ["error", *words]:
                self._warn("the server has refused a command", " ".join(words))
        return None

    def _hear_at(self, table: Table, kind: str, words: list[str]) -> None:
        had_free_seat = table.has_free_seat
        if kind == "end" and table.is_playing and is_iss_record(record := " ".join(words)):
            self._append(record)
            self.played, self._failures, self._has_news, self._was_playing = self.played + 1, 0, True, False
        table.take(kind, words)
        if kind == "play":
            self._failures = 0
        if kind in ("start", "end") or (kind == "state" and not table.is_running):
            self._note_playing(table.is_playing)
        if kind == "state":
            self._show_standing(table)
            if table.has_free_seat and not had_free_seat and self._invited and not self._is_done:
                table.send("invite", *self._missing(table))
            if not self._is_done:
                table.get_ready()
        if turn := table.turn():
            threading.Thread(target=self._think, args=(table, turn, self.played), daemon=True).start()

    def _think(self, table: Table, turn: Turn, game: int) -> None:
        deadline, view = self.mind.deadline(turn.clock), turn.seat.view()
        assert view is not None
        move = turn.seat.answer(view, lambda own: self.mind.move(own, game, deadline))
        self._due.put(lambda: table.play(turn, move) if table is self._table else None)

    def _missing(self, table: Table) -> list[str]:
        """Return those of the invited who are not at the table. A second copy of an account is "name:2" there."""
        missing = list(self._invited)
        for name in (own.partition(":")[0] for own in table.places if own != table.you):
            if name in missing:
                missing.remove(name)
        return missing or list(self._invited)

    def _note_playing(self, is_playing: bool) -> None:
        if self._was_playing and not is_playing:
            self._tell("a game has ended without its record, as when the client was away, and is not counted")
        self._was_playing = is_playing

    def _show_standing(self, table: Table) -> None:
        if self._has_news:
            totals = (f"{self._account.told(name)[1:-1]} {place.total}" for name, place in table.places.items())
            self._tell(f"game {self.played} of {self._games}: {', '.join(totals)}")
        self._has_news = False

    def _warn(self, what: str, servers_words: str) -> None:
        self._tell(f"{what}: {self._account.told(servers_words)}")
