"""Some decisions with what the model now makes of them: all that a loss is worked out from.

A decision has only a few legal moves out of hundreds. So logits are not kept as a masked matrix but as one flat vector
with the legal moves of all decisions, one decision after the other.
"""

from functools import cached_property

import numpy as np
import torch
from torch import Tensor

from tricklab.agents.neural.choices import FEATURE_UNIT, FEATURES
from tricklab.simulator.compiled.struct import Array

from .buffer import RolloutBuffer
from .model import ActorCritic


class Minibatch:
    """Some decisions, as an `Algorithm` or a model's own `loss` gets them. Unless a property says otherwise, it is a
    tensor with a row for each decision. Rewards are in units of a typical score.

    Attributes:
        outputs: By name, all that a user's model has returned for these decisions.
        logged: What `log` has been given.
    """

    def __init__(self, model: ActorCritic, buffer: RolloutBuffer, rows: Array) -> None:
        self._model, self._buffer, self._rows = model, buffer, rows
        self._decisions = buffer.decisions.take(rows)
        counts = self._decisions["listed"]
        self._firsts = counts.cumsum() - counts
        places = (self._decisions["first"] - self._firsts).repeat(counts) + np.arange(counts.sum())
        self._choices, self._owners = buffer.choices.take(places), self._tensor(np.arange(len(rows)).repeat(counts))
        with model.autocast():
            self._forward = model.act(buffer.observations[rows])
        self.outputs, self.logged = self._forward.outputs, dict[str, float]()

    def log(self, **figures: Tensor) -> None:
        """Record some numbers. Their means over the decisions and the iteration go to TensorBoard."""
        self.logged |= {name: (self.mean(figure) if figure.ndim else figure).item() for name, figure in figures.items()}

    def mean(self, values: Tensor) -> Tensor:
        """Return the mean of a number for each decision. It undoes the bias if `kept_share` has left some out."""
        weights = self._buffer.weights
        return (values if weights is None else values * self._tensor(weights[self._rows])).mean()

    @property
    def embedding(self) -> Tensor:
        """Our network's last hidden layer, with gradients. For a user's model, the observation."""
        return self._forward.embedding

    @property
    def observations(self) -> Tensor:
        """What the mover knew, as floats."""
        return self._tensor(self._buffer.observations[self._rows]).float()

    @cached_property
    def hidden_cards(self) -> Tensor:
        """Where every card lay, as floats by [decision, place, card]: see `SelfPlay.hidden_cards`. For labels alone."""
        return self._tensor(self._buffer.hidden_cards[self._rows]).float()

    @property
    def actions(self) -> Tensor:
        """The action that was taken."""
        return self._tensor(self._choices["action"][self._firsts + self._decisions["sampled"]]).long()

    @property
    def is_contract(self) -> Tensor:
        """Whether it is a bid, a bet or another decision before the first lead."""
        return self._tensor(self._buffer.is_contract[self._rows])

    @property
    def old_log_prob(self) -> Tensor:
        """The log-probability with which the action was taken."""
        return self._tensor(self._decisions["log_prob"])

    @cached_property
    def advantages(self) -> Tensor:
        """By GAE where there is a critic, and otherwise the same as the `returns`."""
        return self._tensor(self._buffer.advantages[self._rows])

    @property
    def returns(self) -> Tensor:
        """With a critic its targets. Otherwise the mover's reward in that deal: the lead over the table."""
        return self._tensor(self._buffer.values[self._rows]) + self.advantages

    @property
    def values(self) -> Tensor:
        """The critic's estimates, with gradients."""
        with self._model.autocast():
            assert self._buffer.critic_features is not None
            seen = (hidden[self._rows] for hidden in (self._buffer.hidden_cards, self._buffer.critic_features))
            return self._model.value(self._forward, *seen)

    @cached_property
    def expected_regret(self) -> Tensor:
        """What the policy loses to the best card under perfect play, with gradients. 0 where that was not solved."""
        if (regrets := self._buffer.regrets) is None:
            return self._sums(0 * self._log_probs)
        actions, cards = self._choices["action"], regrets.shape[1]
        by_move = regrets[self._rows.repeat(self._decisions["listed"]), np.minimum(actions, cards - 1)]
        return self._sums(self._log_probs.exp() * self._tensor(by_move * (actions < cards)))

    @property
    def logit(self) -> Tensor:
        """The logit of the action that was taken, with gradients."""
        return self._of(self._logits, "sampled")

    @property
    def log_prob(self) -> Tensor:
        """Its log-probability among the legal actions, with gradients."""
        return self._of(self._log_probs, "sampled")

    @property
    def heuristic_log_prob(self) -> Tensor:
        """That of the heuristic's move, with gradients."""
        return self._of(self._log_probs, "default")

    @property
    def is_favourite(self) -> Tensor:
        """Whether no legal action has a higher logit than the one that was taken."""
        return self.logit >= self._highest

    @cached_property
    def entropy(self) -> Tensor:
        """The policy's, with gradients."""
        return -self._sums(self._log_probs.exp() * self._log_probs)

    @property
    def log_barrier(self) -> Tensor:
        """The cross-entropy from the uniform policy, with gradients.

        An entropy bonus alone lets a move's probability sink so low that it is never tried again. This has no bound.
        """
        return -self._sums(self._log_probs) / self._tensor(self._decisions["listed"])

    @cached_property
    def _logits(self) -> Tensor:
        """Each legal move's, as `choices.logit_of` has it."""
        heads, owners = self._forward.head, self._owners
        logits = heads.flatten().gather(0, owners * heads.shape[1] + FEATURES + self._tensor(self._choices["output"]))
        weights = heads[:, :FEATURES].float().index_select(0, owners)
        return logits.float() + FEATURE_UNIT * (weights * self._tensor(self._choices["features"])).sum(1)

    @cached_property
    def _highest(self) -> Tensor:
        zeros = self._logits.new_zeros(len(self._rows))
        return zeros.scatter_reduce(0, self._owners, self._logits.detach(), "amax", include_self=False)

    @cached_property
    def _log_probs(self) -> Tensor:
        """A log-softmax within each decision."""
        logits = self._logits - self._highest[self._owners]
        return logits - self._sums(logits.exp()).log().gather(0, self._owners)

    def _sums(self, by_move: Tensor) -> Tensor:
        return by_move.new_zeros(len(self._rows)).index_add(0, self._owners, by_move)

    def _of(self, by_move: Tensor, which: str) -> Tensor:
        return by_move.gather(0, self._tensor(self._firsts + self._decisions[which]))

    def _tensor(self, values: Array) -> Tensor:
        return torch.from_numpy(np.ascontiguousarray(values)).to(self._model.device)
