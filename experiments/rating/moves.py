"""The luck of the moves that a bot draws by chance, where its policy is known. This is AIVAT (Burch and others, 2018).

A move's luck is the value of the position after it, less the mean value after the moves that the policy draws there.
That has the expectation 0 however wrong the values are.
"""

from collections.abc import Mapping, Sequence

import numpy as np

from tricklab.agents import Agent
from tricklab.agents.core.contract import heuristic_move
from tricklab.agents.core.registry import first_weights
from tricklab.agents.core.runner import AgentRunner
from tricklab.agents.core.weights import Weights
from tricklab.agents.loading import build_agent, label_of, prepare_agent
from tricklab.simulator import DiceBatch, Game, InvalidInput, ViewBatch
from tricklab.simulator.compiled.jit import kernel
from tricklab.simulator.compiled.rng import Rng, fold_in
from tricklab.simulator.compiled.struct import Array, clone, scratch
from tricklab.simulator.core.contract import apply, score
from tricklab.simulator.core.state import NOBODY
from tricklab.simulator.model.batch import Waiting
from tricklab.simulator.model.internals import spec_of
from tricklab.simulator.model.moves import legal_masks
from tricklab.simulator.support.errors import quoted, unknown
from tricklab.simulator.support.names import name_key

from ..data.sources import Recorded
from ..data.unrolling import unroll
from .model import centred
from .playouts import play_cards

_DRAWS, _PLAYOUTS, _NOISE = 12, 12, 1.5
_NAMES_LISTED = 20
_MOST_SURPRISE = 4.5  # in standard deviations; a true policy is refused in one file of 150,000


@kernel
def _value_moves(
    states: Array, rows: Array, moves: Array, keys: Array, playing: int, weights: Weights, values: Array
) -> None:
    """Add up each seat's scores in playouts after each move. The moves of one position meet the same noise."""
    rng = scratch(Rng)
    for at in range(len(rows)):
        prepared = clone(states[rows[at]])
        apply(prepared, moves[at])
        while prepared.to_move != NOBODY and prepared.phase != playing:
            apply(prepared, heuristic_move(prepared, weights))
        for time in range(_PLAYOUTS):
            state, rng.key, rng.counter = clone(prepared), fold_in(keys[rows[at]], time), 0
            play_cards(state, weights, _NOISE, rng)
            for seat in range(state.seats):
                values[at, seat] += score(state, seat) / _PLAYOUTS


class Policy:
    """The agent that is said to have played under a name, with the evidence on whether it did."""

    def __init__(self, name: str, spec: str | Agent) -> None:
        agent = build_agent(spec)
        self.name, self._runner = name, AgentRunner(label_of(spec, agent), agent)
        self._game: Game | None = None
        if agent.needs_memory:
            raise InvalidInput(f"the policy of {quoted(name)} can't be used, since its moves depend on its memory")
        self._surprise = self._surprise_squares = 0.0

    def chances(self, game: Game, views: Array, moves: Array, rng: np.random.Generator) -> Array:
        """Return the share of each move among some fresh draws, by [view, move code]. `moves` are the recorded ones."""
        if game != self._game:
            prepare_agent(self._runner.agent, self._runner.label, game)
            self._game = game
        batch, rows = ViewBatch(game, views), np.arange(len(views))
        if (known := self._runner.agent.probabilities(batch)) is not None:
            if not known[rows, moves].all():
                raise self._refusal()
            marks = (np.arange(_DRAWS) + rng.random((len(views), 1))) / _DRAWS  # evenly spaced, which saves variance
            bounds = known.cumsum(axis=1)
            draws = [(bounds / bounds[:, -1:] > mark[:, None]).argmax(axis=1) for mark in marks.T]
        else:
            draws = [self._draw(batch, rng) for _ in range(_DRAWS)]
        counts = np.zeros((len(views), len(game.move_words)))
        for drawn in draws:
            counts[rows, drawn] += 1
        # A true policy agrees with the recorded move as often as with a draw of its own.
        if known is not None:
            surprises = known[rows, moves] - (known**2).sum(axis=1)
        else:
            surprises = counts[rows, moves] / _DRAWS - (counts * (counts - 1)).sum(axis=1) / (_DRAWS * (_DRAWS - 1))
        self._surprise += surprises.round(9).sum()
        self._surprise_squares += (surprises**2).sum()
        return counts / _DRAWS

    def _draw(self, batch: ViewBatch, rng: np.random.Generator) -> Array:
        waiting = Waiting(np.arange(len(batch)), batch, DiceBatch(rng.integers(1 << 63, size=len(batch))))
        self._runner.check(batch, drawn := self._runner.answer(waiting, None))
        return drawn

    def check(self) -> None:
        """Raise InvalidInput if the recorded moves so far are plainly not this agent's."""
        if self._surprise**2 > _MOST_SURPRISE**2 * self._surprise_squares:
            raise self._refusal()

    def _refusal(self) -> InvalidInput:
        return InvalidInput(
            f"{quoted(self.name)} did not play as {self._runner.label} does, and a wrong policy would bias the ratings"
        )


class MoveLuck:
    """Finds the luck in the moves of the players whose `policies` are known, by their `name_key`."""

    def __init__(self, policies: Mapping[str, str | Agent]) -> None:
        self.policies = {name_key(name): Policy(name, spec) for name, spec in policies.items()}

    def check(self, names: Sequence[str]) -> None:
        """Raise InvalidInput if a policy is for none of the players' names, or did not make the moves so far."""
        keys = set(map(name_key, names))
        for key, policy in self.policies.items():
            if key not in keys:
                raise InvalidInput(unknown("player", policy.name, names[:_NAMES_LISTED]))
            policy.check()

    def of(self, games: Sequence[Recorded], seed: int) -> Array:
        """Return the centred luck of some deals of one rule set, by [deal, seat]."""
        game, rng = games[0].game, np.random.default_rng(seed % 2**64)
        luck = np.zeros((len(games), game.seats))
        if not self.policies:
            return luck
        part = unroll(games)
        has_choice = part.is_legal & (np.count_nonzero(legal_masks(game, part.views), axis=1) > 1)
        names = part.players.tolist()
        by_name = {name: name_key(name) for name in set(names)}
        movers = np.array([by_name[name] for name in names], object)
        for name, policy in self.policies.items():
            if not len(rows := np.flatnonzero(has_choice & (movers == name))):
                continue
            weights = -policy.chances(game, part.views.take(rows), part.moves[rows], rng)
            weights[np.arange(len(rows)), part.moves[rows]] += 1
            places, moves = (np.array(found) for found in weights.nonzero())
            values, keys = np.zeros((len(places), game.seats)), rng.integers(1 << 63, size=len(part.states))
            playing, heuristic = spec_of(game).phases.index("play"), first_weights(game.name)
            _value_moves(part.states, rows[places], moves, keys, playing, heuristic, values)
            np.add.at(luck, part.owners[rows[places]], weights[places, moves, None] * values)
        return centred(luck)
