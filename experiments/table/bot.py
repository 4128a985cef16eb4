"""A bot at a table with people."""

import threading
from collections.abc import Sequence

import numpy as np

from tricklab.agents import Agent
from tricklab.agents.core.runner import AgentRunner
from tricklab.simulator import Deal, View
from tricklab.simulator.model.internals import states_of


class Bot:
    """One player's agent, which is told of each finished deal before it next moves.

    All that it keeps from deal to deal comes from those, so a match that is resumed goes on as it would have.
    """

    def __init__(self, name: str, agent: Agent, player: int) -> None:
        self._runner, self._player = AgentRunner(name, agent), player
        self._told, self._lock = 0, threading.Lock()

    def begin_anew(self) -> "Bot":
        """Return the same bot with no notes on the deal in progress."""
        return Bot(self._runner.label, self._runner.agent, self._player) if self._runner.agent.needs_memory else self

    def catch_up(self, deals: Sequence[Deal], finished: int) -> None:
        """Tell the agent of those of a match's first `finished` deals that it has not heard of."""
        with self._lock:
            while self._told < finished:
                states, self._told = states_of(deal := deals[self._told]), self._told + 1
                row, players = np.zeros(1, np.int64), np.array([1 << self._player])
                self._runner.deals_ended(deal.game, states, row, players, states["number"])

    def move(self, deals: Sequence[Deal], view: View, key: int) -> str:
        """Return the agent's move in a view of one of a match's deals."""
        self.catch_up(deals, view.deal_number - 1)
        return self._runner.move_in(view, key, view.deal_number - 1)
