"""The routes that the pages use, besides their WebSocket. No GET changes anything, so a link's preview does no harm."""

import io
import json
from functools import cache, lru_cache
from itertools import product
from pathlib import Path
from typing import Any, TypeVar

import segno
from fastapi import APIRouter, Request, Response
from fastapi.responses import FileResponse

from tricklab.simulator.drawing.faces import BACK, card_at, definitions
from tricklab.simulator.records.jsonl import RecordReader, record_lines

from . import pictures
from .addresses import Addresses
from .commands import NewCounter, NewTable
from .counter import Counter
from .games import FACES
from .guards import address_of
from .limits import MAX_NAME_LENGTH, RateLimiter, Refusal
from .room import Room, new_token
from .rooms import Rooms
from .sockets import path_of
from .table import Table, match_key

STATIC = Path(__file__).with_name("static")
_COURTS = {"en": "JQK", "fr": "VDR", "de": "BDK"}
_SVG = "image/svg+xml"
_Kind = TypeVar("_Kind", bound=Room)


@cache
def _card_faces(courts: str) -> str:
    cards = "".join(card_at(card, 0, 0) for card in (*map("".join, product("CSHD", "23456789TJQKA")), BACK))
    return f'<svg xmlns="http://www.w3.org/2000/svg">{definitions(cards, courts)}</svg>'


@lru_cache(maxsize=64)
def _review(record: str) -> list[dict[str, Any]]:
    """Everyone at a table may ask for the same one."""
    deal = RecordReader().read(json.loads(record))
    assert deal is not None
    return pictures.costliest_moves(deal)


def _as(kind: type[_Kind], room: Room) -> _Kind:
    if not isinstance(room, kind):
        raise Refusal("not_found", f"this is no {kind.kind}", 404)
    return room


def _download(text: str, name: str, media_type: str) -> Response:
    return Response(text, media_type=media_type, headers={"content-disposition": f'attachment; filename="{name}"'})


def page_routes(rooms: Rooms, addresses: Addresses) -> APIRouter:
    """Return the routes. They are the pages' own, and may change with them."""
    router, services = APIRouter(include_in_schema=False), rooms.services
    new_rooms = RateLimiter(services.limits.new_rooms, "new tables and counters")

    @router.api_route("/", methods=["GET", "HEAD"])
    @router.api_route("/counter", methods=["GET", "HEAD"])
    @router.api_route(path_of("{name}"), methods=["GET", "HEAD"])
    async def page() -> Response:
        return FileResponse(STATIC / "index.html")

    @router.get("/cards/{language}.svg")
    async def cards(language: str) -> Response:
        return Response(_card_faces(_COURTS.get(language, _COURTS["en"])), media_type=_SVG)

    @router.get("/menu")
    async def menu() -> dict[str, Any]:
        games = {name: face.menu() for name, face in FACES.items()}
        return {"games": games, "bots": services.bots.games, "longest_name": MAX_NAME_LENGTH}

    @router.post("/tables")
    async def new_table(asked: NewTable, request: Request) -> dict[str, str]:
        new_rooms.spend(address_of(request.scope))
        return {"token": (token := new_token()), "room": await rooms.new_table(asked, token)}

    @router.post("/counters")
    async def new_counter(asked: NewCounter, request: Request) -> dict[str, str]:
        new_rooms.spend(address_of(request.scope))
        return {"token": (token := new_token()), "room": await rooms.new_counter(asked, token)}

    @router.get(path_of("{name}/qr.svg"))
    async def qr_code(name: str, request: Request) -> Response:
        async with rooms.using(name):
            link, _ = addresses.invitation(request.url.scheme, request.url.netloc[:300], path_of(name))
        segno.make_qr(link).save(picture := io.BytesIO(), kind="svg", light="#fff", omitsize=True)
        return Response(picture.getvalue(), media_type=_SVG)

    @router.get(path_of("{name}/deals/{number}"))
    async def replay(name: str, number: int) -> dict[str, Any]:
        async with rooms.using(name) as room, room.lock:
            deal = _as(Table, room).finished_deal(number)
        return await services.bots.sums.offer(lambda: pictures.replay_of(deal))

    @router.get(path_of("{name}/deals/{number}/review"))
    async def review(name: str, number: int) -> list[dict[str, Any]]:
        async with rooms.using(name) as room, room.lock:
            deal = _as(Table, room).finished_deal(number)
        return await services.bots.analyses.offer(lambda: _review(json.dumps(*record_lines(deal))))

    @router.get(path_of("{name}/records/{number}"))
    async def record(name: str, number: int) -> Response:
        if not (lines := await services.store.finished_record(match_key(name, number))):
            raise Refusal("not_found", "a match's record is given once the match is over", 404)
        return _download("\n".join([*lines, ""]), f"match-{name[:6]}-{number}.jsonl", "application/jsonl")

    @router.get(path_of("{name}/sheet.csv"))
    async def sheet(name: str) -> Response:
        async with rooms.using(name) as room, room.lock:
            return _download("\ufeff" + _as(Counter, room).to_csv(), f"{room.state.game}-sheet.csv", "text/csv")

    return router
