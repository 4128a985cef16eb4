"""Calls an agent on behalf of a tournament, an environment or a table."""

from collections.abc import Callable
from functools import partial
from typing import NoReturn

import numpy as np

from tricklab.simulator import DiceBatch, Game, IllegalMove, InvalidInput, View, ViewBatch
from tricklab.simulator.compiled.struct import Array, copy_records
from tricklab.simulator.core import kernels
from tricklab.simulator.core.state import MAX_PLAYERS
from tricklab.simulator.model.batch import Waiting, play_rows
from tricklab.simulator.model.internals import states_of

from .agent import Agent, AgentError, Fault
from .memory import memory_for


class AgentRunner:
    """Asks an agent for moves, and tells it of finished deals. It keeps its memory, and names it in any error."""

    def __init__(self, label: str, agent: Agent) -> None:
        self.label, self.agent, self._memory = label, agent, memory_for(agent)

    def answer(self, waiting: Waiting, playings: Array | None) -> Array:
        """Return the agent's moves as codes, or raise AgentError.

        `playings` has a number for each row of the batch, as `memory` describes. With None the agent itself is asked.
        """
        try:
            if playings is None:
                return self.agent.act_codes(waiting.views, waiting.dice)
            return self._memory.answer(waiting, playings)
        except (Exception, SystemExit) as error:
            self._blame(error)

    def listens(self, game: Game) -> bool:
        """Tell whether `deals_ended` has any effect."""
        return self._memory.listens(game)

    def deals_ended(self, game: Game, deals: Array, rows: Array, players: Array, playings: Array) -> None:
        """Tell the agent of the finished deals in some rows, or raise AgentError.

        `players` has for each of those rows a bit for each player that the agent is. One who sat out is told nothing.
        """
        if not self.listens(game):
            return
        is_seated = np.arange(MAX_PLAYERS) < deals["seats"][rows, None]
        own, seats = np.nonzero(is_seated & (players[:, None] >> deals["player_at"][rows] & 1 == 1))
        if not len(own):
            return
        kernels.hide_from(views := deals.take(rows[own]), np.ascontiguousarray(seats))
        try:
            self._memory.tell(rows[own], ViewBatch(game, views), playings)
        except (Exception, SystemExit) as error:
            self._blame(error)

    def _blame(self, error: BaseException) -> NoReturn:
        if isinstance(error, Fault):
            raise error
        if isinstance(error, IllegalMove):
            raise AgentError(f"agent {self.label} made an illegal move: {error}") from error
        raise AgentError(f"agent {self.label} raised {type(error).__name__}: {error}{place_of(error)}") from error

    def move_in(self, view: View, key: int, playing: int | None) -> str:
        """Return the agent's legal move in one view, in words. `key` seeds it, and `playing` is as in `answer`."""
        waiting = Waiting(np.zeros(1, np.int64), ViewBatch.of([view]), DiceBatch(np.array([key], np.int64)))
        codes = self.answer(waiting, None if playing is None else np.array([playing]))
        self.check(waiting.views, codes)
        return view.game.move_words[codes[0]]

    def submit(self, play: Callable[[Array, Array], None], rows: Array, moves: Array) -> None:
        """Make the agent's moves by `play(rows, moves)`, and raise AgentError if one is illegal."""
        try:
            play(rows, moves)
        except InvalidInput as error:
            raise AgentError(f"agent {self.label} made an illegal move: {error}") from None

    def check(self, views: ViewBatch, moves: Array) -> None:
        """Raise AgentError if one of the agent's moves is illegal, without making any."""
        self.submit(partial(play_rows, views.game, copy_records(states_of(views))), np.arange(len(views)), moves)


def place_of(error: BaseException) -> str:
    """Return the innermost line of the user's own code, since the command line shows no traceback."""
    place, frame = "", error.__traceback__
    while frame is not None:
        code, module = frame.tb_frame.f_code, frame.tb_frame.f_globals.get("__name__", "")
        if not module.startswith("tricklab.") and (not place or "site-packages" not in code.co_filename):
            place = f" (in {code.co_name}, {code.co_filename}, line {frame.tb_lineno})"
        frame = frame.tb_next
    return place
