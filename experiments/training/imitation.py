"""Imitation, or behavioural cloning: the network learns to make the moves of recorded games or of an agent."""

from collections.abc import Mapping
from typing import Any

from torch import Tensor

from tricklab.simulator import Game

from .algorithm import Algorithm, Schedule
from .minibatch import Minibatch


class Imitation(Algorithm):
    """Behavioural cloning: the cross-entropy to the moves in `data`."""

    uses_data = True

    @classmethod
    def recipe(cls, game: Game) -> Mapping[str, Any]:
        """Return this method's default settings.

        Iterations are short, since the agent that is imitated may be slow. Minibatches are small, since labels are less
        noisy than rewards.
        """
        return {"num_steps": 16, "minibatch_size": 1024, "evaluations": 10}

    def loss(self, batch: Minibatch, schedule: Schedule) -> Tensor:
        """Return the cross-entropy."""
        batch.log(entropy=batch.entropy)
        return -batch.log_prob.mean()
