"""Collects a rollout of self-play: who sits at the tables, what they saw and did, and how well it turned out."""

from typing import NamedTuple

import numpy as np
import torch

from tricklab.agents.core.decisions import phases_of
from tricklab.agents.core.registry import heuristic_weights, training_spec_of
from tricklab.agents.core.weights import Weights
from tricklab.agents.neural.choices import MAX_CHOICES
from tricklab.envs.self_play import MixedSelfPlay
from tricklab.simulator import Game
from tricklab.simulator.compiled.struct import Array, copy_records, join_records
from tricklab.simulator.model.internals import states_of

from .clock import Clock
from .config import Settings
from .decisions import CHOICE, DECISION, note_choices, sample_actions
from .gae import compute_gae
from .model import ActorCritic

_LEARNER, _HEURISTIC, _PAST = range(3)  # who may sit in a seat
_TEMPLATES, _OTHER_RULE_SETS = 8192, 256


class RolloutBuffer(NamedTuple):
    """One worker's rollout. The arrays have a row for each decision, but for `choices` and `rows`."""

    observations: Array
    hidden_cards: Array  # for the critic alone
    decisions: Array  # of `DECISION`: the action, its log_prob, and where its choices lie
    values: Array
    advantages: Array
    is_contract: Array  # a bid, a bet or another decision before the first lead
    choices: Array  # of `CHOICE`: the legal moves of all decisions, one after the other
    rows: Array  # the learner's decisions whose advantage is known: those to learn from
    deals: int  # that ended


class RolloutWorker:
    """Plays `num_envs` tables in one thread. They go on from one rollout to the next."""

    def __init__(self, game: Game, settings: Settings, heuristic: Weights, num_envs: int, rng: np.random.Generator):
        spec, templates = training_spec_of(game.name), _mixed_templates(game, settings, rng)
        self._settings, self._heuristic, self._rng = settings, heuristic, rng
        self._envs, self._score_scales = MixedSelfPlay(game, templates, num_envs), spec.score_scale(templates)
        self._step = self._envs.reset(seed=int(rng.integers(2**62)))
        self._contract_phases = phases_of(game, "bids")
        self.inputs, self.outputs = self._step.observations.shape[1], spec.outputs
        self.hidden_inputs = self._envs.hidden_cards()[0].size
        self._occupants: Array = np.zeros(self._step.rewards.shape, np.int8)  # by [env, player]
        self._heuristic_bids = np.zeros(num_envs, np.bool_)
        self._seat_players(np.arange(num_envs))
        # These are large, so every rollout writes over the last one's.
        self._observations = np.zeros((settings.num_steps, num_envs, self.inputs), np.int8)
        self._hidden_cards = np.zeros((settings.num_steps, num_envs, self.hidden_inputs), np.int8)
        self._choices = np.zeros(num_envs * MAX_CHOICES, CHOICE)
        self._compile(num_envs)

    @torch.inference_mode()
    def collect(self, model: ActorCritic, past: ActorCritic, shaping: float, clock: Clock) -> RolloutBuffer:
        """Play `num_steps` decisions at every table. `past` is the earlier network that takes some of the seats."""
        envs, shape = self._envs, (self._settings.num_steps, len(self._envs))
        observations, hidden_cards = self._observations, self._hidden_cards
        decisions, choices = np.zeros(shape, DECISION), []
        values, players = np.zeros(shape, np.float32), np.empty(shape, np.int64)
        dones, is_contract = np.zeros((2, *shape), np.bool_)
        rewards = np.empty((*shape, self._occupants.shape[1]), np.float32)
        actions = np.empty(len(envs), np.int64)
        envs.shape_rewards(shaping)

        for step in range(self._settings.num_steps):
            # Observe, and see who is to move. Every action starts out as the heuristic's.
            observations[step], hidden_cards[step] = self._step.observations, envs.hidden_cards().reshape(len(envs), -1)
            is_contract[step] = envs.is_in(self._contract_phases)
            movers = self._occupants[np.arange(len(envs)), self._step.players]
            movers[self._heuristic_bids & is_contract[step]] = _HEURISTIC
            players[step] = np.where(movers == _LEARNER, self._step.players, -1)
            choices.append(self._list_choices(decisions[step], actions))
            clock.book("tables")

            # The two networks sample their own actions in its place.
            for mover, network in ((_LEARNER, model), (_PAST, past)):
                if len(rows := np.flatnonzero(movers == mover)):
                    padded = np.resize(rows, -(-len(rows) // 32) * 32)  # torch prepares a routine for each size
                    heads, embedding = network.act(observations[step, padded])
                    if mover == _LEARNER:
                        values[step, padded] = model.value(embedding, hidden_cards[step, padded]).cpu().numpy()
                    key = int(self._rng.integers(2**62))
                    sample_actions(rows, heads.float().cpu().numpy(), key, decisions[step], choices[-1], actions)
            clock.book("acting")

            scales = self._score_scales[envs.templates_in_use()]
            self._step = envs.step(actions)
            rewards[step], dones[step] = self._step.rewards / scales[:, None], self._step.ended
            self._seat_players(np.flatnonzero(dones[step]))

        advantages = compute_gae(players, values, rewards, dones, self._settings.gae_lambda)
        decisions["first"] += np.cumsum([0, *map(len, choices[:-1])])[:, None]  # now counted from the first step's
        buffer = RolloutBuffer(
            observations=observations.reshape(-1, self.inputs),
            hidden_cards=hidden_cards.reshape(-1, self.hidden_inputs),
            decisions=decisions.ravel(),
            values=values.ravel(),
            advantages=advantages.ravel(),
            is_contract=is_contract.ravel(),
            choices=join_records(choices),
            rows=np.flatnonzero(~np.isnan(advantages)),
            deals=int(dones.sum()),
        )
        clock.book("tables")
        return buffer

    def _list_choices(self, decisions: Array, actions: Array) -> Array:
        """Return the choices of the decisions that are due. Fill in `decisions`, and the heuristic's `actions`."""
        tables = states_of(self._envs.views()), self._envs.orders(), self._step.masks
        noted = note_choices(*tables, self.outputs, self._heuristic, decisions, self._choices, actions)
        return copy_records(self._choices[:noted])

    def _seat_players(self, rows: Array) -> None:
        """Draw who plays the next deal at some tables.

        A table gets one kind of opponent or none, and then each seat is that opponent's by the toss of a coin. So the
        learner meets them in every mixture, while they take only their shares of all the seats.
        """
        settings, draws = self._settings, self._rng.random((len(rows), self._occupants.shape[1] + 2))
        opponents = settings.heuristic_share + settings.past_share
        per_seat = max(opponents, 0.5)
        kinds = np.searchsorted([settings.heuristic_share / per_seat, opponents / per_seat], draws[:, 0], "right")
        self._occupants[rows] = np.array([_HEURISTIC, _PAST, _LEARNER])[kinds][:, None] * (draws[:, 2:] < per_seat)
        self._heuristic_bids[rows] = draws[:, 1] < settings.taught_contracts

    def _compile(self, num_envs: int) -> None:
        """Run each kernel once, so that compiling doesn't count as training time."""
        decisions, actions = np.zeros(num_envs, DECISION), np.zeros(num_envs, np.int64)
        floats = np.zeros((0, 0), np.float32)
        sample_actions(actions[:0], floats, 0, decisions, self._list_choices(decisions, actions), actions)
        compute_gae(floats.astype(np.int64), floats, floats[None], floats > 0, 0.5)


def _mixed_templates(game: Game, settings: Settings, rng: np.random.Generator) -> Array:
    """Return the templates that deals are drawn from: the game's, and shares of other tables and other rules."""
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


def compile_kernels(game: Game) -> None:
    """Compile the trainer's kernels for a game, or load them from the cache."""
    RolloutWorker(game, Settings.of(game), heuristic_weights(game.name), 1, np.random.default_rng(0))
