"""What tables and counters share: visitors, commands that count once, and a state that is stored before it shows."""

import asyncio
import hashlib
import json
import secrets
from abc import ABC, abstractmethod
from bisect import bisect_left
from collections.abc import Sequence
from typing import Any, ClassVar, NamedTuple

from pydantic import BaseModel

from tricklab.simulator import InvalidInput

from .bots import Bots
from .face import Json
from .limits import Limits, Refusal, refusal_of
from .store import Statement, Store, removals, room_change

_COMMANDS_KEPT = 32
_LONG_LISTS = {"sheet": "rows", "counter": "entries"}  # by the part of the state that has them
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
        """Send those parts of the state that have changed. Of a part's long list, `kept` says how much stays."""
        changed = {name: part for name, part in state.items() if name not in self._shown or self._shown[name] != part}
        kept = {}
        for name, items in _LONG_LISTS.items():
            if changed.get(name) and (before := self._shown.get(name)):
                kept[name] = {items: (length := _common_length(before[items], changed[name][items]))}
                changed[name] = changed[name] | {items: changed[name][items][length:]}
        self._shown = state
        if changed or news:
            self.send({"type": "state", "state": changed, "kept": kept, "news": news})


def _common_length(old: Sequence[Any], new: Sequence[Any]) -> int:
    """Return how far two lists begin alike. Most often one continues the other."""
    most = min(len(old), len(new))
    return (
        most if old[:most] == new[:most] else bisect_left(range(most), True, key=lambda n: old[: n + 1] != new[: n + 1])
    )


class RoomState(BaseModel):
    """What is stored of any room."""

    game: str
    rules: dict[str, Any]
    host: str  # the key of whoever opened it
    is_used: bool = False  # whether a person has played or entered anything, so that it is kept for good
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

    def changes(self) -> list[Statement]:
        """Return the statements that store the room as it now is."""
        return [room_change(self.name, self.kind, self.state.is_used, self.state.model_dump_json())]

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
            if command.type == "remove":
                return await self._remove(visitor.key)
            answer = await self.obey(visitor.key, command)
            if command.type not in self.queries:
                self.state.done = [*self.state.done[1 - _COMMANDS_KEPT :], mark]
                await self.commit()
            return answer or {}

    async def commit(self) -> None:
        """Store the room, and then show it. If it can't be stored it is closed, to be read again as it was."""
        try:
            await self.services.store.write(self.changes())
        except Refusal as error:
            self.close(error)
            raise
        self.publish()

    def publish(self) -> None:
        """Show each visitor the room as they may see it."""
        news, self.news = self.news, []
        for visitor in () if self.is_closed else self.visitors:
            visitor.show(self.state_for(visitor.key), news)

    def close(self, why: InvalidInput) -> None:
        """Send all visitors away, and tell them why."""
        self.is_closed = True
        for visitor in self.visitors:
            visitor.send({"type": "error", "id": None, **refusal_of(why)})
            visitor.send(None)

    def may_remove(self, key: str) -> bool:
        """Tell whether a visitor may delete the room."""
        return key == self.state.host

    async def _remove(self, key: str) -> Json:
        if not self.may_remove(key):
            raise Refusal("not_host", "only the host can delete this, and not while others are playing")
        await self.services.store.write(removals(self.name))
        self.close(Refusal("removed", "this has been deleted", 404))
        return {}

    def _check_open(self) -> None:
        if self.is_closed:
            raise Refusal("storage", "the server could not store this room", 503)
