"""The server: its application, and the command's way of running it."""

import asyncio
import gc
import mimetypes
import socket
import sys
import weakref
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager, closing, suppress
from importlib.metadata import version
from pathlib import Path
from typing import Any

import uvicorn
from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException
from starlette.middleware.gzip import GZipMiddleware

from tricklab.simulator import InvalidInput, load_game
from tricklab.simulator.support.files import claimed

from ..rating.match import compile_match_luck
from ..support.compiling import compile_steps, second_core
from .addresses import Addresses, checked_url, network_url, url_of
from .api import api_routes
from .archive import archive_routes
from .bots import Bots
from .commands import complaint
from .games import FACES
from .guards import Guard
from .limits import Limits, Refusal, refusal_of
from .pages import STATIC, page_routes
from .room import Services
from .rooms import Rooms
from .sockets import Connections, path_of
from .store import Store

_STEPS = ["positions", "matches", "batches", "net", "mc", "beliefs", "advice", "solver"]
_OTHER_CONNECTIONS = 1000  # besides the WebSockets
_MOST_SOCKETS_ON_WINDOWS = 500  # there `select` takes 512, and fails on more
_MEDIA_TYPES = {
    ".css": "text/css",
    ".html": "text/html",
    ".js": "text/javascript",
    ".json": "application/json",
    ".svg": "image/svg+xml",
}


async def _refuse(_: Request, error: Exception) -> JSONResponse:
    if isinstance(error, RequestValidationError):
        is_name = {"name", "names"} & set(error.errors()[0]["loc"][:2])
        error = Refusal("name" if is_name else "invalid", complaint(error.errors()))
    elif isinstance(error, HTTPException):
        error = Refusal("invalid", error.detail, error.status_code)
    assert isinstance(error, InvalidInput)
    return JSONResponse(refusal_of(error), error.status if isinstance(error, Refusal) else 400)


def create_app(services: Services, addresses: Addresses) -> FastAPI:
    """Return the application."""
    rooms = Rooms(services)
    # Windows has these in its registry, where any program may change them, and a browser runs no module of plain text.
    for suffix, media_type in _MEDIA_TYPES.items():
        mimetypes.add_type(media_type, suffix)

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        sweeper = asyncio.create_task(rooms.sweep())
        yield
        sweeper.cancel()

    # FastAPI's own documentation pages would load scripts from another host.
    app = FastAPI(title="tricklab", version=version("tricklab"), docs_url=None, redoc_url=None, lifespan=lifespan)
    app.include_router(api_routes(services.bots))
    app.include_router(page_routes(rooms, addresses))
    app.include_router(archive_routes(services))
    app.add_api_websocket_route(path_of("{name}/socket"), Connections(rooms, addresses).serve)
    app.mount("/static", StaticFiles(directory=STATIC))
    for kind in (InvalidInput, RequestValidationError, HTTPException):
        app.add_exception_handler(kind, _refuse)
    app.add_middleware(GZipMiddleware, compresslevel=5)
    app.add_middleware(Guard, addresses=addresses, limits=services.limits)
    return app


def _listener(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family, backlog=1024)
    except (OSError, OverflowError, TypeError) as error:
        raise InvalidInput(f"cannot listen on {url_of(host, port)}: {error}. Choose another --host or --port") from None
    # Connections inherit this. Without it an ack would wait 40 ms behind the state that precedes it.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


class _BoundedListener(socket.socket):
    """Takes over from a listening socket, and hangs up on callers while `most` connections are open."""

    def __init__(self, listener: socket.socket, most: int) -> None:
        super().__init__(listener.family, listener.type, listener.proto, listener.detach())
        self._most, self._accepted = most, weakref.WeakSet[socket.socket]()

    def accept(self) -> tuple[socket.socket, Any]:
        connection, address = super().accept()
        if sum(other.fileno() != -1 for other in self._accepted) >= self._most:
            connection.close()
            raise ConnectionAbortedError  # which asyncio takes for a caller who has left
        self._accepted.add(connection)
        return connection, address


def _run(server: uvicorn.Server, listener: socket.socket) -> None:
    if sys.platform == "win32":
        # Python's usual loop there stops listening for good if a caller drops out while being accepted, as phones do.
        with (
            _BoundedListener(listener, _MOST_SOCKETS_ON_WINDOWS) as bounded,
            asyncio.Runner(loop_factory=asyncio.SelectorEventLoop) as runner,
        ):
            runner.run(server.serve([bounded]))
    else:
        server.run([listener])


def _allow_open_files(wanted: int) -> None:
    """Raise this process's own limit as far as it may. The usual one is 1,024, and on a Mac 256."""
    with suppress(ImportError, ValueError, OSError):
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        if 0 <= soft < wanted:
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted if hard < 0 else min(wanted, hard), hard))


def serve(
    host: str,
    port: int,
    data: Path,
    url: str | None,
    agents: Sequence[str],
    pace: float,
    announce: Callable[[str, Addresses], None],
    for_friends: str = "",
    limits: Limits = Limits(),  # noqa: B008 (it is immutable)
) -> None:
    """Compile, and then serve until a signal ends it. `announce` gets the address to open on this computer.

    `for_friends` is the command that would let the network in.
    """
    public = url and checked_url(url)
    _listener(host, port).close()  # to complain before compiling, and yet not to listen while nothing would answer
    _allow_open_files(limits.connections + 2 * _OTHER_CONNECTIONS)
    with claimed(data), closing(Store(data)) as store:
        for game in map(load_game, FACES):
            with second_core(game, _STEPS):
                compile_steps(game, _STEPS)
                compile_match_luck(game)
        with closing(Bots(agents, limits)) as bots, _listener(host, port) as listener:
            port = listener.getsockname()[1]
            addresses = Addresses(public, network_url(host, port), for_friends)
            config = uvicorn.Config(
                create_app(Services(store, bots, limits, pace), addresses),
                log_level="warning",
                limit_concurrency=limits.connections + _OTHER_CONNECTIONS,
                ws_max_size=limits.message_bytes,
                ws_per_message_deflate=False,
                timeout_graceful_shutdown=3,
                server_header=False,
            )
            sys.setswitchinterval(0.001)  # the database's thread takes the GIL several times for each write
            gc.freeze()  # a full collection of numba's objects would stall every table
            announce(
                url_of("127.0.0.1" if host in ("0.0.0.0", "") else "::1" if host == "::" else host, port), addresses
            )
            _run(uvicorn.Server(config), listener)
