"""Collects a rollout: runs the compiled tables, does for them what only Python can, and works out the advantages."""

from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import torch

from tricklab.agents.core.agent import CompiledAgent, batch_limit_of
from tricklab.agents.core.registry import heuristic_weights, training_spec_of
from tricklab.agents.core.runner import AgentRunner
from tricklab.agents.heuristic.agents import inline_policy_of
from tricklab.agents.neural.choices import MAX_CHOICES
from tricklab.envs.rewards import called_reward
from tricklab.simulator import DiceBatch, ViewBatch
from tricklab.simulator.compiled.rng import root_key
from tricklab.simulator.compiled.struct import Array, copy_records, empty_records, join_records
from tricklab.simulator.core.state import MAX_PLAYERS
from tricklab.simulator.model.batch import Waiting, deal_at, play_rows
from tricklab.simulator.model.internals import spec_of

from .acquaintances import Acquaintances
from .acting import Compiled, Networks
from .buffer import RolloutBuffer, important_sample
from .config import Settings
from .decisions import reading_of
from .exploration import Promise, drop_unhelpful
from .gae import compute_gae
from .interface import Interface
from .model import ActorCritic
from .objective import Objective
from .roster import Seated
from .tables import (
    ASKING,
    DECIDING,
    JUDGED,
    LEARNER,
    RESTING,
    SCORING,
    Result,
    Setup,
    Table,
    decide_tables,
    gather_asking,
    play_tables,
)
from .templates import late_templates, mixed_templates

_FIRST_GUESS = 24  # the decisions in a deal
_ROUND_SIZE = 32  # torch prepares a routine for each size of batch


class Behaviour(NamedTuple):
    """How the learner plays and is rewarded in one rollout."""

    networks: Networks
    own_model: ActorCritic | None  # a user's model, which plays in place of those
    shaping: float  # the weight of the game's `margin` in the reward
    epsilon: float | None  # of epsilon-greedy play; None samples from the softmax


class Rollout(NamedTuple):
    """What a worker has collected."""

    buffer: RolloutBuffer  # the decisions to learn from
    met_inputs: Array  # the flags of the observation that have been on, as words of bits
    deals: int
    results: Array | None = None
    payments: Array | None = None  # by [deal, player]
    seated: Sequence[Seated] = ()


class RolloutWorker:
    """Plays some tables in one thread. A rollout has whole deals, and a match goes on from one rollout to the next.

    Args:
        shares: Of the seats, by opponent.
        has_values: Whether there is a critic. Without one a decision's advantage is simply its deal's payment.
    """

    def __init__(
        self,
        interface: Interface,
        settings: Settings,
        objective: Objective,
        shares: Sequence[float],
        has_values: bool,
        num_envs: int,
        rng: np.random.Generator,
    ) -> None:
        self._interface, self._settings, self._objective, self._rng = interface, settings, objective, rng
        game, self._reading = interface.game, reading_of(interface, settings.solved_tricks)
        usual = spec_of(game).templates(True, None) if objective.by_matches else mixed_templates(game, settings, rng)
        self._templates = join_records([usual, late_templates(game, settings, rng)]) if settings.match_share else usual
        self._states, self._tables = self._templates[:1].repeat(num_envs), np.zeros(num_envs, Table.dtype)
        self._views, self._wanted = empty_records(num_envs, self._states.dtype), num_envs * settings.num_steps
        self._buffer = RolloutBuffer.empty(interface, self._wanted + 64, 6 * self._wanted + MAX_CHOICES)
        self._per_deal: float = _FIRST_GUESS
        self._promise, self._runners = Promise(interface.outputs), dict[int, AgentRunner]()
        setup: Any = Setup.zeroed()
        self._setup, setup["heuristic"], seed = setup, heuristic_weights(game.name), int(rng.integers(2**62))
        setup.rng["key"], setup.dice["key"] = root_key(seed, "cards"), root_key(seed, "dice")
        setup.by_matches, setup.reward, setup.has_values = objective.by_matches, objective.kind, has_values
        setup.exploration, setup.taught_contracts = settings.exploration, settings.taught_contracts
        setup.adapt_share, setup.match_share, setup.first_late = settings.adapt_share, settings.match_share, len(usual)
        setup.shows_standings = objective.has_worth or not interface.has_context
        self._acquaintances = Acquaintances(game, rng) if settings.adapt_share else None
        setup.shares[: len(shares)], setup.total_share = shares, sum(shares)

    def collect(self, behaviour: Behaviour, seated: Sequence[Seated]) -> Rollout:
        """Play as many deals as should give `num_steps` decisions for each table."""
        settings, setup = self._settings, self._setup
        results = self.play(behaviour, seated, max(round(self._wanted / self._per_deal), 1))
        decisions, payments = (
            self._buffer.decisions[: setup.decisions],
            self._objective.payments(results, behaviour.shaping),
        )
        self._per_deal = max(len(decisions) / len(results), 0.25)
        compute_gae(decisions, payments, settings.gae_lambda if setup.has_values else 1)
        inputs = self._buffer.inputs[: len(decisions)]
        if settings.exploration:
            self._promise.learn(decisions, self._buffer.choices)
            drop_unhelpful(decisions, results["explorers"])
            inputs = inputs[results["explorers"][decisions["deal"]] == 0]  # the others have not really been met
        is_bystander = results["bystanders"][decisions["deal"]] >> decisions["player"] & 1 == 1
        rows = np.flatnonzero(~np.isnan(decisions["advantage"]) & ~is_bystander)
        if setup.has_values and settings.kept_share < 1 and len(rows):
            rows = important_sample(decisions, rows, settings.kept_share, self._rng, settings.solver_coef)
        return Rollout(self._buffer.take(rows), np.bitwise_or.reduce(inputs), len(results), results, payments, seated)

    def play(self, behaviour: Behaviour, seated: Sequence[Seated], deals: int) -> Array:
        """Play so many deals to their ends, and return their results. The buffer gets the learner's decisions."""
        setup, results, status = self._setup, np.zeros(deals, Result.dtype), self._tables["status"]
        setup.quota, setup.deals, setup.decisions = deals, 0, 0
        setup.epsilon = -1 if behaviour.epsilon is None else behaviour.epsilon
        runners = self._seat(seated)
        setup.tells_opponents = setup.by_matches and any(x.listens(self._interface.game) for x in runners.values())
        for number, (_, agent) in enumerate(seated):
            setup.policies[number] = LEARNER if agent is None else inline_policy_of(agent)
            setup.sees_forced[number] = agent is not None and (
                agent.needs_memory or not isinstance(agent, CompiledAgent)
            )
        networks = Compiled.of(self._interface, behaviour.networks)
        tables = self._states, self._tables, self._templates, setup, self._reading, networks, self._promise.by_output
        solver = training_spec_of(self._interface.game.name).solver()
        kept = empty_records(-(-deals // JUDGED) if self._acquaintances else 0, self._states.dtype)
        if self._acquaintances:
            self._acquaintances.draw(seated, setup.impressions)
        while True:
            while not play_tables(*tables, solver, self._buffer, results, kept):
                self._grow()
            if not status.any():  # all are RESTING
                if self._acquaintances:
                    self._acquaintances.watch(kept, results["occupants"][::JUDGED].copy(), seated, networks.policy)
                return results
            for number in np.flatnonzero(np.bincount(self._tables["asked"][status == ASKING])).tolist():
                self._ask(number, runners[number])
            if behaviour.own_model is not None:
                self._decide(behaviour.own_model, np.flatnonzero(status == DECIDING), results)
            if len(ended := np.flatnonzero(status == SCORING)):
                self._end_deals(ended, results)

    def _seat(self, seated: Sequence[Seated]) -> dict[int, AgentRunner]:
        """An opponent that stays from one rollout to the next keeps its memory of the matches in progress."""
        before, self._runners = self._runners, {}
        for number, (name, agent) in enumerate(seated):
            if agent is not None:
                has_stayed = number in before and before[number].agent is agent
                self._runners[number] = before[number] if has_stayed else AgentRunner(name, agent)
        return self._runners

    def compile(self, behaviour: Behaviour) -> None:
        """Run each kernel once, so that compiling doesn't count as training time."""
        results, nothing = self.play(behaviour, (), 0), np.empty(0, np.int64)
        gather_asking(self._states, self._tables, 0, self._setup, nothing, self._views, nothing)
        play_rows(self._interface.game, self._states, nothing, nothing)
        compute_gae(self._buffer.decisions[:0], np.empty((0, 1)), 1)
        if behaviour.own_model is not None:
            logits = np.empty(0, np.float32)
            decide_tables(
                self._states, self._tables, nothing, self._setup, self._promise.by_output, self._buffer, logits, results
            )

    def _grow(self) -> None:
        """Make more room for decisions, or else for choices."""
        old, is_short = self._buffer, self._setup.decisions == len(self._buffer.decisions)
        decisions, choices = len(old.decisions), len(old.choices)
        sizes = (decisions * 3 // 2, choices) if is_short else (decisions, 2 * choices)
        self._buffer = RolloutBuffer.empty(self._interface, *sizes)
        for new, kept in zip(self._buffer, old, strict=True):
            new[: len(kept)].view(np.uint8)[:] = kept.view(np.uint8)

    def _ask(self, number: int, runner: AgentRunner) -> None:
        """Make an opponent's moves. A slow one gets a few views at a time, so that Ctrl-C is heard in between."""
        game, (rows, keys) = self._interface.game, np.empty((2, len(self._tables)), np.int64)
        found = gather_asking(self._states, self._tables, number, self._setup, rows, self._views, keys)
        views = self._views[:found] if isinstance(runner.agent, CompiledAgent) else copy_records(self._views[:found])
        for first in range(0, found, step := batch_limit_of(runner.agent) or found):
            part = slice(first, min(first + step, found))
            waiting = Waiting(rows[part], ViewBatch(game, views[part]), DiceBatch(keys[part]))
            moves = runner.answer(waiting, self._tables["playing"])
            runner.submit(partial(play_rows, game, self._states), waiting.rows, moves)

    @torch.inference_mode()
    def _decide(self, model: ActorCritic, waiting: Array, results: Array) -> None:
        if len(rows := self._tables["row"][waiting]):
            asked = self._buffer.take(np.resize(rows, -(-len(rows) // _ROUND_SIZE) * _ROUND_SIZE))
            forward = model.act(asked)
            if self._setup.has_values:
                self._buffer.decisions["value"][rows] = model.value(forward, asked).cpu().numpy()[: len(rows)]
            logits, promise = forward.logits.cpu().numpy(), self._promise.by_output
            decide_tables(self._states, self._tables, waiting, self._setup, promise, self._buffer, logits, results)

    def _end_deals(self, waiting: Array, results: Array) -> None:
        """Tell the opponents of some finished deals, and call any reward function."""
        game, function = self._interface.game, self._objective.function
        for opponent, runner in self._runners.items() if self._setup.tells_opponents else ():
            players = (self._tables["opponents"][waiting] == opponent) @ (1 << np.arange(MAX_PLAYERS))
            runner.deals_ended(game, self._states, waiting, players, self._tables["playing"])
        if function is not None:
            for number in waiting.tolist():
                deal = deal_at(game, self._states, number)
                rewards = results["payout"]["rewards"][self._tables["deal"][number]]
                for seat, player in enumerate(deal.players[: game.seats]):
                    rewards[player] = called_reward(function, deal, seat)
        self._tables["status"][waiting] = RESTING
