"""What a method of training is."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any, ClassVar, NamedTuple

from torch import Tensor

from tricklab.simulator import Game

from .config import Settings
from .minibatch import Minibatch

_FINAL_ANNEAL = 0.2


class Schedule(NamedTuple):
    """How far a training run has come, for a loss or an exploration rate that changes over the run.

    Attributes:
        progress: The share of the run that is done, from 0 to 1.
        imitation: The weight of the loss for imitating the agent `heuristic`. In a run from scratch it falls from 1 to
            0 within the first quarter of the run. In a run that starts from a trained network it is 0.
        inexperience: A second such weight, for the decisions before the first card. It falls from 1 to 0 over the
            optimiser's first 500 steps, however long the run is. It too is 0 in a run that starts from a trained
            network.
    """

    progress: float
    imitation: float
    inexperience: float = 0.0

    @property
    def anneal(self) -> float:
        """A factor for exploration, which falls linearly from 1 to 0.2 over the run."""
        return 1 - (1 - _FINAL_ANNEAL) * self.progress


class Algorithm(ABC):
    """The base class of a training method. A subclass defines the `loss`, and may change how moves are explored.

    The trainer does the rest: opponents, optimisers, checkpoints, learning curves, threads and processes.

    Attributes:
        settings: The run's hyperparameters, as attributes.
    """

    uses_critic: ClassVar[bool] = False
    """Whether a critic is trained. A minibatch then has `values`, and advantages by generalised advantage estimation.

    Without a critic, the minibatch's `returns` are the rewards with which the deals ended.
    """

    uses_data: ClassVar[bool] = False
    """Whether it learns from the moves in the argument `data` of `train`, in place of playing.

    Such moves have no returns.
    """

    def __init__(self, settings: Settings) -> None:
        self.settings = settings

    @classmethod
    def recipe(cls, game: Game) -> Mapping[str, Any]:
        """Return the settings for which this method has other defaults than PPO."""
        return {}

    def epsilon(self, schedule: Schedule) -> float | None:
        """Return None to sample moves from the softmax of the logits, or the epsilon of epsilon-greedy play."""
        return None

    @abstractmethod
    def loss(self, batch: Minibatch, schedule: Schedule) -> Tensor:
        """Return the number to minimise. Several threads may call this at once."""

    def teaching(self, batch: Minibatch, schedule: Schedule) -> Tensor:
        """Return a loss for imitating the agent `heuristic`, as a weighted cross-entropy to its moves.

        At the start of a run it applies to all decisions. For the *contracts*, which are the decisions before the first
        card, it stays on with the small weight `guidance`.

        An untrained network loses every game that it declares, and without this loss would learn always to pass. A new
        critic errs the other way: it sees that declarers win long before it sees why, and would teach the policy to bid
        on any hand. So the contracts keep a high weight until the critic has been trained for enough steps.
        """
        guidance = max(schedule.anneal * self.settings.guidance, schedule.inexperience * (self.settings.guidance > 0))
        weights = (guidance * batch.is_contract).clamp(min=schedule.imitation)
        return -batch.mean(weights * batch.heuristic_log_prob)
