"""An agent in a tournament: labelled, timed, and kept from racing itself."""

import threading
import time
from collections import Counter
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from typing import Any

import numpy as np

from tricklab.agents import Agent, load_agent
from tricklab.agents.loading import label_of
from tricklab.agents.quick import NOT_QUICK, style_of, take_turns
from tricklab.agents.seated import Seated
from tricklab.simulator import DealBatch, Game, InvalidInput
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
        if style_of(agent) != NOT_QUICK:  # compile it outside the timing
            take_turns(game.batch(0), np.empty(0, np.int64), style_of(agent))
        if not label or not label.isprintable():
            raise InvalidInput(f"the label in {quoted(spec)} must be printable and not empty")
        unique = label
        while unique in (entrant.label for entrant in entrants):
            copies[label] += 1
            unique = f"{label}#{copies[label] + 1}"
        entrants.append(Entrant(unique, agent, nullcontext() if agent.thread_safe else lock))
    return entrants


class Side:
    """An entrant at the tables of one batch. `players` has, for each row, a bit for each player that it is."""

    def __init__(self, entrant: Entrant, batch: DealBatch, players: Array) -> None:
        self.seconds, self.moves = 0.0, 0
        self._batch, self._players, self._turnstile = batch, players, entrant.turnstile
        self._seated, self._style = Seated(entrant.label, entrant.agent), style_of(entrant.agent)

    def move(self) -> int:
        """Move wherever it is this entrant's turn, and count the moves."""
        made = self._ask() if self._style == NOT_QUICK else self._take_turns()
        self.moves += made
        return made

    def _take_turns(self) -> int:
        start = time.perf_counter()
        made = take_turns(self._batch, self._players, self._style)
        self.seconds += time.perf_counter() - start
        return made

    def _ask(self) -> int:
        batch = self._batch
        waiting = batch.waiting(self._players)
        if len(waiting.rows):
            with self._turnstile:
                start = time.perf_counter()
                moves = self._seated.answer(waiting, batch._states["number"])
                self.seconds += time.perf_counter() - start
            self._seated.submit(batch.play, waiting.rows, moves)
        return len(waiting.rows)
