"""The positions that a belief learns from: those of agents' games as they are played, or those of records."""

from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import islice
from typing import Protocol

import numpy as np

from tricklab.agents import Agent, load_agent
from tricklab.agents.core.registry import training_spec_of
from tricklab.agents.core.runner import AgentRunner
from tricklab.agents.strangers import MAX_MEMBER, Stranger
from tricklab.simulator import Game, InvalidInput
from tricklab.simulator.compiled.struct import Array, join_records
from tricklab.simulator.model.internals import states_of
from tricklab.simulator.support.files import FilePath

from ..data.unrolling import Unrolled, unrolled
from .belief_model import Positions

_TABLES, _DEALS_A_TABLE = 8, 256  # in an iteration; each table has its own rules and its own members of the families
_KEPT = 0.5  # of a deal's positions, which are much alike
_BYSTANDERS = 0.15  # the share of positions that are seen by any seat, and not by the mover
_HELD_OUT, _MOST_HELD_OUT = 10, 4096  # one deal in so many, and positions in all


class Source(Protocol):
    """A supply of positions."""

    def held_out(self, rng: np.random.Generator) -> Positions:
        """Return positions that are never learned from."""

    def take(self, rng: np.random.Generator, done: int, most: int) -> tuple[Positions, int]:
        """Return the positions of up to about `most` deals that follow `done` others, and how many those are."""


def _positions(parts: list[Array], rng: np.random.Generator, most: int | None = None) -> Positions:
    """Shuffle some states, and choose a seat for each. Before the first move there is nothing to learn."""
    states = join_records(parts)
    states = states.take(rng.permutation(np.flatnonzero(states["turn"] > 0))[:most])
    anyone = rng.integers(states["seats"].astype(np.int64))
    return Positions(states, np.where(rng.random(len(states)) < _BYSTANDERS, anyone, states["to_move"]))


class Players:
    """Games among some agents, who take the seats at random by their shares."""

    def __init__(
        self, game: Game, shares: Mapping[str | Agent, float], other_tables: float, other_rules: float
    ) -> None:
        """A family that is named without a member sends other members to each table."""
        self.agents = {spec: load_agent(spec, game) for spec in shares}
        self._game, self._shares = game, np.array([*shares.values()]) / sum(shares.values())
        self._other_tables, self._other_rules = other_tables, other_rules

    def held_out(self, rng: np.random.Generator) -> Positions:
        """Return positions of other deals."""
        return _positions([self._played(self._game, 64, rng) for _ in range(_TABLES)], rng, _MOST_HELD_OUT)

    def take(self, rng: np.random.Generator, done: int, most: int) -> tuple[Positions, int]:
        """Play some deals."""
        deals = min(-(-most // _TABLES), _DEALS_A_TABLE)
        return _positions([self._played(self._rules(rng), deals, rng) for _ in range(_TABLES)], rng), _TABLES * deals

    def _rules(self, rng: np.random.Generator) -> Game:
        spec, draw = training_spec_of(self._game.name), rng.random()
        if draw < self._other_rules and spec.random_rules is not None:
            return spec.random_rules(rng)
        others = spec.other_tables(self._game) if draw > 1 - self._other_tables else []
        return others[rng.integers(len(others))] if others else self._game

    def _runner(self, spec: str | Agent, rng: np.random.Generator) -> AgentRunner:
        agent = self.agents[spec]
        if isinstance(agent, Stranger) and spec == f"family:{agent.family}":
            agent = Stranger(agent.family, int(rng.integers(1, MAX_MEMBER)))
        return AgentRunner(spec if isinstance(spec, str) else type(spec).__name__, agent)

    def _played(self, game: Game, deals: int, rng: np.random.Generator) -> Array:
        batch, kept = game.batch(deals, int(rng.integers(2**62))), []
        seated = rng.choice(len(self._shares), (deals, game.players), p=self._shares)
        seats = [(seated == number) @ (1 << np.arange(game.players)) for number in range(len(self._shares))]
        runners, playings = [self._runner(spec, rng) for spec in self.agents], np.zeros(deals, np.int64)
        while not batch.is_over:
            for runner, own in zip(runners, seats, strict=True):
                if len(rows := (waiting := batch.waiting(own)).rows):
                    kept.append(states_of(batch).take(rows[rng.random(len(rows)) < _KEPT]))
                    runner.submit(batch.play, rows, runner.answer(waiting, playings))
        return join_records(kept)


class Records:
    """The games of a file or a tournament's folder, read again and again. Every tenth is held out."""

    def __init__(self, game: Game, source: FilePath) -> None:
        self._game, self._source = game, source
        self._stream: Iterator[tuple[Array, int]] | None = None

    def _parts(self) -> Iterator[Unrolled]:
        for part in unrolled(self._source, Counter()):
            if part.game.name != self._game.name:
                raise InvalidInput(
                    f"{self._source} holds games of {part.game.name}, and this run is for {self._game.name}"
                )
            yield part

    def held_out(self, rng: np.random.Generator) -> Positions:
        """Return positions from the first of the deals that are held out."""
        parts = [x.states.take(np.flatnonzero(x.deals % _HELD_OUT == _HELD_OUT - 1)) for x in islice(self._parts(), 32)]
        if not len((positions := _positions(parts, rng, _MOST_HELD_OUT)).viewers):
            raise InvalidInput(f"{self._source} has too few games to learn from: one in ten is held out for validation")
        return positions

    def _endless(self) -> Iterator[tuple[Array, int]]:
        while True:
            for part in self._parts():
                yield part.states.take(np.flatnonzero(part.deals % _HELD_OUT != _HELD_OUT - 1)), len(part.games)

    def take(self, rng: np.random.Generator, done: int, most: int) -> tuple[Positions, int]:
        """Read on. A run that goes on first passes over the deals that it has had."""
        if self._stream is None:
            self._stream = self._endless()
            while done > 0:
                done -= next(self._stream)[1]
        parts, deals = list[Array](), 0
        while deals < min(most, _TABLES * _DEALS_A_TABLE):
            states, read = next(self._stream)
            parts, deals = [*parts, states], deals + read
        return _positions(parts, rng), deals
