"""One iteration of PPO: play, and then learn from each decision once."""

import copy
from collections import Counter
from typing import Any, NamedTuple

import numpy as np
import torch

from tricklab.simulator import Game
from tricklab.simulator.compiled.struct import Array

from .clock import Clock
from .experience import Experience, Tables
from .model import Model
from .settings import Settings
from .team import Team

_FLAT_SHARE = 0.3  # of a run, before the rates fall to 0
_LAST_ENTROPY = 0.2  # as a share of the first


class Stage(NamedTuple):
    """How far a run has come."""

    done: float
    teaching: float  # the weight of imitating the heuristic


class Learner:
    def __init__(self, game: Game, settings: Settings, seed: int, iteration: int, team: Team) -> None:
        # Once it has freed a block of this size, glibc reuses smaller ones, and spares a page fault for each 4 KB.
        np.empty(31 << 20, np.uint8)
        self.settings, self.team, self.clock = settings, team, Clock()
        self.rng = np.random.default_rng([seed, iteration, team.rank])
        self.tables = tables = Tables(game, settings, self.rng)
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(seed)
            self.model = Model(tables.inputs, tables.outputs, tables.cards, settings, team.device)
        self.past, self.optimisers = copy.deepcopy(self.model), self.model.optimisers()

    def iterate(self, stage: Stage) -> dict[str, float]:
        """Gives the counts of deals and decisions, and the means of the losses."""
        settings, policy = self.settings, self.model.policy
        for optimiser, rate in zip(self.optimisers, (settings.muon_rate, settings.adam_rate), strict=True):
            optimiser.param_groups[0]["lr"] = rate * min((1 - stage.done) / (1 - _FLAT_SHARE), 1)
        seen = self.tables.play(
            self.model, self.past, settings.shaping * (1 - stage.done), stage.teaching > 0, self.clock
        )

        shares = self.team.gather((len(seen.rows), seen.deals, seen.observations.max(axis=0), seen.masks.max(axis=0)))
        counts, deals, inputs, outputs = zip(*shares, strict=True)
        for known, met in ((policy.known_inputs, inputs), (policy.known_outputs, outputs)):
            known[np.flatnonzero(np.max(met, axis=0))] = 1
        size = min(settings.minibatch, *counts)
        batches: Any = (
            self.rng.permutation(seen.rows)[: min(counts) // max(size, 1) * size].reshape(-1, size) if size else []
        )
        losses: Counter[str] = Counter()
        for rows in batches:
            losses.update(self._learn(seen, np.sort(rows), stage))
        self.clock.book("learning")
        return {"deals": sum(deals), "decisions": sum(counts)} | {name: x / len(batches) for name, x in losses.items()}

    def _learn(self, seen: Experience, rows: Array, stage: Stage) -> dict[str, float]:
        settings, model = self.settings, self.model

        def column(values: Array) -> torch.Tensor:
            return torch.from_numpy(values[rows]).to(model.device)

        with model.precision():
            logits, features = model.policy(model.as_input(seen.observations[rows]))
            values = model.critic(features, model.as_input(seen.cards[rows]))

        # Few outputs are legal, so only those are kept: `owner` is the row of each.
        owner, output = (
            torch.from_numpy(part).to(model.device) for part in np.nonzero(seen.masks[rows].view(np.bool_))
        )
        legal, zeros = logits[owner, output].float(), torch.zeros_like(values)
        legal = legal - zeros.scatter_reduce(0, owner, legal.detach(), "amax", include_self=False)[owner]
        log_chances = legal - zeros.index_add(0, owner, legal.exp()).log()[owner]
        chosen = log_chances[output == column(seen.outputs)[owner]]

        advantages = column(seen.advantages)
        value_loss = torch.nn.functional.huber_loss(values, column(seen.values) + advantages, delta=3.0)
        advantages = (advantages - advantages.mean()) / (advantages.std(correction=0) + 1e-6)
        ratios = (chosen - column(seen.log_chances)).exp()
        gain = torch.minimum(
            ratios * advantages, ratios.clamp(1 - settings.clip, 1 + settings.clip) * advantages
        ).mean()
        entropy = -(log_chances.exp() * log_chances).sum() / len(rows)
        # Entropy alone lets a move's chance sink so low that it is never tried again.
        rarity = -(log_chances / owner.bincount()[owner]).sum() / len(rows)
        curiosity = 1 - (1 - _LAST_ENTROPY) * stage.done
        loss = (
            settings.value_weight * value_loss
            - gain
            + curiosity * (settings.barrier * rarity - settings.entropy * entropy)
        )
        if teaching := max(stage.teaching, curiosity * settings.guidance):
            loss = loss - teaching * log_chances[output == column(seen.lessons)[owner]].sum() / len(rows)

        model.zero_grad()
        loss.backward()
        self.team.average([values.grad for values in model.parameters() if values.grad is not None])
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        for optimiser in self.optimisers:
            optimiser.step()
        clipped = ((ratios - 1).abs() > settings.clip).float().mean()
        return {"value_loss": value_loss.item(), "entropy": entropy.item(), "clipped": clipped.item()}
