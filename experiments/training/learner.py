"""One iteration of any algorithm: collect decisions, and then learn from them in minibatches, for a single epoch.

The hidden matrices are optimised by Muon, and the rest by Adam. Threads each play their own tables, and work out their
share of every minibatch's gradient.
"""

import copy
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial, reduce
from itertools import chain
from math import prod
from typing import Any

import numpy as np
import torch
from torch import Tensor

from tricklab.agents import Agent
from tricklab.agents.neural.network import StoredNetwork
from tricklab.simulator import InvalidInput
from tricklab.simulator.compiled.struct import Array
from tricklab.simulator.model.internals import spec_of

from .acting import Acting
from .algorithm import Algorithm, Schedule
from .buffer import RolloutBuffer, important_sample
from .clock import Clock
from .decisions import Interface
from .demonstrations import Demonstrations, as_buffer
from .distributed import ProcessGroup
from .minibatch import Minibatch
from .model import Actor, ActorCritic
from .own_model import blamed
from .rollout import Behaviour, RolloutWorker
from .seating import LEARNER, PAST

_CONSTANT_RATE_SHARE = 0.3  # of a run; after it the learning rates fall to 0
_WARM_UP_RATES = 0.01, 0.002  # a new critic needs these, however gently its policy is to learn
_MAX_GRAD_NORM = 1.0
_CHUNK = 2048  # decisions that go through the network at once. More would not stay in the processor's cache
_FEWEST_ENVS = 256  # of a thread. With fewer, it would mostly wait for Python's lock


class Learner:
    """The model, its optimisers, and where its decisions come from.

    Args:
        source: Demonstrations to learn from, or an agent to play against. Without one it is self-play.
    """

    def __init__(
        self,
        algorithm: Algorithm,
        interface: Interface,
        policy: Actor,
        group: ProcessGroup,
        rng: np.random.Generator,
        threads: int = 1,
        source: Demonstrations | Agent | None = None,
    ) -> None:
        # Once it has freed a block of this size, glibc reuses smaller ones, and spares a page fault for each 4 KB.
        np.empty(31 << 20, np.uint8)
        self.algorithm, self.interface, self.group, self.rng, self.clock = algorithm, interface, group, rng, Clock()
        self.settings = settings = algorithm.settings
        self.demonstrations = source if isinstance(source, Demonstrations) else None
        opponent = source if isinstance(source, Agent) else None
        # A user's model or agent may not bear being called from several threads. Those then help with its matrices.
        is_shared = interface.has_features and group.device.type == "cpu" and (opponent is None or opponent.thread_safe)
        count = max(min(threads, settings.num_envs // _FEWEST_ENVS), 1) if is_shared else 1
        self.workers = [
            RolloutWorker(interface, settings, settings.num_envs // count, own, opponent)
            for own in rng.spawn(0 if self.demonstrations else count)
        ]
        self._pool = ThreadPoolExecutor(count, initializer=torch.set_num_threads, initargs=(threads // count,))
        self._map: Any = self._pool.map if len(self.workers) > 1 else map
        critic_width = settings.critic_width if algorithm.uses_critic else None
        self.model = ActorCritic(policy, interface, critic_width, group.device).eval()
        self._past, self.optimisers = copy.deepcopy(self.model), self.model.optimisers()

    def seat_past(self, network: StoredNetwork) -> None:
        """Let an earlier network of this run take its share of the seats from now on."""
        self._past.policy.load_network(network)

    def iterate(self, schedule: Schedule) -> dict[str, float]:
        """Collect decisions and learn from them. Return the counts of deals and decisions, and the mean losses."""
        settings = self.settings
        is_warming_up = schedule.progress < settings.warm_up and self.model.critic is not None
        rates = _WARM_UP_RATES if is_warming_up else (settings.muon_rate, settings.adam_rate)
        for optimiser, rate in zip(self.optimisers, rates, strict=True):
            optimiser.param_groups[0]["lr"] = rate * min((1 - schedule.progress) / (1 - _CONSTANT_RATE_SHARE), 1)

        buffers = self._collect(schedule)
        self._note_what_was_met(buffers)
        if settings.kept_share < 1 and self.algorithm.uses_critic:
            buffers = [
                important_sample(b, settings.kept_share, self.rng, settings.solver_coef) if len(b.rows) else b
                for b in buffers
            ]
        sizes, deals = zip(*chain(*self.group.gather([(len(b.rows), b.deals) for b in buffers])), strict=True)

        shape = minibatches, _, chunk_size = self._minibatch_shape(min(sizes), len(buffers))
        shuffled = [self.rng.permutation(buffer.rows)[: prod(shape)].reshape(shape) for buffer in buffers]
        totals: Counter[str] = Counter()
        self.model.train()
        for minibatch in range(minibatches if chunk_size else 0):
            owners = [buffer for buffer, rows in zip(buffers, shuffled, strict=True) for _ in rows[minibatch]]
            chunks = [np.sort(chunk) for rows in shuffled for chunk in rows[minibatch]]
            gradients, logged = zip(*self._map(partial(self._gradients, schedule), owners, chunks), strict=True)
            self.clock.book("learning")
            self._step(gradients, moves_policy=not is_warming_up)
            self.clock.book("optimiser")
            totals.update(logged[0])
        self.model.eval()
        self.clock.book("learning")
        counts = {"deals": sum(deals), "decisions": prod(shape) * len(sizes)}
        return counts | {name: total / minibatches for name, total in totals.items()}

    @torch.inference_mode()
    def accuracy(self) -> list[dict[str, Any]]:
        """Return for each kind of decision how often the model's favourite is the move of a held-out demonstration."""
        if self.demonstrations is None:
            return []
        buffer, phases = as_buffer(self.interface, held_out := self.demonstrations.held_out), held_out.views["phase"]
        chunks = np.array_split(buffer.rows, -(-len(buffer.rows) // _CHUNK))
        is_right = torch.cat([Minibatch(self.model, buffer, rows).is_favourite for rows in chunks]).cpu().numpy()
        return [
            {"kind": kind, "decisions": len(own), "accuracy": round(float(own.mean()), 4)}
            for phase, kind in enumerate(spec_of(self.interface.game).phases)
            if len(own := is_right[phases == phase])
        ]

    def _collect(self, schedule: Schedule) -> list[RolloutBuffer]:
        settings = self.settings
        if self.demonstrations:
            return [as_buffer(self.interface, self.demonstrations.draw(settings.num_envs * settings.num_steps))]
        behaviour = Behaviour(settings.shaping * (1 - schedule.progress), self.algorithm.epsilon(schedule))

        models = {LEARNER: self.model, PAST: self._past}
        layers = {mover: model.in_integers(self.interface) for mover, model in models.items()}

        def play(worker: RolloutWorker) -> RolloutBuffer:
            actors = {mover: Acting(model, layers[mover]) for mover, model in models.items()}
            with self.model.autocast():
                return worker.collect(
                    self.model, actors, behaviour, self.clock if worker is self.workers[0] else Clock()
                )

        return list(self._map(play, self.workers))

    def _gradients(
        self, schedule: Schedule, buffer: RolloutBuffer, rows: Array
    ) -> tuple[Sequence[Tensor], dict[str, float]]:
        """Return the gradient of the loss on some decisions, and the figures to log."""
        batch = Minibatch(self.model, buffer, rows)
        with blamed("the loss has failed"):
            batch.log(loss=(loss := self.algorithm.loss(batch, schedule) + self.model.policy.own_loss(batch)))
            return torch.autograd.grad(loss, self.model.trained_weights(), materialize_grads=True), batch.logged

    def _step(self, gradients: Sequence[Sequence[Tensor]], moves_policy: bool) -> None:
        """Average the gradients over chunks and processes, clip them, and let the optimisers step."""
        means = [reduce(Tensor.add, parts).div(len(parts)) for parts in zip(*gradients, strict=True)]
        self.group.average(means)
        for parameter, mean in zip(weights := self.model.trained_weights(), means, strict=True):
            parameter.grad = mean
        if not torch.nn.utils.clip_grad_norm_(weights, _MAX_GRAD_NORM).isfinite():
            raise InvalidInput(
                "the gradient is not finite; the last checkpoint stands. Check the loss, or lower the rates"
            )
        if not moves_policy:
            self.model.policy.zero_grad()
        for optimiser in self.optimisers:
            optimiser.step()

    def _minibatch_shape(self, rows: int, buffers: int) -> tuple[int, int, int]:
        """Cut each buffer's `rows` decisions into (minibatches, chunks in each, decisions in each chunk).

        The chunk's size is rounded down by up to a sixteenth, since torch prepares a routine for every size it meets.
        """
        minibatches = max(round(rows * buffers / self.settings.minibatch_size), 1)
        chunks = -(-rows // minibatches // _CHUNK) if self.model.device.type == "cpu" else 1
        size = rows // minibatches // max(chunks, 1)
        return minibatches, chunks, size - size % min(2 ** max(size.bit_length() - 5, 0), 32)

    def _note_what_was_met(self, buffers: Sequence[RolloutBuffer]) -> None:
        """Mark the inputs that have been on and the outputs that have been legal. In play, it trusts no others."""
        policy, own = self.model.policy, [(b.met_inputs, np.bincount(b.choices["output"])) for b in buffers]
        for seen_inputs, seen_outputs in chain(*self.group.gather(own)):
            policy.known_inputs[np.flatnonzero(seen_inputs)] = 1
            policy.known_outputs[np.flatnonzero(seen_outputs)] = 1
