"""Calls an agent on behalf of a tournament, an environment or a table."""

import copy
from collections.abc import Callable
from functools import partial

import numpy as np

from tricklab.simulator import DiceBatch, IllegalMove, InvalidInput, View, ViewBatch
from tricklab.simulator.compiled.struct import Array, copy_records
from tricklab.simulator.model.batch import Waiting, play_rows
from tricklab.simulator.model.internals import states_of

from .agent import Agent, AgentError, Fault


class AgentRunner:
    """Asks an agent for moves. It keeps a copy for each seat if the agent needs memory, and names it in any error."""

    def __init__(self, label: str, agent: Agent) -> None:
        self.label, self.agent = label, agent
        self._copies: dict[tuple[int, int], tuple[int, Agent]] = {}

    def answer(self, waiting: Waiting, playings: Array | None) -> Array:
        """Return the agent's moves as codes, or raise AgentError.

        `playings` has a number for each row of the batch, which changes with every new deal there: a seat's copy is
        renewed then. With None the agent itself is asked.
        """
        try:
            if self.agent.needs_memory and playings is not None:
                return self._answer_from_memory(waiting, playings)
            return self.agent.act_codes(waiting.views, waiting.dice)
        except Fault:
            raise
        except IllegalMove as error:
            raise AgentError(f"agent {self.label} made an illegal move: {error}") from error
        except (Exception, SystemExit) as error:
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

    def _answer_from_memory(self, waiting: Waiting, playings: Array) -> Array:
        rows, views, dice = waiting
        codes = []
        for i, row in enumerate(rows.tolist()):
            chair = row, views[i].seat
            if chair not in self._copies or self._copies[chair][0] != playings[row]:
                self._copies[chair] = int(playings[row]), copy.deepcopy(self.agent)
            codes.append(self._copies[chair][1].act_codes(views[i : i + 1], dice[i : i + 1]))
        return np.concatenate(codes)


def place_of(error: BaseException) -> str:
    """Return the innermost line of the user's own code, since the command line shows no traceback."""
    place, frame = "", error.__traceback__
    while frame is not None:
        code, module = frame.tb_frame.f_code, frame.tb_frame.f_globals.get("__name__", "")
        if not module.startswith("tricklab.") and (not place or "site-packages" not in code.co_filename):
            place = f" (in {code.co_name}, {code.co_filename}, line {frame.tb_lineno})"
        frame = frame.tb_next
    return place
