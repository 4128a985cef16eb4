"""Remembers a searching agent's moves within a shard.

Duplicate seating shows an agent the same view with the same random key at several tables, for as long as the play
there agrees. A built-in agent's move depends on those two alone, so it need search only once.
"""

import hashlib
import time

import numpy as np

from tricklab.agents import Agent
from tricklab.simulator import DiceBatch, ViewBatch
from tricklab.simulator.compiled.struct import Array
from tricklab.simulator.model.internals import states_of


class AnswerCache:
    """An agent's move for each view and key that it has met, with the time that it took."""

    def __init__(self, agent: Agent) -> None:
        self._agent = agent
        self._known: dict[bytes, tuple[int, float]] = {}

    def answer(self, views: ViewBatch, dice: DiceBatch) -> tuple[Array, float]:
        """Return the agent's moves, and the seconds that they cost when they were first worked out."""
        states, keys = states_of(views), dice.keys
        tags = [
            hashlib.blake2b(states[row : row + 1].tobytes() + keys[row].tobytes(), digest_size=16).digest()
            for row in range(len(states))
        ]
        if new := {tag: row for row, tag in enumerate(tags) if tag not in self._known}:
            rows, start = list(new.values()), time.perf_counter()
            moves = self._agent.act_codes(ViewBatch(views.game, states.take(rows)), DiceBatch(keys[rows]))
            seconds = (time.perf_counter() - start) / len(rows)
            self._known |= {tag: (move, seconds) for tag, move in zip(new, moves.tolist(), strict=True)}
        found, times = zip(*map(self._known.__getitem__, tags), strict=True)
        return np.array(found), sum(times)
