"""All rooms of a server. One is in memory only while somebody uses it."""

import asyncio
import secrets
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass

from .commands import NewCounter, NewTable
from .counter import Counter, CounterState
from .games import FACES
from .limits import Refusal
from .lobby import TableState
from .room import Room, Services, key_of
from .table import Table

_KINDS: dict[str, type[Room]] = {kind.kind: kind for kind in (Table, Counter)}
_SECONDS_BETWEEN_SWEEPS = 600


@dataclass
class _InUse:
    loading: asyncio.Task[Room]
    users: int = 0


class Rooms:
    """Opens, finds and expires rooms. A room's name is its invitation, so it can't be guessed."""

    def __init__(self, services: Services) -> None:
        self.services, self._in_use = services, dict[str, _InUse]()

    async def new_table(self, asked: NewTable, token: str) -> str:
        """Open a table for the holder of a token, and return its name."""
        state = TableState(game=asked.game, rules={}, host=key_of(token), seats=[])
        usual = dict(FACES[asked.game].usual_rules) if asked.game in FACES else {}
        state.configure(asked.game, usual if asked.rules is None else asked.rules, self.services.bots)
        state.join(state.host, asked.name, self.services.bots)
        table = Table(await self._new_name(), state, self.services)
        if asked.bots is not None:
            state.fill(None, asked.bots, self.services.bots)
            await table.start()
        await table.commit()
        return table.name

    async def new_counter(self, asked: NewCounter, token: str) -> str:
        """Open a counter for the holder of a token, and return its name."""
        counter = Counter(await self._new_name(), CounterState(**dict(asked), host=key_of(token)), self.services)
        await counter.open()
        await counter.commit()
        return counter.name

    @asynccontextmanager
    async def using(self, name: str) -> AsyncIterator[Room]:
        """Give a room, which is read from the disk unless others are using it."""
        if (entry := self._in_use.get(name)) is None:
            entry = self._in_use[name] = _InUse(asyncio.create_task(self._load(name)))
        entry.users += 1
        try:
            yield await asyncio.shield(entry.loading)
        finally:
            entry.users -= 1
            if not entry.users:
                del self._in_use[name]

    async def sweep(self) -> None:
        """Delete the rooms that were never used, now and then, for ever."""
        while True:
            with suppress(Refusal):  # the store has told the operator
                await self.services.store.expire(self.services.limits, list(self._in_use))
            await asyncio.sleep(min(_SECONDS_BETWEEN_SWEEPS, self.services.limits.unused_seconds))

    async def _load(self, name: str) -> Room:
        if (stored := await self.services.store.room(name)) is None:
            raise Refusal("not_found", "there is no such room: it was deleted, or never used", 404)
        try:
            kind = _KINDS[stored[0]]
            room = kind(name, kind.state_type.model_validate_json(stored[1]), self.services)
            await room.open()
        except Refusal:
            raise
        except (ValueError, KeyError) as error:
            raise self.services.store.trouble(f"the room {name} is damaged ({type(error).__name__})") from None
        return room

    async def _new_name(self) -> str:
        live = len(self._in_use) + await self.services.store.count_unused(list(self._in_use))
        if live >= (most := self.services.limits.rooms):
            raise Refusal("crowded", f"this server has its limit of {most:,} tables and counters in use", 429)
        return secrets.token_hex(9)
