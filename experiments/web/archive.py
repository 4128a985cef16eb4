"""The routes to what a table has finished: its matches with their sheets, luck and records, and its deals."""

import json
from collections.abc import Collection
from functools import lru_cache
from typing import Annotated, Any

from fastapi import APIRouter, Path, Response

from tricklab.simulator import Deal, Match
from tricklab.simulator.records.jsonl import RecordReader

from ..rating.match import match_luck
from . import pictures
from .face import Json
from .games import guide_to
from .limits import MAX_DEALS, Refusal
from .room import Services
from .sheets import SheetPicture
from .sockets import path_of
from .store import replayed
from .table import match_key

MATCH = path_of("{name}/matches/{match}")
_DealNumber = Annotated[int, Path(ge=1, le=MAX_DEALS)]


def download(text: str, name: str, media_type: str) -> Response:
    """Return text as a file to save."""
    return Response(text, media_type=media_type, headers={"content-disposition": f'attachment; filename="{name}"'})


def _finished(line: str | None) -> Deal:
    if line is None or (deal := RecordReader().read(json.loads(line))) is None or not deal.is_over:
        raise Refusal("not_found", "this match has no finished deal of that number", 404)
    return deal


@lru_cache(maxsize=64)
def _review(line: str | None) -> list[Json]:
    """Everyone at a table may ask for the same one."""
    return pictures.costliest_moves(_finished(line))


@lru_cache(maxsize=64)
def _luck(lines: tuple[str, ...]) -> Json:
    """Everyone at a table asks for it when the match ends."""
    if (luck := match_luck(replayed(lines))) is None:
        raise Refusal("not_found", "the cards of this game can't be valued", 404)
    return luck._asdict() | {"shares": [share._asdict() for share in luck.shares]}


def _as_state(match: Match, number: int, bots: Collection[str]) -> Json:
    """Return a finished match in the parts that a room has. No person can take a name such as a bot's."""
    kinds = [name.rpartition(" ") for name in match.names]
    seats = [
        {"name": name, "bot": kind if kind in bots and count.isdecimal() and len(count) == 1 else None}
        for name, (kind, _, count) in zip(match.names, kinds, strict=True)
    ]
    (sheet := SheetPicture(game := match.game)).follow(match)
    room = {"kind": "match", "game": game.name, "rules": game.options, "guide": guide_to(game), "seats": seats}
    return {"room": room | {"match": number, "length": game.match_length}, "sheet": sheet.shown}


def archive_routes(services: Services) -> APIRouter:
    """Return the routes. They read the disk alone, so a rematch takes nothing away."""
    router, store, bots = APIRouter(include_in_schema=False), services.store, services.bots

    async def lines_of(name: str, match: int) -> list[str]:
        if not (lines := await store.finished_record(match_key(name, match))):
            raise Refusal("not_found", "a match's record is given once the match is over", 404)
        return lines

    @router.get(path_of("{name}/records/{match}"))
    async def record(name: str, match: int) -> Response:
        text = "\n".join([*await lines_of(name, match), ""])
        return download(text, f"match-{name[:6]}-{match}.jsonl", "application/jsonl")

    @router.get(f"{MATCH}/sheet")
    async def sheet(name: str, match: int) -> dict[str, Any]:
        lines = await lines_of(name, match)
        return await bots.sums.offer(lambda: _as_state(replayed(lines), match, bots.games))

    @router.get(f"{MATCH}/luck")
    async def luck(name: str, match: int) -> dict[str, Any]:
        lines = await lines_of(name, match)
        return await bots.sums.offer(lambda: _luck(tuple(lines)))

    @router.get(MATCH + "/deals/{number}")
    async def replay(name: str, match: int, number: _DealNumber) -> dict[str, Any]:
        line = await store.deal_line(match_key(name, match), number - 1)
        return await bots.sums.offer(lambda: pictures.replay_of(_finished(line)))

    @router.get(MATCH + "/deals/{number}/review")
    async def review(name: str, match: int, number: _DealNumber) -> list[dict[str, Any]]:
        line = await store.deal_line(match_key(name, match), number - 1)
        return await bots.analyses.offer(lambda: _review(line))

    return router
