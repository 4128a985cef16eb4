"""Collects a rollout of self-play: who sits at the tables, what they saw and did, and how well it turned out."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import torch

from tricklab.agents.core.agent import Agent
from tricklab.agents.core.decisions import phases_of
from tricklab.agents.core.registry import heuristic_weights, training_spec_of
from tricklab.agents.core.training_spec import Appraisal
from tricklab.agents.neural.choices import FEATURES
from tricklab.agents.neural.forward import new_workspace
from tricklab.envs.self_play import MixedSelfPlay
from tricklab.simulator import Game
from tricklab.simulator.compiled.struct import Array, join_records
from tricklab.simulator.model.encoding import Encoded, Encoding
from tricklab.simulator.model.internals import states_of

from .acting import Acting, padded, run_layers
from .buffer import RolloutBuffer
from .clock import Clock
from .config import Settings
from .decisions import DECISION, Interface, greedy_actions, sample_actions
from .gae import compute_gae, monte_carlo_returns
from .model import ActorCritic, Policy
from .seating import LEARNER, PAST, Seating

_TEMPLATES, _OTHER_RULE_SETS = 8192, 256


class Behaviour(NamedTuple):
    """How the learner plays and is rewarded in one rollout."""

    shaping: float  # the weight of the game's `margin` in the reward
    epsilon: float | None  # of epsilon-greedy play; None samples from the softmax


class RolloutWorker:
    """Plays `num_envs` tables in one thread. They go on from one rollout to the next.

    With an `opponent`, the learner has one seat at each table and that agent has all the others.
    """

    def __init__(
        self,
        interface: Interface,
        settings: Settings,
        num_envs: int,
        rng: np.random.Generator,
        opponent: Agent | None = None,
    ) -> None:
        game, templates = interface.game, mixed_templates(interface.game, settings, rng)
        self._interface, self._settings, self._rng = interface, settings, rng
        self._envs = MixedSelfPlay(game, templates, num_envs, interface.encoding.name, opponent)
        self._spec = training_spec_of(game.name)
        self._score_scales = self._spec.score_scale(templates)
        self._step = self._envs.reset(seed=int(rng.integers(2**62)))
        self._contract_phases = phases_of(game, "bids")
        self._seating = Seating(settings, self._step.rewards.shape, rng, has_opponents=opponent is None)
        # These are large, so every rollout writes over the last one's.
        self._observations, self._hidden_cards, self._critic_features, self._regrets = (
            np.zeros((settings.num_steps, *step.shape), step.dtype)
            for step in (self._step.observations, self._envs.hidden_cards(), *self._appraise(np.arange(num_envs)))
        )
        self._compile(num_envs)

    @torch.inference_mode()
    def collect(
        self, model: ActorCritic, actors: Mapping[int, Acting], behaviour: Behaviour, clock: Clock
    ) -> RolloutBuffer:
        """Play `num_steps` decisions at every table. `actors` has the LEARNER's network, and the PAST one."""
        envs, shape = self._envs, (self._settings.num_steps, len(self._envs))
        observations, hidden_cards = self._observations, self._hidden_cards
        decisions, choices, met_inputs = np.zeros(shape, DECISION), [], []
        values, players = np.zeros(shape, np.float32), np.empty(shape, np.int64)
        dones, is_contract = np.zeros((2, *shape), np.bool_)
        rewards = np.empty((*shape, self._step.rewards.shape[1]), np.float32)
        actions = np.empty(len(envs), np.int64)
        envs.shape_rewards(behaviour.shaping)

        for step in range(self._settings.num_steps):
            # Observe, and see who is to move. Every action starts out as the heuristic's.
            observations[step], hidden_cards[step] = self._step.observations, envs.hidden_cards()
            is_contract[step], views = envs.is_in(self._contract_phases), states_of(envs.views())
            movers = self._seating.movers(self._step.players, is_contract[step])
            players[step] = np.where(movers == LEARNER, self._step.players, -1)
            choices.append(self._list_choices(views, decisions[step], actions))
            met_inputs.append(self._interface.met_inputs(views, observations[step]))
            clock.book("tables")
            if model.has_values and (self._interface.critic_features or self._settings.solved_tricks):
                own = np.flatnonzero(movers == LEARNER)
                self._critic_features[step, own], self._regrets[step, own] = self._appraise(own)
            clock.book("appraisal")

            # The two networks put their own actions in its place.
            for mover, actor in actors.items():
                if len(rows := np.flatnonzero(movers == mover)):
                    forward = actor.forward(observations[step], rows, decisions[step], choices[-1])
                    if mover == LEARNER and model.has_values:
                        seen = (hidden[step, padded(rows)] for hidden in (hidden_cards, self._critic_features))
                        values[step, rows] = model.value(forward, *seen)[: len(rows)].cpu().numpy()
                    heads = forward.head.float().cpu().numpy()[: len(rows)]
                    self._act(rows, heads, mover, behaviour.epsilon, decisions[step], choices[-1], actions)
            clock.book("acting")

            scales = self._score_scales[envs.templates_in_use()]
            self._step = envs.step(actions)
            rewards[step], dones[step] = self._step.rewards / scales[:, None], self._step.ended
            self._seating.draw(np.flatnonzero(dones[step]))

        if model.has_values:
            advantages = compute_gae(players, values, rewards, dones, self._settings.gae_lambda)
        else:
            advantages = monte_carlo_returns(players, rewards, dones)
        decisions["first"] += np.cumsum([0, *map(len, choices[:-1])])[:, None]  # now counted from the first step's
        buffer = RolloutBuffer(
            observations=observations.reshape(-1, *observations.shape[2:]),
            hidden_cards=hidden_cards.reshape(-1, *hidden_cards.shape[2:]),
            decisions=decisions.ravel(),
            values=values.ravel(),
            advantages=advantages.ravel(),
            is_contract=is_contract.ravel(),
            choices=join_records(choices),
            rows=np.flatnonzero(~np.isnan(advantages)),
            met_inputs=np.max(met_inputs, axis=0),
            deals=int(dones.sum()),
            critic_features=self._critic_features.reshape(players.size, -1),
            regrets=self._regrets.reshape(players.size, -1),
        )
        clock.book("tables")
        return buffer

    def _list_choices(self, views: Array, decisions: Array, actions: Array) -> Array:
        encoded = Encoded(self._step.observations, self._step.masks, self._envs.orders())
        return self._interface.note_choices(views, encoded, decisions, actions)

    def _appraise(self, rows: Array) -> Appraisal:
        """Return the game's appraisal at some tables, with the regrets in units of a typical score."""
        envs, settings = self._envs, self._settings
        features, regrets = self._spec.appraise(envs.states(rows), envs.orders()[rows], settings.solved_tricks)
        return Appraisal(features, regrets / self._score_scales[envs.templates_in_use()[rows], None].astype(np.float32))

    def _act(self, rows: Array, heads: Array, mover: int, epsilon: float | None, *records: Array) -> None:
        """Choose the actions at some tables. `records` are the step's decisions, choices and actions."""
        key, players = int(self._rng.integers(2**62)), self._step.players
        if mover == PAST and self._settings.odd_share > 0:
            outputs = np.minimum(np.arange(self._interface.outputs), self._spec.outputs - 1)
            heads[:, FEATURES:] += self._seating.timidity(rows, players)[:, None] * self._spec.caution[outputs]
        if epsilon is None:
            sample_actions(rows, heads, key, *records)
        else:
            greedy_actions(rows, heads, key, float(epsilon), *records)

    def _compile(self, num_envs: int) -> None:
        """Run each kernel once, so that compiling doesn't count as training time."""
        decisions, actions = np.zeros(num_envs, DECISION), np.zeros(num_envs, np.int64)
        floats = np.zeros((0, 0), np.float32)
        choices = self._list_choices(states_of(self._envs.views()), decisions, actions)
        sample_actions(actions[:0], floats, 0, decisions, choices, actions)
        greedy_actions(actions[:0], floats, 0, 0.0, decisions, choices, actions)
        if self._interface.has_features:
            with torch.random.fork_rng(devices=[]):
                layers = Policy(self._interface, Settings(width=8, depth=1)).in_integers(self._interface)
            network = layers, new_workspace(layers, 0)
            run_layers(self._step.observations, actions[:0], decisions, choices, *network, floats, floats)
        compute_gae(floats.astype(np.int64), floats, floats[None], floats > 0, 0.5)


def mixed_templates(game: Game, settings: Settings, rng: np.random.Generator) -> Array:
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
    for has_features in (True, False):
        interface = Interface(game, Encoding(type(game), "compact"), heuristic_weights(game.name), has_features)
        RolloutWorker(interface, Settings.of(game), 1, np.random.default_rng(0))
