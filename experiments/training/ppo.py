"""One iteration of PPO: play, and then learn from each decision once."""

import copy
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import reduce
from itertools import chain
from math import prod
from typing import Any, NamedTuple

import numpy as np
import torch

from tricklab.agents.neural.choices import FEATURE_UNIT, FEATURES
from tricklab.simulator import Game
from tricklab.simulator.compiled.struct import Array

from .clock import Clock
from .config import Settings
from .distributed import ProcessGroup
from .model import Model
from .rollout import RolloutBuffer, RolloutWorker

_FLAT_SHARE = 0.3  # of a run, before the rates fall to 0
_LAST_ENTROPY = 0.2  # as a share of the first
_PART = 2048  # decisions that go through the network at once. More would not stay in the cache
_FEWEST_TABLES = 256  # of a thread. With fewer, it would mostly wait for Python's lock


class Stage(NamedTuple):
    """How far a run has come."""

    done: float
    teaching: float  # the weight of imitating the heuristic


def _met_in(seen: RolloutBuffer, outputs: int) -> tuple[Array, Array]:
    """Above 0 for each input that was ever on, and each output that was ever legal."""
    return seen.observations.max(axis=0), np.bincount(seen.choices["output"], minlength=outputs)


class Learner:
    """Each of its threads plays tables of its own, and works out its share of every minibatch."""

    def __init__(
        self, game: Game, settings: Settings, seed: int, iteration: int, group: ProcessGroup, threads: int = 1
    ) -> None:
        # Once it has freed a block of this size, glibc reuses smaller ones, and spares a page fault for each 4 KB.
        np.empty(31 << 20, np.uint8)
        self.settings, self.group, self.clock = settings, group, Clock()
        self.rng = np.random.default_rng([seed, iteration, group.rank])
        rooms = max(min(threads, settings.tables // _FEWEST_TABLES), 1) if group.device.type == "cpu" else 1
        self.rooms = [RolloutWorker(game, settings, settings.tables // rooms, rng) for rng in self.rng.spawn(rooms)]
        self._pool = ThreadPoolExecutor(rooms, initializer=torch.set_num_threads, initargs=(threads // rooms,))
        self._each: Any = self._pool.map if rooms > 1 else map
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(seed)
            first = self.rooms[0]
            self.model = Model(first.inputs, first.outputs, first.cards, settings, group.device)
        self.past, self.optimisers = copy.deepcopy(self.model), self.model.optimisers()

    def iterate(self, stage: Stage) -> dict[str, float]:
        """Gives the counts of deals and decisions, and the means of the losses."""
        settings, model = self.settings, self.model
        for optimiser, rate in zip(self.optimisers, (settings.muon_rate, settings.adam_rate), strict=True):
            optimiser.param_groups[0]["lr"] = rate * min((1 - stage.done) / (1 - _FLAT_SHARE), 1)

        def play(room: RolloutWorker) -> RolloutBuffer:
            clock = self.clock if room is self.rooms[0] else Clock()
            return room.play(model, self.past, settings.shaping * (1 - stage.done), clock)

        played = list(self._each(play, self.rooms))
        own = [(len(seen.rows), seen.deals, *_met_in(seen, self.rooms[0].outputs)) for seen in played]
        counts, deals, inputs, outputs = zip(*chain(*self.group.gather(own)), strict=True)
        for flags, met in ((model.policy.known_inputs, inputs), (model.policy.known_outputs, outputs)):
            flags[np.flatnonzero(np.max(met, axis=0))] = 1

        # Equal minibatches that use nearly every decision, in parts of few sizes: torch prepares a routine for each.
        steps = max(round(min(counts) * len(played) / settings.minibatch), 1)
        parts = -(-min(counts) // steps // _PART) if model.device.type == "cpu" else 1
        size = min(counts) // steps // max(parts, 1)
        shape = steps, parts, size - size % min(2 ** max(size.bit_length() - 5, 0), 32)
        shares = [self.rng.permutation(seen.rows)[: prod(shape)].reshape(shape) for seen in played]
        losses: Counter[str] = Counter()
        for share in zip(*shares, strict=True) if size else ():
            work = [(stage, seen, np.sort(rows)) for seen, own in zip(played, share, strict=True) for rows in own]
            gradients, found = zip(*self._each(self._gradients, *zip(*work, strict=True)), strict=True)
            self.clock.book("learning")
            self._step(gradients)
            self.clock.book("optimiser")
            losses.update(found[0])
        self.clock.book("learning")
        counted = {"deals": sum(deals), "decisions": prod(shape) * len(counts)}
        return counted | {name: total / steps for name, total in losses.items()}

    def _step(self, gradients: Sequence[Sequence[torch.Tensor]]) -> None:
        means = [reduce(torch.Tensor.add_, parts).div_(len(parts)) for parts in zip(*gradients, strict=True)]
        self.group.average(means)
        for values, mean in zip(self.model.parameters(), means, strict=True):
            values.grad = mean
        torch.nn.utils.clip_grad_norm_(self.model.parameters(), 1.0)
        for optimiser in self.optimisers:
            optimiser.step()

    def _gradients(
        self, stage: Stage, seen: RolloutBuffer, rows: Array
    ) -> tuple[Sequence[torch.Tensor], dict[str, float]]:
        settings, model = self.settings, self.model

        def tensor(values: Array) -> torch.Tensor:
            return torch.from_numpy(np.ascontiguousarray(values)).to(model.device)

        with model.precision():
            heads, embedding = model.policy(model.as_input(seen.observations[rows]))
            values = model.critic(embedding, model.as_input(seen.cards[rows]))

        # The choices of all these decisions, one after the other: `owner` is the decision of each.
        decisions = seen.decisions.take(rows)
        listed = decisions["listed"]
        firsts = listed.cumsum() - listed
        choices = seen.choices.take((decisions["first"] - firsts).repeat(listed) + np.arange(listed.sum()))
        owner, zeros = tensor(np.arange(len(rows)).repeat(listed)), torch.zeros_like(values)
        logits = heads.flatten().gather(0, owner * heads.shape[1] + FEATURES + tensor(choices["output"])).float()
        logits = logits + FEATURE_UNIT * (
            heads[:, :FEATURES].float().index_select(0, owner) * tensor(choices["features"])
        ).sum(1)
        logits = logits - zeros.scatter_reduce(0, owner, logits.detach(), "amax", include_self=False)[owner]
        log_chances = logits - zeros.index_add(0, owner, logits.exp()).log().gather(0, owner)
        chosen, taught = (log_chances.gather(0, tensor(firsts + decisions[name])) for name in ("drawn", "default"))

        advantages = tensor(seen.advantages[rows])
        value_loss = torch.nn.functional.huber_loss(values, tensor(seen.values[rows]) + advantages, delta=3.0)
        advantages = (advantages - advantages.mean()) / (advantages.std(correction=0) + 1e-6)
        ratios = (chosen - tensor(decisions["log_prob"])).exp()
        gain = torch.minimum(
            ratios * advantages, ratios.clamp(1 - settings.clip, 1 + settings.clip) * advantages
        ).mean()
        entropy = -(log_chances.exp() * log_chances).sum() / len(rows)
        # Entropy alone lets a move's chance sink so low that it is never tried again.
        rarity = -(log_chances / tensor(listed.repeat(listed))).sum() / len(rows)
        curiosity = 1 - (1 - _LAST_ENTROPY) * stage.done
        exploring = curiosity * (settings.barrier * rarity - settings.entropy * entropy)
        teaching = (curiosity * settings.guidance * tensor(seen.is_contract[rows])).clamp(min=stage.teaching)
        loss = settings.value_weight * value_loss - gain + exploring - (teaching * taught).mean()

        clipped = ((ratios - 1).abs() > settings.clip).float().mean()
        found = {"value_loss": value_loss.item(), "entropy": entropy.item(), "clipped": clipped.item()}
        return torch.autograd.grad(loss, list(model.parameters())), found
