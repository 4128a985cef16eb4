"""One iteration of any algorithm: take a rollout, and learn from it in minibatches, for a single epoch.

The hidden matrices are optimised by Muon, and the rest by Adam.
"""

import copy
from collections.abc import Sequence
from functools import partial, reduce
from itertools import chain
from math import prod
from typing import Any

import numpy as np
import torch
from torch import Tensor

from tricklab.simulator import InvalidInput
from tricklab.simulator.compiled.struct import Array

from .algorithm import Algorithm, Schedule
from .buffer import RolloutBuffer, unpacked
from .clock import Clock
from .crew import Crew
from .distributed import ProcessGroup
from .minibatch import Minibatch
from .model import ActorCritic
from .muon import Muon
from .policy import Actor
from .sources import Source
from .sparse import compile_layers

_CONSTANT_RATE_SHARE = 0.3  # of a run; after it the learning rates fall to 0
_WARM_UP_RATES = 0.01, 0.002  # a new critic needs these, however gently its policy is to learn
_MAX_GRAD_NORM = 1.0
_CHUNK = 2048  # decisions that go through the network at once. More would not stay in the processor's cache
_SMALLEST_CHUNK = 512  # that is worth another thread


class Learner:
    """The model, its optimisers, and the source of its decisions."""

    def __init__(
        self,
        algorithm: Algorithm,
        policy: Actor,
        source: Source,
        group: ProcessGroup,
        crew: Crew,
        rng: np.random.Generator,
    ) -> None:
        # Once it has freed a block of this size, glibc reuses smaller ones, and spares a page fault for each 4 KB.
        np.empty(31 << 20, np.uint8)
        self.algorithm, self.source, self.group, self.crew, self.rng = algorithm, source, group, crew, rng
        self.settings, self.clock = algorithm.settings, Clock()
        self.model = ActorCritic(policy, self.settings.critic_width if algorithm.uses_critic else None, group.device)
        self._replicas = [self.model.eval()]
        groups = [{"params": own, "kind": kind} for kind, own in self.model.parameter_groups().items()]
        # A checkpoint numbers the parameters in this order.
        matrices, critics_matrices, critics_others, standings, jumps, others = groups
        self.optimisers: list[torch.optim.Optimizer] = [
            Muon([matrices, critics_matrices], self.model.dtype, crew.map),
            torch.optim.Adam([others, critics_others, standings, jumps], fused=group.device.type in ("cpu", "cuda")),
        ]
        source.compile(self.model)
        compile_layers()

    def iterate(self, schedule: Schedule) -> dict[str, float]:
        """Learn from the next rollout. Return the counts of deals and decisions, and the figures to log."""
        self.clock.book("other")
        rollouts = self.source.take(self.model, schedule)
        self.clock.book("playing")
        buffer = RolloutBuffer.joined([rollout.buffer for rollout in rollouts])
        self._note_what_was_met(np.bitwise_or.reduce([rollout.met_inputs for rollout in rollouts]), buffer)
        sizes, deals = zip(*self.group.gather((len(buffer.decisions), sum(x.deals for x in rollouts))), strict=True)
        shape = self._minibatch_shape(min(sizes))
        order = self.rng.permutation(len(buffer.decisions))[: prod(shape)].reshape(shape)
        figures = self._learn(buffer, order, schedule) if order.size else {}
        figures |= self.source.figures(rollouts)
        if self.model.has_values and order.size:
            figures["explained_variance"] = _explained_variance(buffer.decisions)
        return {"deals": sum(deals), "decisions": order.size * len(sizes)} | figures

    def _learn(self, buffer: RolloutBuffer, order: Array, schedule: Schedule) -> dict[str, float]:
        """Take a step for each minibatch, and return the means of what was logged. `order` is a `_minibatch_shape`."""
        settings, logs = self.settings, list[dict[str, Tensor]]()
        is_warming_up = schedule.progress < settings.warm_up and self.model.critic is not None
        usual = settings.muon_rate, settings.adam_rate
        critics = _WARM_UP_RATES if is_warming_up else [settings.critic_pace * rate for rate in usual]
        rates = {
            "matrices": usual[0],
            "others": usual[1],
            "standings": settings.standings_rate,
            "jumps": settings.jump_rate,
        }
        rates |= {"critic's matrices": critics[0], "critic's others": critics[1]}
        for group in (group for optimiser in self.optimisers for group in optimiser.param_groups):
            group["lr"] = rates[group["kind"]] * min((1 - schedule.progress) / (1 - _CONSTANT_RATE_SHARE), 1)
        models = [model.train() for model in self._models(order.shape[1])]
        for chunks in order:
            gradients, logged = zip(
                *self.crew.map(partial(self._gradients, schedule, buffer), models, chunks), strict=True
            )
            self.clock.book("learning")
            self._step(gradients, moves_policy=not is_warming_up)
            self.clock.book("optimiser")
            logs += logged
        self.model.eval()
        return {x: torch.stack([log[x] for log in logs if x in log]).float().mean().item() for x in {*chain(*logs)}}

    def _models(self, wanted: int) -> list[ActorCritic]:
        """Return a model for each chunk. They share their weights. A user's model may not bear two threads."""
        while len(self._replicas) < wanted:
            shared = {id(weights): weights for weights in self.model.parameters()}
            self._replicas.append(copy.deepcopy(self.model, shared) if self.crew.workers > 1 else self.model)
        return self._replicas[:wanted]

    def _gradients(
        self, schedule: Schedule, buffer: RolloutBuffer, model: ActorCritic, rows: Array
    ) -> tuple[Sequence[Tensor], dict[str, Tensor]]:
        """Return the gradient of the loss on some decisions, and the figures to log."""
        batch = Minibatch(model, buffer.take(rows))
        batch.log(loss=(loss := self.algorithm.loss(batch, schedule) + model.policy.own_loss(batch)))
        return torch.autograd.grad(loss, model.trained_weights(), materialize_grads=True), batch.logged

    def _step(self, gradients: Sequence[Sequence[Tensor]], moves_policy: bool) -> None:
        """Average the gradients over chunks and processes, clip them, and let the optimisers step."""
        means = [reduce(Tensor.add, parts) for parts in zip(*gradients, strict=True)]
        means = [total / len(gradients) for total in means] if len(gradients) > 1 else means
        self.group.average(means)
        for parameter, mean in zip(weights := self.model.trained_weights(), means, strict=True):
            parameter.grad = torch.empty_like(parameter).copy_(mean)  # its own memory, laid out as the weights are
        if not torch.nn.utils.clip_grad_norm_(weights, _MAX_GRAD_NORM).isfinite():
            raise InvalidInput(
                "the gradient is not finite; the last checkpoint is kept. Check the loss, or lower the learning rates"
            )
        if not moves_policy:
            self.model.policy.zero_grad()
        for optimiser in self.optimisers:
            optimiser.step()

    def _minibatch_shape(self, rows: int) -> tuple[int, int, int]:
        """Cut some decisions into (minibatches, chunks in each, decisions in each chunk).

        The chunk's size is rounded down by up to a sixteenth, since torch prepares a routine for every size it meets.
        """
        minibatches = max(round(rows / self.settings.minibatch_size), 1)
        chunks = max(
            round(rows / minibatches / _CHUNK), min(self.crew.workers, rows // minibatches // _SMALLEST_CHUNK), 1
        )
        size = rows // minibatches // (chunks := chunks if self.model.device.type == "cpu" else 1)
        return minibatches, chunks, size - size % min(2 ** max(size.bit_length() - 5, 0), 32)

    def _note_what_was_met(self, inputs: Array, buffer: RolloutBuffer) -> None:
        """Mark the inputs that have been on and the outputs that have been legal. In play, it trusts no others."""
        policy: Any = self.model.policy
        own = unpacked(inputs, len(policy.known_inputs)), np.bincount(buffer.choices["output"])
        for seen_inputs, seen_outputs in self.group.gather(own):
            policy.known_inputs[np.flatnonzero(seen_inputs)] = 1
            policy.known_outputs[np.flatnonzero(seen_outputs)] = 1


def _explained_variance(decisions: Array) -> float:
    """Return the share of its targets' variance that the critic foresaw."""
    weights, targets = decisions["weight"], decisions["target"]
    total, left = (
        np.average((x - np.average(x, 0, weights)) ** 2, 0, weights) for x in (targets, targets - decisions["value"])
    )
    return float(1 - left / total) if total else 0.0
