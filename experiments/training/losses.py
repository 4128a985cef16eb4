"""The terms of PPO's loss.

A decision has only a few legal moves out of hundreds. So logits are not kept as a masked matrix but as one flat vector
with the legal moves of all decisions, one decision after the other. `Ragged` says which belong together.
"""

from typing import NamedTuple

import torch
from torch import Tensor

from tricklab.agents.neural.choices import FEATURE_UNIT, FEATURES

_HUBER_DELTA = 3.0  # in typical scores: the rare games with far higher stakes must not swamp the rest


class Ragged(NamedTuple):
    """The legal moves of some decisions. All but `decisions` have an entry for each move."""

    decisions: int
    owner: Tensor  # the decision that a move belongs to
    siblings: Tensor  # how many legal moves that decision has
    outputs: Tensor  # the move's own output of the policy
    features: Tensor  # the heuristic's features of the move, in units of FEATURE_UNIT


def log_probs_of(heads: Tensor, moves: Ragged) -> Tensor:
    """Return each legal move's log-probability. Its logit is that of `choices.logit_of`."""
    owner, zeros = moves.owner, heads.new_zeros(moves.decisions, dtype=torch.float32)
    logits = heads.flatten().gather(0, owner * heads.shape[1] + FEATURES + moves.outputs).float()
    logits = logits + FEATURE_UNIT * (heads[:, :FEATURES].float().index_select(0, owner) * moves.features).sum(1)
    # A log-softmax within each decision.
    logits = logits - zeros.scatter_reduce(0, owner, logits.detach(), "amax", include_self=False)[owner]
    return logits - zeros.index_add(0, owner, logits.exp()).log().gather(0, owner)


def policy_loss(log_prob: Tensor, old_log_prob: Tensor, advantages: Tensor, clip_coef: float) -> tuple[Tensor, Tensor]:
    """Return PPO's clipped surrogate loss on normalised advantages, and the fraction of ratios that were clipped."""
    advantages = (advantages - advantages.mean()) / (advantages.std(correction=0) + 1e-6)
    ratio = (log_prob - old_log_prob).exp()
    surrogate = torch.minimum(ratio * advantages, ratio.clamp(1 - clip_coef, 1 + clip_coef) * advantages)
    return -surrogate.mean(), ((ratio - 1).abs() > clip_coef).float().mean()


def value_loss(values: Tensor, returns: Tensor) -> Tensor:
    """Return the critic's Huber loss."""
    return torch.nn.functional.huber_loss(values, returns, delta=_HUBER_DELTA)


def entropy(log_probs: Tensor, moves: Ragged) -> Tensor:
    """Return the mean entropy of the decisions."""
    return -(log_probs.exp() * log_probs).sum() / moves.decisions


def log_barrier(log_probs: Tensor, moves: Ragged) -> Tensor:
    """Return the cross-entropy from the uniform policy.

    An entropy bonus alone lets a move's probability sink so low that it is never tried again. This grows without bound.
    """
    return -(log_probs / moves.siblings).sum() / moves.decisions
