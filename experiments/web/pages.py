"""The routes that the pages use, besides their WebSocket. No GET changes anything, so a link's preview does no harm."""

import hashlib
import io
import json
from functools import cache
from itertools import product
from pathlib import Path
from typing import Any

import segno
from fastapi import APIRouter, Request, Response
from fastapi.responses import FileResponse

from tricklab.simulator.drawing.faces import BACK, LOOKS, card_at, definitions

from .addresses import Addresses
from .archive import MATCH, download
from .commands import NewCounter, NewTable, PrivateLink
from .counter import Counter
from .games import FACES
from .guards import address_of
from .limits import MAX_NAME_LENGTH, RateLimiter, Refusal
from .room import new_token
from .rooms import Rooms
from .sockets import path_of

STATIC = Path(__file__).with_name("static")
_COURTS = {"en": "JQK", "fr": "VDR", "de": "BDK"}
_SVG = "image/svg+xml"


@cache
def _card_faces(look: str, language: str) -> str:
    cards = "".join(card_at(card, 0, 0) for card in (*map("".join, product("CSHD", "23456789TJQKA")), BACK))
    courts = "UOK" if look == "german" else _COURTS[language]
    signs = "".join(f'<use id="tl-sign-{x}" href="#tl-{x}" fill="{ink}"/>' for x, ink in LOOKS[look][1].items())
    return f'<svg xmlns="http://www.w3.org/2000/svg">{definitions(cards, courts, look)}<defs>{signs}</defs></svg>'


@cache
def _service_worker() -> str:
    """Return its script with the paths that it keeps. Their checksum makes a browser notice new pages."""
    files = sorted(file for file in STATIC.rglob("*.*") if file.suffix != ".ts")
    paths = ["/", "/menu", *(f"/static/{file.relative_to(STATIC).as_posix()}" for file in files)]
    paths += [f"/cards/{look}/{language}.svg" for look in LOOKS for language in _COURTS]
    checksum = hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()[:16]
    kept = json.dumps({"version": checksum, "paths": paths})
    return f"self.KEPT = {kept};\n" + (STATIC / "worker.js").read_text(encoding="utf-8")


def page_routes(rooms: Rooms, addresses: Addresses) -> APIRouter:
    """Return the routes. They are the pages' own, and may change with them."""
    router, services = APIRouter(include_in_schema=False), rooms.services
    new_rooms = RateLimiter(services.limits.new_rooms, "new tables and counters")

    @router.api_route("/", methods=["GET", "HEAD"])
    @router.api_route("/counter", methods=["GET", "HEAD"])
    @router.api_route(path_of("{name}"), methods=["GET", "HEAD"])
    @router.api_route(MATCH, methods=["GET", "HEAD"])
    async def page() -> Response:
        return FileResponse(STATIC / "index.html")

    @router.get("/worker.js")
    async def service_worker() -> Response:
        return Response(_service_worker(), media_type="text/javascript")

    @router.get("/cards/{look}/{language}.svg")
    async def cards(look: str, language: str) -> Response:
        if look not in LOOKS or language not in _COURTS:
            raise Refusal("not_found", "there are no such cards", 404)
        return Response(_card_faces(look, language), media_type=_SVG)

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

    @router.api_route(path_of("{name}/qr.svg"), methods=["GET", "POST"])
    async def qr_code(name: str, request: Request, private: PrivateLink | None = None) -> Response:
        async with rooms.using(name):
            link, _ = addresses.invitation(request.url.scheme, request.url.netloc[:300], path_of(name))
        code = segno.make_qr(f"{link}#{private.token}" if private else link)
        code.save(picture := io.BytesIO(), kind="svg", light="#fff", omitsize=True)
        return Response(picture.getvalue(), media_type=_SVG)

    @router.get(path_of("{name}/sheet.csv"))
    async def sheet(name: str) -> Response:
        async with rooms.using(name) as room, room.lock:
            if not isinstance(room, Counter):
                raise Refusal("not_found", "this is no counter", 404)
            return download("\ufeff" + room.to_csv(), f"{room.state.game}-sheet.csv", "text/csv")

    return router
