"""The other end of the protocol: one of our agents, answering a program in any language."""

import copy
import json
import re
import secrets
from collections import OrderedDict
from collections.abc import Iterator
from dataclasses import fields
from typing import IO, Any

import numpy as np

from tricklab.simulator import Game, InvalidInput, ViewBatch
from tricklab.simulator.games.registry import game_class
from tricklab.simulator.model.internals import spec_of
from tricklab.simulator.support.errors import quoted
from tricklab.simulator.support.files import as_text
from tricklab.simulator.support.formats import MAX_JSON_LENGTH, VIEW_FORMAT, check_format, check_keys, entry, parse_json

from ..core.agent import Agent
from ..core.runner import AgentRunner
from ..loading import build_agent, label_of, prepare_agent
from ..programs.external import PROTOCOL

_MOST_MEMORIES = 50_000


class Engine:
    """Serves one agent over the protocol of docs/reference/protocol.md."""

    def __init__(self, spec: str | Agent) -> None:
        self._spec = build_agent(spec)
        self._label = label_of(spec, self._spec)
        self._greeted: tuple[Game, Agent] | None = None
        self._memories: OrderedDict[str, Agent] = OrderedDict()

    def answers(self, lines: IO[bytes]) -> Iterator[dict[str, Any]]:
        """Yield an answer for each line that is not blank. A bad line gets an error, and changes nothing."""
        while line := lines.readline(MAX_JSON_LENGTH + 1):
            rest = line
            while rest and not rest.endswith(b"\n") and len(line) > MAX_JSON_LENGTH:
                rest = lines.readline(MAX_JSON_LENGTH)
            try:
                if line.strip():
                    request = parse_json(as_text(line))
                    yield self._greet(request) if "format" in request else self._move(request)
            except InvalidInput as error:
                yield {"error": str(error)}

    def _greet(self, request: dict[str, Any]) -> dict[str, Any]:
        check_format(request, PROTOCOL)
        kind = game_class(request.get("game"))
        options = dict.fromkeys((option.name for option in fields(kind)), 'in "rules"')
        check_keys(request, ("format", "version", "game", "rules"), options)
        game = kind(**entry({"rules": {}} | request, "rules", dict))
        agent = prepare_agent(self._spec, self._label, game)
        self._greeted, self._memories = (game, agent), OrderedDict()
        return {**PROTOCOL.stamp(), "agent": self._label, "agent_version": agent.version}

    def _move(self, request: dict[str, Any]) -> dict[str, Any]:
        if self._greeted is None:
            raise InvalidInput(
                f"the first line must be a greeting, as {json.dumps(PROTOCOL.stamp() | {'game': 'skat'})}"
            )
        game, agent = self._greeted
        # A request repeats some of the view in plainer words, and those entries are ignored.
        view = entry(request, "view", dict)
        placed = {"hand", "bid", *view, *entry(view, "cards", dict)}
        places = dict.fromkeys(spec_of(game).seen_keys, 'in the view\'s "cards"') | {"match": 'in "view"'}
        check_keys({key: value for key, value in request.items() if key not in placed}, ("id", "seed", "view"), places)
        known = {**VIEW_FORMAT.stamp(), "game": game.name, "rules": game.options}
        (seen,) = ViewBatch.of([game.view_from_json(json.dumps(known | view))])
        seed = request.get("seed", secrets.token_hex(8))
        if not isinstance(seed, str) or not re.fullmatch("[0-9a-fA-F]{1,16}", seed):
            raise InvalidInput(f"seed must be text of up to 16 hexadecimal digits, not {quoted(seed)}")
        runner = AgentRunner(self._label, self._memory(entry(request, "id", str)) if agent.needs_memory else agent)
        return {"move": runner.move_in(seen, int(np.uint64(int(seed, 16)).view(np.int64)), playing=None)}

    def _memory(self, seat_id: str) -> Agent:
        assert self._greeted is not None
        if seat_id not in self._memories:
            self._memories[seat_id] = copy.deepcopy(self._greeted[1])
        self._memories.move_to_end(seat_id)
        if len(self._memories) > _MOST_MEMORIES:
            self._memories.popitem(last=False)
        return self._memories[seat_id]
