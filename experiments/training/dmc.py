"""Deep Monte Carlo, or DMC: the method of DouZero (Zha and others, 2021), which SkatZero uses too.

The network gives a value for each move, and plays epsilon-greedily by them. The value of the move that was made is
regressed on the deal's result, with no critic and no bootstrapping.

A value is a logit times the setting `temperature`. So the network is also a softmax policy, which can search and
advise, and PPO can go on from it.
"""

from collections.abc import Mapping
from typing import Any

import torch
from torch import Tensor

from tricklab.agents.core.registry import training_spec_of
from tricklab.simulator import Game

from .algorithm import Algorithm, Schedule
from .minibatch import Minibatch


class DMC(Algorithm):
    """Deep Monte Carlo: values of moves, regressed on the results of epsilon-greedy self-play."""

    @classmethod
    def recipe(cls, game: Game) -> Mapping[str, Any]:
        """Return the settings that did best in trials at equal time."""
        return {"prior": 0, **training_spec_of(game.name).dmc_recipe}

    def epsilon(self, schedule: Schedule) -> float:
        """Return the share of random moves, which is the setting `epsilon` times `schedule.anneal`."""
        return schedule.anneal * self.settings.epsilon

    def loss(self, batch: Minibatch, schedule: Schedule) -> Tensor:
        """Return the mean squared error of the chosen moves' values, plus the imitation loss of `teaching`."""
        error = torch.nn.functional.mse_loss(self.settings.temperature * batch.logit, batch.returns)
        batch.log(value_loss=error)
        return self.settings.vf_coef * error + self.teaching(batch, schedule)
