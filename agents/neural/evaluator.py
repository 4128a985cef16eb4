"""What search and advice ask of a policy: its moves, the likelihoods of sampled worlds, and rollouts.

All of that follows from one method, `Evaluator.logits`. Our own network gives the same answers without leaving
compiled code.
"""

from abc import ABC, abstractmethod
from functools import partial
from typing import Any

import numpy as np

from tricklab.simulator import Game
from tricklab.simulator.compiled.jit import kernel
from tricklab.simulator.compiled.rng import Rng
from tricklab.simulator.compiled.struct import Array, copy_records, reserve, scratch
from tricklab.simulator.core.sampling import Sampler, new_sampler

from ..core.goal import MATCH
from ..core.registry import training_spec_of
from ..core.weights import Weights
from ..search.pools import Weigh
from .choices import Choices, read_choices
from .forward import Layers, Workspace, layers_of, new_workspace
from .inference import Manner, choice_in_manner, choose_moves, compute_logits, forced_move, misremember, rollout_choice
from .likelihood import Softening, weigh_by_policy
from .network import Network
from .outlook import EVERYONE, Outlook
from .rollouts import CHOOSES, LEAD, MATCH_VALUE, NO_MOVE_YET, Compiled, Mover, payoffs_of, play_on


@kernel
def _forget(views: Array, keys: Array, blur: float, sampler: Sampler) -> None:
    for row in range(len(views)):
        rng = scratch(Rng)
        rng.key = keys[row]
        misremember(views[row], sampler, blur, rng)


@kernel
def _pick(views: Array, logits: Array, keys: Array, outputs: int, manner: Manner, moves: Array) -> None:
    choices = reserve(Choices)
    for row in range(len(views)):
        rng, moves[row] = scratch(Rng), forced_move(views[row])
        if moves[row] < 0:
            rng.key = ~keys[row]
            read_choices(logits[row], outputs, choices)
            moves[row] = choice_in_manner(views[row], choices, manner, rng)


@kernel
def _pick_in_rollouts(views: Array, logits: Array, blurs: Array, moves: Array) -> None:
    choices = reserve(Choices)
    for row in range(len(views)):
        read_choices(logits[row], logits.shape[1], choices)
        moves[row] = rollout_choice(views[row], choices, blurs[views[row].viewer])


class Evaluator(ABC):
    """A policy as search and advice use it. A `view` is an array of one state.

    `heuristic` has the weights by which a search with this policy reads an auction, and models the others. `outlook`
    is what the policy knows of the players and what it plays for. Only our own network's logits heed it.
    """

    _compiled: Compiled | None = None

    def __init__(self, game: Game, heuristic: Weights) -> None:
        self.game, self.heuristic, self._outlooks = game, heuristic, np.zeros(1, Outlook.dtype)
        self.outlook: Outlook = self._outlooks[0]

    def outlooks_with(self, views: Array, impressions: Array | None) -> Array:
        """Return the outlook for each of some views, in which only its viewer has these impressions and this goal."""
        outlooks = self._outlooks.repeat(len(views))
        outlooks["holders"] = 1 << views["player_at"][np.arange(len(views)), views["viewer"]].astype(np.int64)
        outlooks["for_match"] &= outlooks["holders"]
        outlooks["impressions"] = 0 if impressions is None else impressions
        return outlooks

    def adopt(self, outlook: Outlook) -> None:
        """Take on one of those."""
        self._outlooks[0] = outlook

    @abstractmethod
    def logits(self, views: Array) -> Array:
        """Return float64 by [view, move], with -inf for each move that the policy doesn't choose among."""

    def policy(self, view: Array) -> tuple[Array, Array]:
        """Return the moves that the policy chooses among, likeliest first, and their logits less the first's."""
        (logits,) = self.logits(view)
        moves = np.flatnonzero(logits > -np.inf)
        moves = moves[np.argsort(-logits[moves], kind="stable")]
        return moves, logits[moves] - logits[moves[:1]]

    def choose(self, views: Array, keys: Array, manner: Manner, outlooks: Array | None = None) -> Array:
        """Return the policy's move for each view, or NOT_LEARNED. `keys` seed all that is random in its manner."""
        remembered, moves = copy_records(views), np.empty(len(views), np.int64)
        if manner.blur > 0:
            _forget(remembered, keys, manner.blur, new_sampler())
        outputs = training_spec_of(self.game.name).shared_output(self.game) + 1
        _pick(views, self.logits(remembered), keys, outputs, manner, moves)
        return moves

    def as_model(self, softening: Softening) -> Weigh:
        """Return what weighs worlds by how likely this policy would have moved in them as the others did."""
        return partial(weigh_by_policy, self.logits, self._compiled, softening)

    def movers(self, blurs: list[float]) -> list[Mover]:
        """Return this policy for every seat of a rollout, each misjudging by its own blur."""

        def ask(views: Array, *_: Array) -> Array:
            _pick_in_rollouts(
                views, self.logits(views), np.array(blurs, float), moves := np.empty(len(views), np.int64)
            )
            return moves

        return [Mover(CHOOSES, ask, self._compiled, blur) for blur in blurs]

    def roll_out(
        self, worlds: Array, moves: Array, others: list[Mover] | None = None, blur: Any = 0.0, key: int = 0
    ) -> tuple[Array, Array]:
        """Make each move in each world, and let the policy finish the deal. A move of -1 is its own choice.

        Return the finished deals, move by move, and the mover's payoffs by [move, world]. The other seats go to
        `others`, which are by seat and seeded by `key`, or else to the policy, misjudging by `blur`, which may be
        by seat too.
        """
        shape, seat = (len(moves), len(worlds)), int(worlds["to_move"].max(initial=0))
        movers = self.movers((blur * (np.arange(self.game.seats) != seat)).tolist())
        movers = movers if others is None else [*others[:seat], movers[seat], *others[seat + 1 :]]
        indices = np.tile(np.arange(len(worlds)), len(moves))
        ends, by_world = worlds.take(indices), np.arange(len(indices)).reshape(shape).T.ravel()
        due = np.tile(np.where(moves < 0, NO_MOVE_YET, moves), len(worlds))
        play_on(ends, movers, self.heuristic, rows=by_world, due=due, key=key, indices=indices)
        return ends, payoffs_of(ends, worlds, MATCH_VALUE if self.outlook.for_match else LEAD).reshape(shape)


@kernel
def _write_logits(views: Array, layers: Layers, workspace: Workspace, logits: Array) -> None:
    choices = reserve(Choices)
    for row in range(len(views)):
        compute_logits(views[row], layers, workspace, choices)
        for place in range(choices.listed):
            logits[row, choices.moves[place]] = choices.logits[place]


class NetworkEvaluator(Evaluator):
    """Our network with the scratch arrays to run it. Each thread needs its own."""

    _compiled: Compiled

    def __init__(self, game: Game, network: Network) -> None:
        super().__init__(game, network.heuristic)
        layers = layers_of(network)
        self._compiled = layers, new_workspace(layers, len(game.move_words), self.outlook)
        self.outlook.for_match = EVERYONE * (network.goal == MATCH)
        self.outlook.has_both_goals = network.has_context and network.goal != MATCH
        self.outlook.daring = network.daring * self.outlook.has_both_goals

    def logits(self, views: Array) -> Array:
        """Return the logits by [view, move]."""
        logits = np.full((len(views), len(self.game.move_words)), -np.inf)
        _write_logits(views, *self._compiled, logits)
        return logits

    def choose(self, views: Array, keys: Array, manner: Manner, outlooks: Array | None = None) -> Array:
        """Like `Evaluator.choose`, in one kernel."""
        (layers, workspace), moves = self._compiled, np.empty(len(views), np.int64)
        choose_moves(
            views,
            keys,
            self._outlooks[:0] if outlooks is None else outlooks,
            layers,
            manner,
            new_sampler(),
            workspace,
            moves,
        )
        return moves
