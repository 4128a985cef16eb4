"""A browser's WebSocket to a room.

It begins with a `Hello`, which is answered by "welcome" and a first "state". Each command is then answered by an "ack"
or an "error" with its id, after any "state" that it has led to. A "state" has the parts that changed. An "error"
without an id says why the connection ends.
"""

import asyncio
import json
from collections import Counter
from contextlib import AsyncExitStack, suppress
from typing import Any

from pydantic import TypeAdapter, ValidationError
from starlette.websockets import WebSocket, WebSocketDisconnect

from tricklab.simulator import InvalidInput

from .addresses import Addresses
from .commands import AnyCommand, Hello, complaint
from .guards import address_of
from .limits import RateLimiter, Refusal, refusal_of
from .room import Room, Visitor, key_of, new_token
from .rooms import Rooms

_HELLO: TypeAdapter[Hello] = TypeAdapter(Hello)
_COMMAND: TypeAdapter[Any] = TypeAdapter(AnyCommand)
_SECONDS_FOR_HELLO = 10


def path_of(room: str) -> str:
    """Return the path of a room's page."""
    return f"/r/{room}"


async def _next_text(socket: WebSocket) -> str | bytes:
    if (message := await socket.receive())["type"] == "websocket.disconnect":
        raise WebSocketDisconnect
    return message.get("text") or message.get("bytes") or ""


def _parsed(kind: TypeAdapter[Any], text: str | bytes) -> Any:
    try:
        return kind.validate_json(text)
    except ValidationError as error:
        raise Refusal("name" if "name" in error.errors()[0]["loc"] else "invalid", complaint(error.errors())) from None


def _id_in(text: str | bytes) -> str | None:
    """Return the id of a message that is refused, if it has one."""
    with suppress(ValueError, RecursionError, TypeError, KeyError):
        return str(json.loads(text)["id"])[:32]
    return None


async def _write(socket: WebSocket, visitor: Visitor) -> None:
    with suppress(WebSocketDisconnect, RuntimeError):  # the latter: it has been closed from the other end
        while (text := await visitor.outbox.get()) is not None:
            await socket.send_text(text)
        await socket.close()


class Connections:
    """Serves the WebSockets of a server, and keeps count of them."""

    def __init__(self, rooms: Rooms, addresses: Addresses) -> None:
        self._rooms, self._addresses, self._limits = rooms, addresses, rooms.services.limits
        self._by_address = Counter[str]()

    async def serve(self, socket: WebSocket, name: str) -> None:
        """Serve one connection until it ends."""
        await socket.accept()
        own = Counter([address_of(socket.scope)])
        self._by_address += own
        with suppress(WebSocketDisconnect, TimeoutError):
            try:
                self._check_room_for(*own)
                await self._converse(socket, name)
            except InvalidInput as error:
                with suppress(RuntimeError):
                    await socket.send_json({"type": "error", "id": None, **refusal_of(error)})
                    await socket.close()
            finally:
                self._by_address -= own

    def _check_room_for(self, address: str) -> None:
        most, most_each = self._limits.connections, self._limits.connections_per_address
        if self._by_address.total() > most or self._by_address[address] > most_each:
            raise Refusal("crowded", f"the limit is {most:,} connections, and {most_each:,} from one address")

    async def _converse(self, socket: WebSocket, name: str) -> None:
        token = _parsed(_HELLO, await asyncio.wait_for(_next_text(socket), _SECONDS_FOR_HELLO)).token or new_token()
        link, is_local = self._addresses.invitation(socket.url.scheme, socket.url.netloc, path_of(name))
        visitor, messages = Visitor(key_of(token)), RateLimiter(self._limits.messages, "messages")
        needs = self._addresses.for_friends if is_local else None  # for the link to work on other devices
        visitor.send({"type": "welcome", "token": token, "link": link, "needs": needs})
        async with AsyncExitStack() as stack:
            room = await stack.enter_async_context(self._rooms.using(name))
            await room.admit(visitor)
            stack.push_async_callback(room.dismiss, visitor)
            stack.callback(asyncio.create_task(_write(socket, visitor)).cancel)
            while True:
                visitor.send(await self._answer(room, visitor, await _next_text(socket), messages))

    async def _answer(self, room: Room, visitor: Visitor, text: str | bytes, messages: RateLimiter) -> dict[str, Any]:
        try:
            messages.spend()
            command = _parsed(_COMMAND, text)
            answer = {} if command.type == "ping" else await room.handle(visitor, command)
            return {"type": "ack", "id": command.id, **answer}
        except InvalidInput as error:
            return {"type": "error", "id": _id_in(text), **refusal_of(error)}
