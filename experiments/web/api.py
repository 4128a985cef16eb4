"""The HTTP API for apps: a bot's move, and advice, for a view."""

import json
import logging
from typing import Annotated, Any

from fastapi import APIRouter
from pydantic import BaseModel, Field

from tricklab.agents import AgentError
from tricklab.agents.core.runner import AgentRunner
from tricklab.simulator import View
from tricklab.simulator.compiled.rng import key_from
from tricklab.simulator.model.game import MAX_SEED
from tricklab.simulator.support.errors import one_of
from tricklab.simulator.support.formats import VIEW_FORMAT, check_format, entry

from ..analysis.advice import DEFAULT_WORLDS, advise
from ..analysis.trials import MIN_WORLDS
from .bots import Bots
from .commands import Body
from .games import FACES
from .limits import Refusal

_EXAMPLE = json.loads(
    '{"format": "tricklab-view", "version": 1, "game": "skat", "rules": {}, "seat": 1,'
    ' "cards": {"hand": "CJ SJ CA CT CK C9 SA ST H7 D7"}, "moves": []}'
)
StoredView = Annotated[dict[str, Any], Field(description="As `View.to_json` gives it.", examples=[_EXAMPLE])]
Seed = Annotated[int, Field(ge=0, le=MAX_SEED, description="The same request with the same seed has the same answer.")]


class MoveRequest(Body):
    """A position in which the viewer is to move, and the bot to ask."""

    agent: Annotated[str, Field(description="easy, medium, hard, or one of the operator's.", examples=["hard"])]
    view: StoredView
    seed: Seed | None = None


class AdviceRequest(Body):
    """A position to judge."""

    view: StoredView
    worlds: Annotated[int, Field(ge=MIN_WORLDS, le=DEFAULT_WORLDS, description="Sampled deals.")] | None = None
    seed: Seed = 0


class MoveAnswer(BaseModel):
    """A move in words, such as "18" or "CJ"."""

    move: str


class Complaint(BaseModel):
    """Why a request was refused."""

    error: str
    code: str


def _view_of(stored: dict[str, Any]) -> View:
    check_format(stored, VIEW_FORMAT)
    game = FACES[one_of("game", stored.get("game"), list(FACES))].kind(**entry(stored, "rules", dict))
    return game.view_from_json(json.dumps(stored))


def api_routes(bots: Bots) -> APIRouter:
    """Return the routes."""
    router = APIRouter(prefix="/api/v1", responses={"4XX": {"model": Complaint, "description": "Refused"}})

    @router.post("/move")
    async def move(asked: MoveRequest) -> MoveAnswer:
        """Return a bot's move."""
        view = _view_of(asked.view)
        name = bots.check(asked.agent, view.game.name)

        def think() -> str:
            return AgentRunner(name, bots.load(name, view.game)).move_in(view, key_from(asked.seed), playing=0)

        try:
            return MoveAnswer(move=await bots.workers(name).offer(think))
        except AgentError as error:  # its words may name the operator's files
            logging.getLogger(__package__).warning("%s", error)
            raise Refusal("bot", f"{name} has failed", 502) from None

    @router.post("/advice")
    async def advice(asked: AdviceRequest) -> dict[str, Any]:
        """Rank the legal moves, as `tricklab advise --json` does."""
        view = _view_of(asked.view)
        return await bots.analyses.offer(lambda: advise(view, worlds=asked.worlds, seed=asked.seed).to_dict())

    return router
