"""An agent under a clock."""

import secrets
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future

from tricklab.agents import Agent, load_agent
from tricklab.agents.core.runner import AgentRunner
from tricklab.simulator import InvalidInput, Skat, View

QUICK_AGENT = "net"
_RESERVE, _SHARE = 10.0, 1 / 6  # the seconds of a clock that are never used, and how much of the rest one move may take


class Mind:
    """Finds a move in time: the agent's, or if that is slow or fails, the quick agent's. `tell` is told of those."""

    def __init__(self, agent: Agent, tell: Callable[[str], None]) -> None:
        self._own, self._tell = AgentRunner(agent.label or type(agent).__name__, agent), tell
        self._quick = AgentRunner(QUICK_AGENT, load_agent(QUICK_AGENT, Skat()))
        self._thinking = threading.Lock()  # a move may be due while the agent is at one of a game that has ended
        self._overdue: Future[str] | None = None
        self.stand_in_moves = 0

    @staticmethod
    def deadline(clock: float) -> float:
        """Return by when to move, given the seconds that are left for the whole deal."""
        return time.monotonic() + (clock - _RESERVE) * _SHARE

    def move(self, view: View, game: int, deadline: float) -> str:
        """Return a legal move by the deadline. `game` is a number that changes with each game."""
        key, thought = secrets.randbits(63), Future[str]()
        # An agent can't be interrupted. While it is still at an overdue move, it isn't asked again.
        if (self._overdue is None or self._overdue.done()) and deadline > time.monotonic():
            threading.Thread(target=self._think, args=(thought, view, key, game), daemon=True).start()
            try:
                return thought.result(deadline - time.monotonic())
            except TimeoutError:
                self._overdue = thought
                self._tell(f"the agent is too slow, so {QUICK_AGENT} moves until it has finished")
            except InvalidInput as error:
                self._tell(f"{error}; {QUICK_AGENT} makes this move")
        self.stand_in_moves += 1
        return self._quick.move_in(view, key, game)

    def _think(self, thought: Future[str], view: View, key: int, game: int) -> None:
        try:
            with self._thinking:
                thought.set_result(self._own.move_in(view, key, game))
        except InvalidInput as error:
            thought.set_exception(error)
