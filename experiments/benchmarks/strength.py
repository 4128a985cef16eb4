"""What the benchmarks of playing strength share."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from tricklab.agents import Agent
from tricklab.agents.core.runner import AgentRunner
from tricklab.simulator import Ascenseur, DealBatch, Game, InvalidInput, Skat
from tricklab.simulator.compiled.struct import Array
from tricklab.simulator.games.registry import game_class
from tricklab.simulator.model.game import MAX_SEED
from tricklab.simulator.model.internals import states_of
from tricklab.simulator.support.errors import whole_number

from ..support.terminal import progress_bar
from ..support.workers import checked_workers, in_order
from ..tournaments.ratings import RunningMoments
from .timing import scaled

TABLES = {Skat(scoring="seeger"): None, Ascenseur(): 10}  # with the size of the hands
LONG_MATCHES = {Skat.name: Skat(scoring="seeger", length=36), Ascenseur.name: Ascenseur(order=[10] * 36)}
SEED = 1229


class Trial(NamedTuple):
    """The checked options of such a benchmark."""

    tables: list[Game]
    deals: int
    seed: int
    workers: int

    @classmethod
    def checked(cls, scale: float, game: str | None, deals: int, seed: int, workers: int | None) -> "Trial":
        """Check a user's options, or raise InvalidInput."""
        if not (tables := [table for table in TABLES if game is None or type(table) is game_class(game)]):
            raise InvalidInput(f"this benchmark has no table for {game}")
        deals, seed = whole_number("deals", deals, 2, 10**7), whole_number("seed", seed, 0, MAX_SEED)
        return cls(tables, scaled(deals, scale), seed, checked_workers(workers))

    def moments(
        self, title: str, work: Callable[[range], Array], blocks: Sequence[range], agents: Sequence[Agent]
    ) -> RunningMoments:
        """Return the moments of the columns that `work` gives for some deals or matches, with a row for each."""
        threads, found = self.workers if all(agent.thread_safe for agent in agents) else 1, None
        with progress_bar(title, sum(map(len, blocks)), True) as advance:
            for rows in in_order(work, blocks, threads, 2):
                (found := found or RunningMoments(rows.shape[1])).add(rows)
                advance(len(rows))
        assert found is not None
        return found


def blocks_of(count: int, at_once: int, first: int = 0) -> list[range]:
    """Cut so many consecutive indices of deals or matches into blocks."""
    return [range(first + at, first + min(at + at_once, count)) for at in range(0, count, at_once)]


def scores_in(batch: DealBatch, agents: Sequence[Agent]) -> Array:
    """Play some matches to the end with an agent for each player. Return the scores by [deal, row, player]."""
    runners, rows, scores = [AgentRunner(type(agent).__name__, agent) for agent in agents], np.arange(len(batch)), []
    while True:
        playings = states_of(batch)["number"]
        while not batch.is_over:
            for player, runner in enumerate(runners):
                if len((waiting := batch.waiting(np.full(len(rows), 1 << player))).rows):
                    runner.submit(batch.play, waiting.rows, runner.answer(waiting, playings))
        scores.append(batch.scores)
        ended = states_of(batch).take(rows)
        if not batch.next_deals():
            return np.stack(scores)
        for player, runner in enumerate(runners):
            runner.deals_ended(batch.game, ended, rows, np.full(len(rows), 1 << player), ended["number"])
