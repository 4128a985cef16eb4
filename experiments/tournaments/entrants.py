"""An agent in a tournament: labelled, timed, and kept from racing itself."""

import sys
import threading
import time
from collections import Counter
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from typing import Any

import numpy as np

from tricklab.agents import Agent, AgentError
from tricklab.agents.core.agent import CompiledAgent, Fault, batch_limit_of, checksum_of
from tricklab.agents.core.runner import AgentRunner
from tricklab.agents.heuristic.agents import NOT_INLINE, Heuristic, inline_policy_of, take_turns
from tricklab.agents.loading import build_agent, label_of, prepare_agent
from tricklab.agents.programs.external import External, checked_timeout
from tricklab.simulator import DealBatch, Game, InvalidInput
from tricklab.simulator.compiled.struct import Array
from tricklab.simulator.model.batch import Waiting
from tricklab.simulator.model.internals import addresses_of, narrator_of, states_of
from tricklab.simulator.support.errors import quoted

from .answers import AnswerCache
from .config import MAX_AGENTS


@dataclass(frozen=True)
class Entrant:
    """An agent in a tournament, with a unique label and the lock that is held while it is asked."""

    label: str
    agent: Agent
    lock: AbstractContextManager[Any]
    spec: str | None

    @property
    def reads_words(self) -> bool:
        """Whether Python code looks at its views, as all but the built-in compiled agents' does."""
        is_built_in = isinstance(self.agent, CompiledAgent) and type(self.agent).__module__.startswith("tricklab.")
        return not (is_built_in and self.agent.thread_safe)

    def new_cache(self) -> AnswerCache | None:
        """Return an empty cache of its moves, if it is a built-in agent that searches."""
        return AnswerCache(self.agent) if batch_limit_of(self.agent) and not self.reads_words else None

    @property
    def facts(self) -> dict[str, Any]:
        """What a tournament's manifest records of it."""
        version = self.agent.version and str(self.agent.version)
        return {"label": self.label, "spec": self.spec, "version": version, "sha256": checksum_of(self.agent)}


def enter(
    specs: Sequence[str | Agent], game: Game, timeout: float | None = None, labels: Sequence[str] | None = None
) -> list[Entrant]:
    """Load and prepare the agents of a tournament, and give each a label of its own."""
    if isinstance(specs, str) or not isinstance(specs, Sequence) or not 2 <= len(specs) <= MAX_AGENTS:
        given = len(specs) if isinstance(specs, list | tuple) else quoted(specs)
        raise InvalidInput(f"a tournament needs a list of 2 to {MAX_AGENTS} agents, not {given}")
    timeout = None if timeout is None else checked_timeout(timeout)
    entrants: list[Entrant] = []
    copies: Counter[str] = Counter()
    shared_lock = threading.Lock()  # one for all: two agents may share a model, or a module's state
    for place, spec in enumerate(specs):
        agent = build_agent(spec)
        label = label_of(spec, agent) if labels is None else labels[place]
        if isinstance(agent, External) and timeout is not None:
            agent.timeout = timeout
        prepare_agent(agent, label, game)
        if inline_policy_of(agent) != NOT_INLINE:  # compile it outside the timing
            take_turns(game.batch(0), np.empty(0, np.int64), inline_policy_of(agent))
        if not label or not label.isprintable():
            raise InvalidInput(f"the label in {quoted(spec)} must be printable and not empty")
        unique = label
        while unique in (entrant.label for entrant in entrants):
            copies[label] += 1
            unique = f"{label}#{copies[label] + 1}"
        lock = nullcontext() if agent.thread_safe else shared_lock
        entrants.append(Entrant(unique, agent, lock, spec if isinstance(spec, str) else None))
    return entrants


class Side:
    """An entrant at the tables of one batch. `players` has, for each row, a bit for each player that it is.

    `faults`, by row and player, is where forfeits are marked. Without it a fault stops the run.
    """

    def __init__(
        self, entrant: Entrant, batch: DealBatch, players: Array, faults: Array | None, cache: AnswerCache | None
    ) -> None:
        self.seconds, self.moves, self._cache = 0.0, 0, cache
        self._batch, self._players, self._lock, self._faults = batch, players, entrant.lock, faults
        self._runner, self._policy = AgentRunner(entrant.label, entrant.agent), inline_policy_of(entrant.agent)

    def move(self, stop: threading.Event) -> int:
        """Move wherever it is this entrant's turn, and count the moves."""
        made = self._ask(stop) if self._policy == NOT_INLINE else self._take_turns()
        self.moves += made
        return made

    def deals_ended(self) -> None:
        """Tell the entrant of the batch's deals, which are over."""
        if self._runner.listens(self._batch.game):
            states, self._cache = states_of(self._batch), None  # its moves now depend on more than the view
            with self._lock:
                start, rows = time.perf_counter(), np.arange(len(states))
                self._runner.deals_ended(self._batch.game, states, rows, self._players, states["number"])
                self.seconds += time.perf_counter() - start

    def _take_turns(self) -> int:
        start = time.perf_counter()
        made = take_turns(self._batch, self._players, self._policy)
        self.seconds += time.perf_counter() - start
        return made

    def _ask(self, stop: threading.Event) -> int:
        """Ask the agent for its moves. A slow one gets a few views at a time, so that the run can stop in between."""
        batch, agent = self._batch, self._runner.agent
        rows, views, dice = batch.waiting(self._players)
        step = batch_limit_of(agent) or max(len(rows), 1)
        for at in range(0, len(rows), step):
            if stop.is_set():
                break
            part = slice(at, at + step)
            waiting = Waiting(rows, views, dice) if step >= len(rows) else Waiting(rows[part], views[part], dice[part])
            moves, seconds = self._cache.answer(*waiting[1:]) if self._cache else self._timed_answer(waiting)
            self.seconds += seconds
            self._runner.submit(batch.play, waiting.rows, moves)
        return len(rows)

    def _timed_answer(self, waiting: Waiting) -> tuple[Array, float]:
        with self._lock:
            start = time.perf_counter()
            moves = self._ask_program(waiting) if isinstance(self._runner.agent, External) else self._answer(waiting)
            return moves, time.perf_counter() - start

    def _answer(self, waiting: Waiting) -> Array:
        return self._runner.answer(waiting, states_of(self._batch)["number"])

    def _ask_program(self, waiting: Waiting) -> Array:
        """Ask an outside program for one move. After a forfeit the heuristic finishes the deal in that seat."""
        row, view = waiting.rows[0], waiting.views[0]
        chair = row, view.players[view.seat]
        try:
            if self._faults is None or not self._faults[chair]:
                return self._answer(waiting)
        except Fault as fault:
            index = addresses_of(self._batch)[1][row]
            deal = (
                f"match {index}, deal {view.deal_number - 1}"
                if view.deal_number + view.deals_left > 1
                else f"deal {index}"
            )
            story = f"{narrator_of(view.game).seat_name(view.seat)} with {' '.join(view.hand) or 'no cards in view'}"
            message = f"agent {self._runner.label} failed in {deal}, as {story}, after {len(view.moves)} moves: {fault}"
            if self._faults is None:
                raise AgentError(message) from None
            print(f"tricklab: forfeit: {message}", file=sys.stderr)
            self._faults[chair] = True
        return Heuristic().act_codes(waiting.views, waiting.dice)
