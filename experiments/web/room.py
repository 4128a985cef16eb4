"""What tables and counters share: visitors, commands that count once, and a state that is stored before it shows."""

import asyncio
import hashlib
import json
import secrets
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, ClassVar, NamedTuple

from pydantic import BaseModel

from .bots import Bots
from .face import Json
from .limits import Limits, Refusal
from .store import Statement, Store, room_change

_COMMANDS_KEPT = 32
_MOST_UNSENT = 1000  # messages; a browser that lags further is dropped, and connects again


class Services(NamedTuple):
    """What all rooms of a server use."""

    store: Store
    bots: Bots
    limits: Limits
    pace: float  # seconds before a bot's move


def new_token() -> str:
    """Return the secret by which a browser is known in one room."""
    return secrets.token_urlsafe(24)


def key_of(token: str) -> str:
    """Return what is stored of a token, so that the database gives nobody a seat."""
    return hashlib.sha256(token.encode()).hexdigest()[:32]


class Visitor:
    """One connection to a room. Its `outbox` has the messages to send, and None once it is to be closed."""

    def __init__(self, key: str) -> None:
        self.key, self.outbox = key, asyncio.Queue[str | None]()
        self._shown: Json = {}

    def send(self, message: Json | None) -> None:
        """Queue a message, or the end."""
        if self.outbox.qsize() <= _MOST_UNSENT:
            is_last = message is None or self.outbox.qsize() == _MOST_UNSENT
            self.outbox.put_nowait(None if is_last else json.dumps(message))

    def show(self, state: Json, news: Sequence[Json]) -> None:
        """Send those parts of the state that have changed."""
        changed = {name: part for name, part in state.items() if name not in self._shown or self._shown[name] != part}
        self._shown = state
        if changed or news:
            self.send({"type": "state", "state": changed, "news": news})


class RoomState(BaseModel):
    """What is stored of any room."""

    game: str
    rules: dict[str, Any]
    host: str  # the key of whoever opened it
    step: int = 0  # counts the changes of the position
    done: list[str] = []  # the latest commands


class Room(ABC):
    """Something that browsers meet in. All that reads or changes it holds its `lock`."""

    kind: ClassVar[str]
    state_type: ClassVar[type[RoomState]]
    queries: ClassVar[tuple[str, ...]]
    """The commands that are answered each time that they are sent."""

    def __init__(self, name: str, state: Any, services: Services) -> None:
        self.name, self.state, self.services = name, state, services
        self.lock, self.visitors, self.is_closed = asyncio.Lock(), set[Visitor](), False
        self.news: list[Json] = []  # since the last commit

    @abstractmethod
    async def open(self) -> None:
        """Build from the stored state all that is kept in memory."""

    @abstractmethod
    async def obey(self, key: str, command: Any) -> Json | None:
        """Carry out a visitor's command and return any answer, or raise InvalidInput and change nothing."""

    @abstractmethod
    def state_for(self, key: str) -> Json:
        """Return all that a visitor may know, in named parts. None of them may be changed afterwards."""

    @property
    @abstractmethod
    def is_used(self) -> bool:
        """Whether anything has been played or entered."""

    def changes(self) -> list[Statement]:
        """Return the statements that store the room as it now is."""
        return [room_change(self.name, self.kind, self.is_used, self.state.model_dump_json())]

    def check_step(self, step: int) -> None:
        """Refuse an answer to an earlier position, such as from a second tab."""
        if step != self.state.step:
            raise Refusal("stale", "the position has changed since")

    async def admit(self, visitor: Visitor) -> None:
        """Let a visitor in, and show them the room."""
        async with self.lock:
            self._check_open()
            if len(self.visitors) >= (most := self.services.limits.connections_per_room):
                raise Refusal("crowded", f"this room has its limit of {most} connections")
            self.visitors.add(visitor)
            self.publish()

    async def dismiss(self, visitor: Visitor) -> None:
        """Note that a visitor has gone."""
        async with self.lock:
            self.visitors.discard(visitor)
            self.publish()

    async def handle(self, visitor: Visitor, command: Any) -> Json:
        """Carry out a command unless that has been done, and return its answer once its effect is on the disk."""
        async with self.lock:
            self._check_open()
            if (mark := f"{visitor.key[:8]} {command.id}") in self.state.done:
                return {}
            answer = await self.obey(visitor.key, command)
            if command.type not in self.queries:
                self.state.done = [*self.state.done[1 - _COMMANDS_KEPT :], mark]
                await self.commit()
            return answer or {}

    async def commit(self) -> None:
        """Store the room, and then show it. If it can't be stored it is closed, to be read again as it was."""
        try:
            await self.services.store.write(self.changes())
        except Refusal:
            self.close()
            raise
        self.publish()

    def publish(self) -> None:
        """Show each visitor the room as they may see it."""
        news, self.news = self.news, []
        for visitor in () if self.is_closed else self.visitors:
            visitor.show(self.state_for(visitor.key), news)

    def close(self) -> None:
        """Send all visitors away."""
        self.is_closed = True
        for visitor in self.visitors:
            visitor.send(None)

    def _check_open(self) -> None:
        if self.is_closed:
            raise Refusal("storage", "the server could not store this room", 503)
