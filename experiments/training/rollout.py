"""Self-play for the trainer: who sits at the tables, what they did, and how well it turned out."""

from typing import NamedTuple

import numpy as np
import torch

from tricklab.agents.core.decisions import phases_of
from tricklab.agents.core.registry import heuristic_weights, training_spec_of
from tricklab.agents.neural.choices import MAX_CHOICES
from tricklab.envs.self_play import MixedSelfPlay
from tricklab.simulator import Game
from tricklab.simulator.compiled.jit import kernel
from tricklab.simulator.compiled.struct import Array, Struct, copy_records, field, join_records, scratch
from tricklab.simulator.core.state import MAX_PLAYERS
from tricklab.simulator.model.internals import states_of

from .clock import Clock
from .config import Settings
from .decisions import CHOICE, DECISION, draw_actions, note_choices
from .model import Model

_LEARNER, _HEURISTIC, _PAST = range(3)
_TEMPLATES, _OTHER_RULE_SETS = 8192, 256


class RolloutBuffer(NamedTuple):
    """A row for each decision, and the `rows` of those to learn from."""

    observations: Array
    cards: Array  # hidden, for the critic
    decisions: Array  # of `DECISION`
    values: Array
    advantages: Array
    is_contract: Array
    choices: Array  # of `CHOICE`: those of all decisions, one after the other
    rows: Array
    deals: int


def _mixed_templates(game: Game, settings: Settings, rng: np.random.Generator) -> Array:
    spec = training_spec_of(game.name)
    sizes, others = spec.other_tables(game), [spec.random_rules(rng) for _ in range(_OTHER_RULE_SETS)]
    usual, resized = 1 - settings.other_rules, settings.other_tables * bool(sizes)
    shares = [usual * (1 - resized), *[usual * resized / max(len(sizes), 1)] * len(sizes)]
    shares += [settings.other_rules / len(others)] * len(others)
    parts = []
    for rules, wanted in zip([game, *sizes, *others], rng.multinomial(_TEMPLATES, shares), strict=True):
        if wanted:
            templates = spec.templates(rules)
            parts.append(templates[rng.permutation(len(templates))[np.arange(wanted) % len(templates)]])
    return join_records(parts)


class _Following(Struct):
    """By player: what came after a decision."""

    values: Array = field(np.float32, MAX_PLAYERS)
    advantages: Array = field(np.float32, MAX_PLAYERS)


@kernel
def _estimate_advantages(
    players: Array, values: Array, rewards: Array, ended: Array, trace: float, found: Array
) -> None:
    """Along each player's own decisions. NaN where `players` is -1, and where nothing is known yet to follow."""
    for row in range(players.shape[1]):
        following = scratch(_Following)
        for player in range(MAX_PLAYERS):
            following.values[player] = np.nan
        for step in range(len(players) - 1, -1, -1):
            for player in range(rewards.shape[2] * ended[step, row]):
                following.values[player], following.advantages[player] = rewards[step, row, player], 0
            player, found[step, row] = players[step, row], np.nan
            if player >= 0:
                advantage = following.values[player] - values[step, row] + trace * following.advantages[player]
                found[step, row], following.values[player] = advantage, values[step, row]
                following.advantages[player] = 0 if np.isnan(advantage) else advantage


class RolloutWorker:
    def __init__(self, game: Game, settings: Settings, size: int, rng: np.random.Generator) -> None:
        self.settings, self._rng, self.outputs = settings, rng, training_spec_of(game.name).outputs
        templates = _mixed_templates(game, settings, rng)
        self._batch, self._stakes = (
            MixedSelfPlay(game, templates, size),
            training_spec_of(game.name).score_scale(templates),
        )
        self._step = self._batch.reset(seed=int(rng.integers(2**62)))
        self._contract_phases = phases_of(game, "bids")
        self.inputs, self.cards = self._step.observations.shape[1], self._batch.hidden_cards()[0].size
        self._seated: Array = np.zeros(self._step.rewards.shape, np.int8)
        self._has_taught_contract = np.zeros(size, np.bool_)
        self._seat(np.arange(size))
        self._observations, self._cards = (
            np.zeros((settings.steps, size, n), np.int8) for n in (self.inputs, self.cards)
        )
        self._weights, self._choices = heuristic_weights(game.name), np.zeros(size * MAX_CHOICES, CHOICE)
        self._compile(size)

    def _compile(self, size: int) -> None:
        """Run each kernel once, so that compiling doesn't count as training time."""
        decisions, actions = np.zeros(size, DECISION), np.zeros(size, np.int64)
        floats = np.zeros((0, 0), np.float32)
        draw_actions(actions[:0], floats, 0, decisions, self._list_choices(decisions, actions), actions)
        _estimate_advantages(floats.astype(np.int64), floats, floats[None], floats > 0, 0.5, floats)

    def _list_choices(self, decisions: Array, actions: Array) -> Array:
        """Those of the decisions that are due. The actions are the heuristic's."""
        tables = states_of(self._batch.views()), self._batch.orders(), self._step.masks
        noted = note_choices(*tables, self.outputs, self._weights, decisions, self._choices, actions)
        return copy_records(self._choices[:noted])

    def _seat(self, rows: Array) -> None:
        """Strangers come in company: at a table that has any, each seat is theirs by the toss of a coin."""
        settings, draws = self.settings, self._rng.random((len(rows), self._seated.shape[1] + 2))
        strangers = settings.heuristic_share + settings.past_share
        crowd = max(strangers, 0.5)
        kinds = np.searchsorted([settings.heuristic_share / crowd, strangers / crowd], draws[:, 0], "right")
        self._seated[rows] = np.array([_HEURISTIC, _PAST, _LEARNER])[kinds][:, None] * (draws[:, 2:] < crowd)
        self._has_taught_contract[rows] = draws[:, 1] < settings.taught_contracts

    @torch.inference_mode()
    def play(self, model: Model, past: Model, shaping: float, clock: Clock) -> RolloutBuffer:
        batch, shape, everywhere = self._batch, (self.settings.steps, len(self._batch)), np.arange(len(self._batch))
        observations, cards, decisions, choices = self._observations, self._cards, np.zeros(shape, DECISION), []
        (values, advantages), (ended, is_contract) = np.zeros((2, *shape), np.float32), np.zeros((2, *shape), np.bool_)
        rewards, players = np.empty((*shape, self._seated.shape[1]), np.float32), np.empty(shape, np.int64)
        actions = np.empty(len(batch), np.int64)
        batch.shape_rewards(shaping)
        with model.precision():
            for at in range(len(observations)):
                step = self._step
                observations[at], cards[at] = step.observations, batch.hidden_cards().reshape(len(batch), -1)
                movers, is_contract[at] = self._seated[everywhere, step.players], batch.is_in(self._contract_phases)
                movers[self._has_taught_contract & is_contract[at]] = _HEURISTIC
                choices.append(self._list_choices(decisions[at], actions))
                clock.book("tables")

                for mover, network in ((_LEARNER, model), (_PAST, past)):
                    if len(rows := np.flatnonzero(movers == mover)):
                        padded = np.resize(rows, -(-len(rows) // 32) * 32)  # torch prepares a routine for each size
                        heads, embedding = network.policy(model.as_input(step.observations[padded]))
                        if mover == _LEARNER:
                            values[at, padded] = (
                                model.critic(embedding, model.as_input(cards[at, padded])).cpu().numpy()
                            )
                        key = int(self._rng.integers(2**62))
                        draw_actions(rows, heads.float().cpu().numpy(), key, decisions[at], choices[-1], actions)
                clock.book("acting")

                stakes = self._stakes[batch.templates_in_use()]
                players[at] = np.where(movers == _LEARNER, step.players, -1)
                self._step = step = batch.step(actions)
                rewards[at], ended[at] = step.rewards / stakes[:, None], step.ended
                self._seat(np.flatnonzero(step.ended))
        _estimate_advantages(players, values, rewards, ended, float(self.settings.trace), advantages)
        decisions["first"] += np.cumsum([0, *map(len, choices[:-1])])[:, None]
        flat = [
            by_step.reshape(-1, *by_step.shape[2:])
            for by_step in (observations, cards, decisions, values, advantages, is_contract)
        ]
        rest = join_records(choices), np.flatnonzero(~np.isnan(advantages)), int(ended.sum())
        clock.book("tables")
        return RolloutBuffer._make([*flat, *rest])


def compile_kernels(game: Game) -> None:
    """Compile the trainer's kernels for a game, or load them from the cache."""
    RolloutWorker(game, Settings.of(game, {}), 1, np.random.default_rng(0))
