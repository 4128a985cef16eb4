"""Some decisions with what the model now makes of them: all that a loss is worked out from.

A decision has only a few legal moves out of hundreds. So logits are not kept as a masked matrix but as one flat vector
with the legal moves of all decisions, one decision after the other.
"""

from functools import cached_property

import torch
from torch import Tensor

from tricklab.envs.self_play import hidden_cards_shape
from tricklab.simulator.compiled.struct import Array

from .buffer import RolloutBuffer, unpacked
from .model import ActorCritic
from .sparse import as_tensor, owners_of

_IMPOSSIBLE = -1e8  # a masked action's log-probability. With -inf, a product with its probability would be NaN


class Minibatch:
    """A minibatch of decisions, as the `loss` of an `Algorithm` or of your own model gets it.

    Unless a property says otherwise, it is a tensor with a row for each decision. Rewards are scaled so that a typical
    one is 1.

    Attributes:
        outputs: All that your own model has returned for these decisions, by name.
        logged: The figures that have been passed to `log`, by name.
    """

    def __init__(self, model: ActorCritic, buffer: RolloutBuffer) -> None:
        self._model, self._buffer, self._interface = model, buffer, model.policy.interface
        self._decisions, self._choices, self._owners = buffer.decisions, buffer.choices, owners_of(buffer, model.device)
        self._forward = model.act(buffer)
        self.outputs, self.logged = self._forward.outputs, dict[str, Tensor]()

    def log(self, **figures: Tensor) -> None:
        """Record some numbers. Their means over the decisions and the iteration go to TensorBoard."""
        with torch.no_grad():
            self.logged |= {name: self.mean(x) if x.ndim else x.detach() for name, x in figures.items()}

    def mean(self, values: Tensor) -> Tensor:
        """Return the weighted mean of a tensor that has a number for each decision. Use it in place of `Tensor.mean`.

        With the setting `kept_share` below 1, training uses only a sample of the decisions. These importance weights
        remove the bias of that sample.
        """
        return (values * self._weights).mean()

    @property
    def embedding(self) -> Tensor:
        """The last hidden layer of the built-in network, with gradients. For your own model it is the observation."""
        return self._forward.embedding

    @property
    def observations(self) -> Tensor:
        """The observation of the player who was to move, as floats."""
        return self._tensor(self._buffer.observations(self._interface)).float()

    @cached_property
    def hidden_cards(self) -> Tensor:
        """Where every card lay, as floats by [decision, place, card], laid out as in `SelfPlay.hidden_cards`.

        Use it as labels, and never as the policy's input.
        """
        places, cards = hidden_cards_shape(self._interface.game)
        return self._tensor(unpacked(self._buffer.hidden, places * cards)).float().view(-1, places, cards)

    @property
    def masks(self) -> Tensor:
        """The action masks as bools by [decision, action], with True for each action that the policy may choose."""
        return self._by_action(torch.ones_like(self._owners, dtype=torch.bool), False)

    @property
    def log_probs(self) -> Tensor:
        """Every action's log-probability by [decision, action], with gradients. A masked action has -1e8."""
        return self._by_action(self._log_probs, _IMPOSSIBLE)

    @property
    def actions(self) -> Tensor:
        """The action that was taken."""
        return self._tensor(self._choices["action"][self._decisions["first"] + self._decisions["sampled"]]).long()

    @property
    def is_contract(self) -> Tensor:
        """Whether the decision is a bid, a bet or any other that comes before the first card is played."""
        return self._tensor(self._decisions["is_contract"])

    @property
    def old_log_prob(self) -> Tensor:
        """The log-probability of the action that was taken, under the policy as it was when it played."""
        return self._tensor(self._decisions["log_prob"])

    @cached_property
    def advantages(self) -> Tensor:
        """The advantages by generalised advantage estimation if there is a critic, and otherwise the `returns`."""
        return self._tensor(self._decisions["advantage"])

    @property
    def returns(self) -> Tensor:
        """The critic's targets if there is a critic, and otherwise the reward that the player got in that deal."""
        return self._tensor(self._decisions["target"])

    @cached_property
    def values(self) -> Tensor:
        """The critic's estimates, with gradients."""
        return self._model.value(self._forward, self._buffer)

    @cached_property
    def expected_regret(self) -> Tensor:
        """The policy's expected loss against the best card under perfect play with open cards, with gradients.

        It is 0 for a decision that the solver has not valued.
        """
        return self._sums(self._log_probs.exp() * self._tensor(self._choices["regret"]))

    @property
    def logit(self) -> Tensor:
        """The logit of the action that was taken, with gradients."""
        return self._of(self._logits, "sampled")

    @property
    def log_prob(self) -> Tensor:
        """The present policy's log-probability of the action that was taken, with gradients."""
        return self._of(self._log_probs, "sampled")

    @property
    def heuristic_log_prob(self) -> Tensor:
        """The present policy's log-probability of the move that the agent `heuristic` would make, with gradients."""
        return self._of(self._log_probs, "default")

    @property
    def is_favourite(self) -> Tensor:
        """Whether no legal action has a higher logit than the one that was taken."""
        return self.logit >= self._highest

    @cached_property
    def entropy(self) -> Tensor:
        """The entropy of the policy over the legal actions, with gradients."""
        return -self._sums(self._log_probs.exp() * self._log_probs)

    @property
    def log_barrier(self) -> Tensor:
        """The mean of minus the log-probabilities of all legal actions, with gradients.

        This is the cross-entropy from the uniform policy. An entropy bonus alone lets a move's probability sink so low
        that it is never tried again. This term prevents that, since it grows without bound as a probability nears 0.
        """
        return -self._sums(self._log_probs) / self._tensor(self._decisions["listed"])

    @property
    def _logits(self) -> Tensor:
        return self._forward.logits

    @cached_property
    def _weights(self) -> Tensor:
        return self._tensor(self._decisions["weight"])

    @cached_property
    def _highest(self) -> Tensor:
        zeros = self._logits.new_zeros(len(self._decisions))
        return zeros.scatter_reduce(0, self._owners, self._logits.detach(), "amax", include_self=False)

    @cached_property
    def _log_probs(self) -> Tensor:
        """A log-softmax within each decision."""
        logits = self._logits - self._highest[self._owners]
        return logits - self._sums(logits.exp()).log().gather(0, self._owners)

    def _by_action(self, by_move: Tensor, masked: float) -> Tensor:
        rows = by_move.new_full((len(self._decisions), self._interface.encoding.actions), masked)
        return rows.index_put((self._owners, self._tensor(self._choices["action"]).long()), by_move)

    def _sums(self, by_move: Tensor) -> Tensor:
        return by_move.new_zeros(len(self._decisions)).index_add(0, self._owners, by_move)

    def _of(self, by_move: Tensor, which: str) -> Tensor:
        return by_move.gather(0, self._tensor(self._decisions["first"] + self._decisions[which]))

    def _tensor(self, values: Array) -> Tensor:
        return as_tensor(values, self._model.device)
