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
    """A belief that assumes that the other players play like a given agent.

    A sampled deal is likely if that agent would have made the same moves in it as the other players did. Every bet and
    card is judged in this way. Skat's auction and discard are judged as by the belief "auction".

    Args:
        agent: An `Agent` or its name. Its `logits` are used if it has them, otherwise its `probabilities`, and
            otherwise the moves that it makes.
        temperature: The logits are divided by this number, since other players follow the policy only roughly.
        epsilon: The share of the others' moves that is assumed to be random, so that no move rules a deal out.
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
        """Prepare the agent, and compile the belief's code for a game."""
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
