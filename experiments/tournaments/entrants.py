"""An agent in a tournament: timed, kept from racing itself, and blamed by name."""

import copy
import threading
import time
from collections import Counter
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from tricklab.agents import Agent, AgentError, load_agent
from tricklab.agents.loading import label_of
from tricklab.simulator import DealBatch, Game, IllegalMove, InvalidInput
from tricklab.simulator.batch import Waiting
from tricklab.simulator.compiled.struct import Array
from tricklab.simulator.errors import quoted

MAX_AGENTS = 64


@dataclass(frozen=True)
class Entrant:
    label: str
    agent: Agent
    turnstile: AbstractContextManager[Any]


def enter(specs: Sequence[str | Agent], game: Game) -> list[Entrant]:
    if isinstance(specs, str) or not isinstance(specs, Sequence) or not 2 <= len(specs) <= MAX_AGENTS:
        given = len(specs) if isinstance(specs, list | tuple) else quoted(specs)
        raise InvalidInput(f"a tournament needs a list of 2 to {MAX_AGENTS} agents, not {given}")
    entrants: list[Entrant] = []
    copies: Counter[str] = Counter()
    lock = threading.Lock()  # one for all: two agents may share a model, or a module's state
    for spec in specs:
        agent, label = load_agent(spec, game), label_of(spec)
        if not label or not label.isprintable():
            raise InvalidInput(f"the label in {quoted(spec)} must be printable and not empty")
        unique = label
        while unique in (entrant.label for entrant in entrants):
            copies[label] += 1
            unique = f"{label}#{copies[label] + 1}"
        entrants.append(Entrant(unique, agent, nullcontext() if agent.thread_safe else lock))
    return entrants


@dataclass
class Seated:
    """An entrant at the tables of one batch."""

    entrant: Entrant
    players: Array  # for each row, a bit for each player that it is
    seconds: float = 0.0
    moves: int = 0
    _copies: dict[tuple[int, int], Agent] = field(default_factory=dict)

    def forget(self) -> None:
        self._copies.clear()

    def move(self, batch: DealBatch) -> bool:
        """Move wherever it is this entrant's turn, and tell whether it was anywhere."""
        waiting = batch.waiting(self.players)
        if not len(waiting.rows):
            return False
        label = self.entrant.label
        try:
            with self.entrant.turnstile:
                start = time.perf_counter()
                codes = self._ask(waiting)
                self.seconds += time.perf_counter() - start
        except IllegalMove as error:
            raise AgentError(f"agent {label} made an illegal move: {error}") from error
        except (Exception, SystemExit) as error:
            raise AgentError(f"agent {label} raised {type(error).__name__}: {error}{_place_of(error)}") from error
        try:
            batch.play(waiting.rows, codes)
        except InvalidInput as error:
            raise AgentError(f"agent {label} made an illegal move: {error}") from None
        self.moves += len(waiting.rows)
        return True

    def _ask(self, waiting: Waiting) -> Array:
        agent, (rows, views, dice) = self.entrant.agent, waiting
        if not agent.needs_memory:
            return agent.act_codes(views, dice)
        codes = []
        for i, row in enumerate(rows.tolist()):
            chair = row, views[i].seat
            if chair not in self._copies:
                self._copies[chair] = copy.deepcopy(agent)
            codes.append(self._copies[chair].act_codes(views[i : i + 1], dice[i : i + 1]))
        return np.concatenate(codes)


def _place_of(error: BaseException) -> str:
    """The innermost line of the user's own code, since the command line shows no traceback."""
    place, frame = "", error.__traceback__
    while frame is not None:
        code, module = frame.tb_frame.f_code, frame.tb_frame.f_globals.get("__name__", "")
        if not module.startswith("tricklab.") and (not place or "site-packages" not in code.co_filename):
            place = f" (in {code.co_name}, {code.co_filename}, line {frame.tb_lineno})"
        frame = frame.tb_next
    return place
