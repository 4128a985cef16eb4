"""What the agents that search with the heuristic share: a belief, which is theirs or the user's."""

from tricklab.simulator import Game, ViewBatch
from tricklab.simulator.compiled.struct import Array

from ..core.names import build
from ..core.registry import HeuristicBased
from .belief import Belief, believed_worlds
from .heuristic_beliefs import reading_with


class Believer(HeuristicBased):
    """An agent that draws its worlds from `belief`, or without one by the heuristic's reading of the moves."""

    belief: Belief | None = None

    def _believe(self, belief: str | Belief | None) -> None:
        if belief is not None:
            self.belief = build(Belief, belief)
            self.thread_safe = self.belief.thread_safe

    def prepare(self, game: Game) -> None:
        """Prepare the agent's belief, and compile its code for a game."""
        if self.belief is not None:
            self.belief.prepare(game)
            if self.belief.version is not None:
                self.version = "+".join(filter(None, [type(self).version, f"belief{self.belief.version}"]))
        super().prepare(game)

    def _worlds(self, game: Game, view: Array, key: int, wanted: int, is_own: bool = False) -> Array:
        """Draw worlds for an array of one view. With `is_own`, as while compiling, a user's belief is not asked."""
        belief = reading_with(self._weights(game)) if is_own or self.belief is None else self.belief
        return believed_worlds(belief, ViewBatch(game, view)[0], int(key), wanted)
