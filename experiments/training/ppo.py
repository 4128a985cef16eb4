"""Proximal policy optimisation, or PPO (Schulman and others, 2017), in self-play.

An iteration collects a rollout, and then learns from it in minibatches. It differs from CleanRL's `ppo.py` in these:

- One network plays all seats, and GAE follows each player's own decisions.
- There is a single epoch, since playing costs less than learning.
- The critic also sees the hidden cards. It is used in training alone.
- Besides the entropy bonus there are a log barrier and a fading imitation of the heuristic.
- The hidden matrices are optimised by Muon, and the rest by Adam.
- Threads each play their own tables, and work out their share of every minibatch's gradient.
"""

import copy
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial, reduce
from itertools import chain
from math import prod
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from tricklab.agents.core.weights import Weights
from tricklab.simulator import Game
from tricklab.simulator.compiled.struct import Array

from . import losses
from .clock import Clock
from .config import Settings
from .distributed import ProcessGroup
from .model import ActorCritic
from .rollout import RolloutBuffer, RolloutWorker

_CONSTANT_RATE_SHARE = 0.3  # of a run; after it the learning rates fall to 0
_FINAL_ANNEAL = 0.2  # what is left of the entropy bonus, the barrier and the guidance at the end
_MAX_GRAD_NORM = 1.0
_CHUNK = 2048  # decisions that go through the network at once. More would not stay in the processor's cache
_FEWEST_ENVS = 256  # of a thread. With fewer, it would mostly wait for Python's lock


class Schedule(NamedTuple):
    """How far a run has come."""

    progress: float  # from 0 to 1
    imitation: float  # the weight of imitating the heuristic


class PPO:
    """The model, its optimisers and its rollout workers. `heuristic` gives the features of the moves."""

    def __init__(
        self,
        game: Game,
        settings: Settings,
        heuristic: Weights,
        seed: int,
        iteration: int,
        group: ProcessGroup,
        threads: int = 1,
    ) -> None:
        # Once it has freed a block of this size, glibc reuses smaller ones, and spares a page fault for each 4 KB.
        np.empty(31 << 20, np.uint8)
        self.settings, self.heuristic, self.group, self.clock = settings, heuristic, group, Clock()
        self.rng = np.random.default_rng([seed, iteration, group.rank])
        count = max(min(threads, settings.num_envs // _FEWEST_ENVS), 1) if group.device.type == "cpu" else 1
        self.workers = [
            RolloutWorker(game, settings, heuristic, settings.num_envs // count, rng) for rng in self.rng.spawn(count)
        ]
        self._pool = ThreadPoolExecutor(count, initializer=torch.set_num_threads, initargs=(threads // count,))
        self._map: Any = self._pool.map if count > 1 else map
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(seed)
            first = self.workers[0]
            self.model = ActorCritic(first.inputs, first.outputs, first.hidden_inputs, settings, group.device)
        self.past, self.optimisers = copy.deepcopy(self.model), self.model.optimisers()

    def iterate(self, schedule: Schedule) -> dict[str, float]:
        """Collect one rollout and learn from it. Return the counts of deals and decisions, and the mean losses."""
        settings = self.settings
        for optimiser, rate in zip(self.optimisers, (settings.muon_rate, settings.adam_rate), strict=True):
            optimiser.param_groups[0]["lr"] = rate * min((1 - schedule.progress) / (1 - _CONSTANT_RATE_SHARE), 1)

        buffers = list(self._map(partial(self._collect, settings.shaping * (1 - schedule.progress)), self.workers))
        self._note_what_was_met(buffers)
        sizes, deals = zip(*chain(*self.group.gather([(len(b.rows), b.deals) for b in buffers])), strict=True)

        shape = minibatches, _, chunk_size = self._minibatch_shape(min(sizes))
        shuffled = [self.rng.permutation(buffer.rows)[: prod(shape)].reshape(shape) for buffer in buffers]
        totals: Counter[str] = Counter()
        for minibatch in range(minibatches if chunk_size else 0):
            owners = [buffer for buffer, rows in zip(buffers, shuffled, strict=True) for _ in rows[minibatch]]
            chunks = [np.sort(chunk) for rows in shuffled for chunk in rows[minibatch]]
            gradients, logged = zip(*self._map(partial(self._gradients, schedule), owners, chunks), strict=True)
            self.clock.book("learning")
            self._step(gradients)
            self.clock.book("optimiser")
            totals.update(logged[0])
        self.clock.book("learning")
        counts = {"deals": sum(deals), "decisions": prod(shape) * len(sizes)}
        return counts | {name: total / minibatches for name, total in totals.items()}

    def _collect(self, shaping: float, worker: RolloutWorker) -> RolloutBuffer:
        with self.model.autocast():
            return worker.collect(self.model, self.past, shaping, self.clock if worker is self.workers[0] else Clock())

    def _gradients(
        self, schedule: Schedule, buffer: RolloutBuffer, rows: Array
    ) -> tuple[Sequence[Tensor], dict[str, float]]:
        """Return the gradient of the loss on some decisions, and the figures to log."""
        settings, model, tensor = self.settings, self.model, self._tensor
        decisions = buffer.decisions.take(rows)
        moves, firsts = self._legal_moves(buffer, decisions)
        with model.autocast():
            heads, embedding = model.act(buffer.observations[rows])
            values = model.value(embedding, buffer.hidden_cards[rows])

        log_probs = losses.log_probs_of(heads, moves)
        log_prob = log_probs.gather(0, tensor(firsts + decisions["sampled"]))
        heuristic_log_prob = log_probs.gather(0, tensor(firsts + decisions["default"]))
        advantages = tensor(buffer.advantages[rows])
        returns = tensor(buffer.values[rows]) + advantages

        pg_loss, clipfrac = losses.policy_loss(log_prob, tensor(decisions["log_prob"]), advantages, settings.clip_coef)
        v_loss, entropy = losses.value_loss(values, returns), losses.entropy(log_probs, moves)
        anneal = 1 - (1 - _FINAL_ANNEAL) * schedule.progress
        exploration = anneal * (settings.barrier * losses.log_barrier(log_probs, moves) - settings.ent_coef * entropy)
        imitation = (anneal * settings.guidance * tensor(buffer.is_contract[rows])).clamp(min=schedule.imitation)
        loss = settings.vf_coef * v_loss + pg_loss + exploration - (imitation * heuristic_log_prob).mean()

        logged = {"value_loss": v_loss.item(), "entropy": entropy.item(), "clipped": clipfrac.item()}
        return torch.autograd.grad(loss, list(model.parameters())), logged

    def _step(self, gradients: Sequence[Sequence[Tensor]]) -> None:
        """Average the gradients over chunks and processes, clip them, and let the optimisers step."""
        means = [reduce(Tensor.add_, parts).div_(len(parts)) for parts in zip(*gradients, strict=True)]
        self.group.average(means)
        for parameter, mean in zip(self.model.parameters(), means, strict=True):
            parameter.grad = mean
        torch.nn.utils.clip_grad_norm_(self.model.parameters(), _MAX_GRAD_NORM)
        for optimiser in self.optimisers:
            optimiser.step()

    def _minibatch_shape(self, rows: int) -> tuple[int, int, int]:
        """Cut each worker's `rows` decisions into (minibatches, chunks in each, decisions in each chunk).

        The chunk's size is rounded down by up to a sixteenth, since torch prepares a routine for every size it meets.
        """
        minibatches = max(round(rows * len(self.workers) / self.settings.minibatch_size), 1)
        chunks = -(-rows // minibatches // _CHUNK) if self.model.device.type == "cpu" else 1
        size = rows // minibatches // max(chunks, 1)
        return minibatches, chunks, size - size % min(2 ** max(size.bit_length() - 5, 0), 32)

    def _legal_moves(self, buffer: RolloutBuffer, decisions: Array) -> tuple[losses.Ragged, Array]:
        """Gather the legal moves of some decisions. Also return where each decision's begin."""
        counts = decisions["listed"]
        firsts = counts.cumsum() - counts
        choices = buffer.choices.take((decisions["first"] - firsts).repeat(counts) + np.arange(counts.sum()))
        columns = np.arange(len(counts)).repeat(counts), counts.repeat(counts), choices["output"], choices["features"]
        return losses.Ragged(len(counts), *map(self._tensor, columns)), firsts

    def _note_what_was_met(self, buffers: Sequence[RolloutBuffer]) -> None:
        """Mark the inputs that have been on and the outputs that have been legal. In play, it trusts no others."""
        policy, outputs = self.model.policy, self.workers[0].outputs
        own = [(b.observations.max(axis=0), np.bincount(b.choices["output"], minlength=outputs)) for b in buffers]
        for seen_inputs, seen_outputs in chain(*self.group.gather(own)):
            policy.known_inputs[np.flatnonzero(seen_inputs)] = 1
            policy.known_outputs[np.flatnonzero(seen_outputs)] = 1

    def _tensor(self, values: Array) -> Tensor:
        return torch.from_numpy(np.ascontiguousarray(values)).to(self.model.device)
