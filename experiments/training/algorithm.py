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
    """How far a run has come.

    Attributes:
        progress: From 0 to 1.
        imitation: The weight of imitating the heuristic. In a run from nothing it falls from 1 to 0, and else it is 0.
        inexperience: Likewise, but it falls with the optimiser's steps, however long the run is to be.
    """

    progress: float
    imitation: float
    inexperience: float = 0.0

    @property
    def anneal(self) -> float:
        """A factor for exploration, which falls from 1 to a fifth over the run."""
        return 1 - (1 - _FINAL_ANNEAL) * self.progress


class Algorithm(ABC):
    """A method of training: a loss, and how the decisions that it learns from come about.

    The trainer does the rest: opponents, optimisers, checkpoints, learning curves, threads and processes.

    Attributes:
        settings: The run's hyperparameters, as attributes.
    """

    uses_critic: ClassVar[bool] = False
    """Whether a minibatch has `values`, and advantages by GAE. Otherwise its `returns` are the deals' own results."""

    uses_data: ClassVar[bool] = False
    """Whether it learns from the moves in `data`, in place of playing. Those have no returns."""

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
        """Return the cross-entropy to the heuristic's moves: at first for all, and lastingly for its contracts.

        A beginner loses every game that it declares, and without this would learn to pass. A new critic errs the other
        way: it sees that declarers win long before it sees why, and would teach the policy to bid on any hand. So the
        contracts are taught firmly until it has taken enough steps.
        """
        guidance = max(schedule.anneal * self.settings.guidance, schedule.inexperience * (self.settings.guidance > 0))
        weights = (guidance * batch.is_contract).clamp(min=schedule.imitation)
        return -batch.mean(weights * batch.heuristic_log_prob)
