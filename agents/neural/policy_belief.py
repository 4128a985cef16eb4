"""The belief that reads the others' moves by Bayes' rule, with any agent as the model of how they move."""

from tricklab.simulator import Game
from tricklab.simulator.support.errors import real_number

from ..core.agent import Agent
from ..core.names import build
from ..core.weights import Weights
from ..search.heuristic_beliefs import ReadingBelief
from ..search.pools import Weigh
from .evaluator import Evaluator
from .likelihood import Softening
from .policies import evaluator_of_agent

_USUAL = Softening()


class PolicyBelief(ReadingBelief):
    """Takes the others for copies of an agent: a world is likely if that agent would have moved in it as they did.

    It reads every bet and card so. Skat's auction and discard are read as the belief "auction" reads them.

    Args:
        agent: An `Agent` or its name. Its `logits` are used if it has them, then its `probabilities`, then its moves.
        temperature: The logits are divided by this, since others follow the policy only roughly.
        epsilon: The share of their moves that are taken for random, so that no move rules a world out.
    """

    def __init__(
        self, agent: str | Agent = "net", temperature: float = _USUAL.temperature, epsilon: float = _USUAL.epsilon
    ) -> None:
        self.agent = build(Agent, agent)
        self.thread_safe = self.agent.thread_safe
        self._softening = Softening(
            real_number("temperature", temperature, 0.001, 1000), real_number("epsilon", epsilon, 1e-9, 1)
        )

    def prepare(self, game: Game) -> None:
        """Prepare its agent, and compile its kernels for a game."""
        self.agent.prepare(game)
        super().prepare(game)

    def _evaluator(self, game: Game) -> Evaluator:
        return evaluator_of_agent(self.agent, game)

    def _weights_for(self, game: Game) -> Weights:
        return self._evaluator(game).heuristic

    def _weigh_for(self, game: Game, is_exact: bool) -> Weigh:
        return self._evaluator(game).as_model(self._softening._replace(roulette=0.0) if is_exact else self._softening)


class EvaluatorBelief(PolicyBelief):
    """The same for a policy that is an evaluator already, and so for one thread."""

    def __init__(self, evaluator: Evaluator) -> None:
        self._own, self._softening = evaluator, _USUAL

    def _evaluator(self, game: Game) -> Evaluator:
        return self._own
