"""What an agent is."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

import numpy as np

from tricklab.simulator import DiceBatch, Game, IllegalMove, InvalidInput, View, ViewBatch
from tricklab.simulator.compiled.rng import key_from
from tricklab.simulator.compiled.struct import Array
from tricklab.simulator.model.internals import spec_of, states_of
from tricklab.simulator.model.moves import code_in
from tricklab.simulator.support.errors import quoted


class AgentError(InvalidInput):
    """An agent raised an exception, or answered with something other than a legal move."""


class Agent:
    """The base class of every bot. Override `act`, or `act_batch` to take many views at once.

    A move should depend only on the view and on `rng`. Results are then reproducible from the seed, and the agent can't
    profit from meeting the same cards again in another seat, as it does in a tournament.

    Example:
        >>> class First(Agent):
        ...     def act(self, view, rng):
        ...         return view.legal_moves[0]
    """

    label: str | None = None
    """The agent's name in results. If it is None, the name that it was loaded by or its class name is used."""

    version: str | None = None
    """Text that results store beside the label to tell versions of the agent apart, such as a hash of its weights."""

    needs_memory: bool = False
    """Set this to True if the agent keeps state on `self` between moves. Each player then gets a deep copy of it.

    The copy lasts for one deal, or for the whole match if the agent defines `deal_ended`.
    """

    thread_safe: bool = False
    """Set this if several threads may call the agent at once. Otherwise they take turns."""

    _sha256: str | None = None  # of its weights
    _most_views: int | None = None  # that a tournament hands it at once

    def prepare(self, game: Game) -> None:
        """Get ready to play a rule set. It is called before play begins, outside the timing.

        Raises:
            ValueError: Raise it for a game that the agent can't play.
        """

    def act(self, view: View, rng: np.random.Generator) -> str:
        """Return one of `view.legal_moves`.

        Args:
            view: What the seat to move knows.
            rng: The only source of randomness that the agent should use.
        """
        if type(self).act_batch is Agent.act_batch:
            raise NotImplementedError(f"{type(self).__name__} must define act(self, view, rng)")
        return self.act_batch(ViewBatch.of([view]), [rng])[0]

    def act_batch(self, views: Sequence[View], rngs: Sequence[np.random.Generator]) -> Sequence[str]:
        """Return a move for each view, each chosen with its own generator. By default it calls `act`."""
        return [self.act(view, rng) for view, rng in zip(views, rngs, strict=True)]

    def deal_ended(self, view: View) -> None:
        """Take note of a finished deal of a match. It is called for each deal in which the agent had a seat.

        Args:
            view: What that seat knows at the end. `view.players` says who sat where.
        """

    def probabilities(self, views: ViewBatch) -> Array | None:
        """Return the probability with which the agent makes each move, by [view, move code], or None.

        Override it if the agent draws its moves at random from known probabilities. By default it returns None, and
        `exploitability` then asks the agent for its moves instead.
        """
        return None

    def act_codes(self, views: ViewBatch, dice: DiceBatch) -> Array:
        """Like `act_batch`, with the moves as an array of codes. Tournaments call this: override it for speed."""
        answers = self.act_batch(views, dice)
        moves = [] if isinstance(answers, str) or not hasattr(answers, "__iter__") else list(answers)
        if len(moves) != len(views):
            raise IllegalMove(f"act_batch must return {len(views)} moves, one for each view, not {quoted(answers)}")
        codes = np.empty(len(views), np.int64)
        for row, move in enumerate(moves):
            try:
                codes[row] = views.game.move_code(move)
            except IllegalMove:
                code_in(views[row], move)  # the same complaint, with the legal moves
                raise
        return codes


class CompiledAgent(Agent, ABC):
    """An agent whose decisions are one kernel over an array of views."""

    thread_safe = True

    @abstractmethod
    def _choose(self, game: Game, views: Array, keys: Array, moves: Array) -> None:
        """Fill in a move for each view. `keys` seed their random numbers."""

    def prepare(self, game: Game) -> None:
        """Compile the agent's code for a game, or load it from the cache."""
        nothing = np.empty(0, np.int64)
        self._choose(game, np.empty(0, spec_of(game).state_type.dtype), nothing, nothing)

    def act(self, view: View, rng: np.random.Generator | None = None) -> str:
        """Return the agent's move. `rng` is a generator or a seed."""
        return self._words(ViewBatch.of([view]), [rng])[0]

    def act_batch(self, views: Sequence[View], rngs: Sequence[np.random.Generator]) -> Sequence[str]:
        """Return the agent's move for each view, from one call of its compiled code."""
        if type(self).act is not CompiledAgent.act:
            return super().act_batch(views, rngs)
        return self._words(ViewBatch.of(views), rngs) if len(views) else []

    def act_codes(self, views: ViewBatch, dice: DiceBatch) -> Array:
        """Like `act_batch`, with the moves as an array of codes."""
        if type(self).act is not CompiledAgent.act or type(self).act_batch is not CompiledAgent.act_batch:
            return super().act_codes(views, dice)  # a subclass has its own say
        return self._codes(views, dice.keys)

    def _words(self, views: ViewBatch, rngs: Sequence[np.random.Generator | None]) -> list[str]:
        keys = np.array([key_from(rng) for rng in rngs], np.int64)
        return [views.game.move_words[code] for code in self._codes(views, keys).tolist()]

    def _codes(self, views: ViewBatch, keys: Array) -> Array:
        if len(keys) != len(views):
            raise InvalidInput(f"{len(views)} views need {len(views)} random generators, not {len(keys)}")
        moves = np.empty(len(views), np.int64)
        self._choose(views.game, states_of(views), keys, moves)
        return moves


def checksum_of(agent: Agent) -> str | None:
    """Return the SHA-256 of a built-in agent's weights, if it has any."""
    return agent._sha256  # noqa: SLF001


def batch_limit_of(agent: Agent) -> int | None:
    """Return the most views that a slow agent should be handed at once, so that a run can stop in between."""
    return agent._most_views  # noqa: SLF001


class Fault(AgentError):
    """A program crashed, hung, flooded its output or moved illegally."""
