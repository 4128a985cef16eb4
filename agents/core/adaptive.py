"""The base of the built-in agents that learn their opponents in a match."""

from abc import abstractmethod

from tricklab.simulator import Game, InvalidInput, View
from tricklab.simulator.compiled.struct import Array
from tricklab.simulator.model.internals import states_of
from tricklab.simulator.support.errors import quoted

from .agent import Agent, CompiledAgent


class AdaptiveAgent(CompiledAgent):
    """A compiled agent whose notes on a match are one array of numbers, which is zeros at first.

    A runner keeps those arrays for it, so that a single agent plays at thousands of tables in one call. An agent that
    is told of a deal directly keeps them itself, until the first deal of another match.
    """

    _notes: Array | None = None

    @abstractmethod
    def _adapts(self, game: Game) -> bool:
        """Tell whether its notes have any bearing on its moves."""

    @abstractmethod
    def _notes_after(self, game: Game, views: Array, notes: Array | None) -> Array:
        """Return the notes of each of some views of finished deals. With None there were none before."""

    @abstractmethod
    def _choose_knowing(self, game: Game, views: Array, keys: Array, notes: Array | None, moves: Array) -> None:
        """Like `_choose`, with the notes of each view."""

    def deal_ended(self, view: View) -> None:
        """Update the agent's estimate of how the other players play, from its view of a finished deal.

        Raises:
            InvalidInput: The deal is not over.
        """
        if not isinstance(view, View) or not view.is_over:
            raise InvalidInput(f"deal_ended takes a seat's view of a finished deal, not {quoted(view)}")
        if self._adapts(view.game):
            self._notes = self._notes_after(view.game, states_of(view), self._own_notes(states_of(view)))

    def _own_notes(self, views: Array) -> Array | None:
        return None if self._notes is None else self._notes * (views["number"] > 0)[:, None, None]

    def _choose(self, game: Game, views: Array, keys: Array, moves: Array) -> None:
        self._choose_knowing(game, views, keys, self._own_notes(views), moves)


def has_own_say(agent: Agent, *methods: str) -> bool:
    """Tell whether a user's subclass of an adaptive agent overrides any of some methods."""
    return any(getattr(type(agent), name) is not getattr(AdaptiveAgent, name) for name in methods)
