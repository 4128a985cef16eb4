"""Any agent as a policy: one that plays seats in rollouts, and one by which others' moves are read."""

from abc import abstractmethod
from functools import partial
from typing import TypeGuard

import numpy as np

from tricklab.simulator import DiceBatch, Game, ViewBatch
from tricklab.simulator.compiled.struct import Array
from tricklab.simulator.model.batch import Waiting
from tricklab.simulator.model.internals import states_of

from ..core.adaptive import AdaptiveAgent
from ..core.agent import Agent, CompiledAgent
from ..core.runner import AgentRunner
from ..heuristic.agents import Heuristic, inline_policy_of
from .evaluator import Evaluator
from .inference import NOT_LEARNED, Manner
from .kinds import evaluator_of
from .network import StoredNetwork
from .outside_evaluators import AgentEvaluator
from .rollouts import ASKED, Mover

_UNCHOSEN = -60.0  # the logit of a legal move that an agent would not make


class NetworkBased(AdaptiveAgent):
    """An agent that plays by a stored network."""

    @abstractmethod
    def _evaluator(self, game: Game) -> Evaluator:
        """Return a new evaluator of its network."""

    @abstractmethod
    def _is_plain(self, game: Game) -> bool:
        """Tell whether it always makes its network's likeliest move."""


class MannerPlayer(CompiledAgent):
    """A network that plays in some manner. Unlike `Learned` it never searches: the heuristic does what it can't."""

    def __init__(self, network: StoredNetwork, manner: Manner) -> None:
        self._network, self._manner = network, manner

    def _choose(self, game: Game, views: Array, keys: Array, moves: Array) -> None:
        moves[:] = evaluator_of(game, self._network).choose(views, keys, self._manner)
        if len(rows := np.flatnonzero(moves == NOT_LEARNED)):
            moves[rows] = Heuristic().act_codes(ViewBatch(game, views[rows]), DiceBatch(keys[rows]))


def _is_ours(agent: Agent) -> TypeGuard[NetworkBased]:
    """A user's subclass has its own say."""
    return isinstance(agent, NetworkBased) and type(agent).__module__.startswith("tricklab.")


def _ask(runner: AgentRunner, game: Game, views: Array, keys: Array, rows: Array) -> Array:
    waiting = Waiting(rows, ViewBatch(game, views), DiceBatch(keys))
    runner.check(waiting.views, moves := runner.answer(waiting, np.zeros(rows.max() + 1, np.int64)))
    return moves


def movers_for(agent: Agent, game: Game, label: str) -> list[Mover]:
    """Return a prepared agent for every seat of one set of rollouts, in the quickest form that makes the same moves."""
    if policy := inline_policy_of(agent):
        return [Mover(policy)] * game.seats
    if _is_ours(agent) and agent._is_plain(game):  # noqa: SLF001
        return agent._evaluator(game).movers([0.0] * game.seats)  # noqa: SLF001
    return [Mover(ASKED, partial(_ask, AgentRunner(label, agent), game))] * game.seats


def _logits_of_moves(agent: Agent, views: ViewBatch) -> Array:
    """For an agent without logits: the log of its probabilities, or else the move that it makes is all but certain."""
    if (chances := agent.probabilities(views)) is None:
        runner, rows = AgentRunner(type(agent).__name__, agent), np.arange(len(views))
        moves = _ask(runner, views.game, states_of(views), views.keys(), rows)
        chances = np.eye(len(views.game.move_words))[moves]
    return np.log(np.maximum(chances, np.exp(_UNCHOSEN)))


def evaluator_of_agent(agent: Agent, game: Game) -> Evaluator:
    """Return a prepared agent's policy: its network, its `logits`, its `probabilities`, or else its moves."""
    if _is_ours(agent):
        return agent._evaluator(game)  # noqa: SLF001
    return AgentEvaluator(game, getattr(agent, "logits", None) or partial(_logits_of_moves, agent))
