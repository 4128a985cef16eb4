"""What an agent remembers at each chair of some tables. A chair is a row of a batch and a player.

A *playing* is a number for each row that grows by 1 from one deal of a match to the next, and by more with a new match.
"""

import copy

import numpy as np

from tricklab.simulator import Game, ViewBatch
from tricklab.simulator.compiled.struct import Array
from tricklab.simulator.core.state import MAX_PLAYERS
from tricklab.simulator.model.batch import Waiting
from tricklab.simulator.model.internals import states_of

from .adaptive import AdaptiveAgent, has_own_say
from .agent import Agent

NEW_MATCH = 1 << 16  # what a playing grows by then: more than any match has deals


def _players(views: Array) -> Array:
    return views["player_at"][np.arange(len(views)), views["viewer"]]


class Memory:
    """An agent that has no memory of its own for each chair: all are the agent itself."""

    def __init__(self, agent: Agent) -> None:
        self._agent = agent
        is_adaptive = isinstance(agent, AdaptiveAgent)
        self._is_told = (
            has_own_say(agent, "deal_ended") if is_adaptive else type(agent).deal_ended is not Agent.deal_ended
        )

    def listens(self, game: Game) -> bool:
        """Tell whether the agent is to be told of finished deals."""
        return self._is_told

    def answer(self, waiting: Waiting, playings: Array) -> Array:
        """Return the agent's moves as codes."""
        return self._agent.act_codes(waiting.views, waiting.dice)

    def tell(self, rows: Array, views: ViewBatch, playings: Array) -> None:
        """Tell the agent of some finished deals, by its views of them."""
        for view in views:
            self._agent.deal_ended(view)


class _Copies(Memory):
    """A deep copy of the agent at each chair, for a deal or, if it listens, for the match."""

    def __init__(self, agent: Agent) -> None:
        super().__init__(agent)
        self._is_told |= isinstance(agent, AdaptiveAgent)
        self._copies: dict[tuple[int, int], tuple[int, Agent]] = {}

    def _seated(self, rows: Array, views: ViewBatch, playings: Array) -> list[Agent]:
        states = states_of(views)
        chairs = list(zip(rows.tolist(), _players(states).tolist(), strict=True))
        for chair, term in zip(chairs, (playings[rows] - states["number"] * self._is_told).tolist(), strict=True):
            if chair not in self._copies or self._copies[chair][0] != term:
                self._copies[chair] = term, copy.deepcopy(self._agent)
        return [self._copies[chair][1] for chair in chairs]

    def answer(self, waiting: Waiting, playings: Array) -> Array:
        rows, views, dice = waiting
        seated = self._seated(rows, views, playings)
        return np.concatenate([own.act_codes(views[at : at + 1], dice[at : at + 1]) for at, own in enumerate(seated)])

    def tell(self, rows: Array, views: ViewBatch, playings: Array) -> None:
        for own, view in zip(self._seated(rows, views, playings), views, strict=True):
            own.deal_ended(view)


class _Notes(Memory):
    """An array of notes at each chair, for an `AdaptiveAgent`."""

    _agent: AdaptiveAgent

    def __init__(self, agent: AdaptiveAgent) -> None:
        super().__init__(agent)
        self._notes: Array | None = None  # by row and player
        self._matches = np.empty((0, MAX_PLAYERS), np.int64)  # that they are of

    def listens(self, game: Game) -> bool:
        return self._agent._adapts(game)  # noqa: SLF001

    def _known(self, rows: Array, views: Array, playings: Array) -> Array | None:
        if self._notes is None:
            return None
        chairs = rows, _players(views)
        return self._notes[chairs] * (self._matches[chairs] == playings[rows] - views["number"])[:, None, None]

    def answer(self, waiting: Waiting, playings: Array) -> Array:
        (rows, views, dice), states = waiting, states_of(waiting.views)
        if (notes := self._known(rows, states, playings)) is None:
            return super().answer(waiting, playings)
        self._agent._choose_knowing(views.game, states, dice.keys, notes, moves := np.empty(len(rows), np.int64))  # noqa: SLF001
        return moves

    def tell(self, rows: Array, views: ViewBatch, playings: Array) -> None:
        states = states_of(views)
        notes = self._agent._notes_after(views.game, states, self._known(rows, states, playings))  # noqa: SLF001
        if self._notes is None:
            self._notes = np.zeros((len(playings), MAX_PLAYERS, *notes.shape[1:]), notes.dtype)
            self._matches = np.zeros((len(playings), MAX_PLAYERS), np.int64)
        chairs = rows, _players(states)
        self._notes[chairs], self._matches[chairs] = notes, playings[rows] - states["number"]


def memory_for(agent: Agent) -> Memory:
    """Return the kind of memory that an agent needs."""
    if agent.needs_memory:
        return _Copies(agent)
    if isinstance(agent, AdaptiveAgent) and not has_own_say(agent, "act", "act_batch", "act_codes", "deal_ended"):
        return _Notes(agent)
    return Memory(agent)
