"""Proximal policy optimisation, or PPO (Schulman and others, 2017), in self-play.

It differs from CleanRL's `ppo.py` in these:

- One network plays all seats, and GAE follows each player's own decisions.
- There is a single epoch, since playing costs less than learning.
- The critic also sees the hidden cards. It is used in training alone.
- Where a solver has valued every card, the policy's expected regret is minimised too. That gradient covers all moves
  at once, so it has none of the noise of sampling one.
- Besides the entropy bonus there are a log barrier and a fading imitation of the heuristic.
"""

import torch
from torch import Tensor

from .algorithm import Algorithm, Schedule
from .minibatch import Minibatch

_HUBER_DELTA = 3.0  # in typical scores: the rare games with far higher stakes must not swamp the rest
_MOST_LOG_RATIO = 2.0  # the clipped surrogate has no bound where a bad move has become far likelier


class PPO(Algorithm):
    """Proximal policy optimisation: the clipped surrogate on normalised advantages, and a critic."""

    uses_critic = True

    def loss(self, batch: Minibatch, schedule: Schedule) -> Tensor:
        """Return the sum of the policy's loss, the critic's, the terms for exploration, and the loss of `teaching`."""
        settings, clip = self.settings, self.settings.clip_coef
        advantages = batch.advantages - batch.mean(batch.advantages)
        advantages = advantages / (spread := batch.mean(advantages**2).sqrt() + 1e-6)
        log_ratio = (batch.log_prob - batch.old_log_prob).clamp(max=_MOST_LOG_RATIO)
        ratio = log_ratio.exp()
        pg_loss = -torch.minimum(ratio * advantages, ratio.clamp(1 - clip, 1 + clip) * advantages)
        v_loss = torch.nn.functional.huber_loss(batch.values, batch.returns, reduction="none", delta=_HUBER_DELTA)
        exploration = schedule.anneal * (settings.barrier * batch.log_barrier - settings.ent_coef * batch.entropy)
        batch.log(value_loss=v_loss, entropy=batch.entropy, clipped=((ratio - 1).abs() > clip).float())
        batch.log(approx_kl=ratio - 1 - log_ratio)  # Schulman's estimator, as in CleanRL
        loss = pg_loss + settings.vf_coef * v_loss + exploration
        if settings.solver_coef:
            loss = loss + settings.solver_coef * batch.expected_regret / spread
            batch.log(regret=batch.expected_regret)
        return batch.mean(loss) + self.teaching(batch, schedule)
