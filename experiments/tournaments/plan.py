"""What a tournament plays: its pairs, the seatings of each, and the shards that the work is cut into."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, permutations

import numpy as np

from tricklab.simulator import DealBatch, Game, InvalidInput
from tricklab.simulator.compiled.struct import Array
from tricklab.simulator.model.internals import spec_of

# Shards start small, so that a short run uses every core, and grow, so that a long one spends little in Python.
_FIRST_SHARD, _FIRST_MATCH_SHARD, _LARGEST_SHARD, _SHARDS_PER_SIZE = 16, 1, 512, 6
_MOST_ROWS = 200_000  # in a shard of more than one observation
_LARGEST_ROUND_ROBIN, _RIVALS_IN_A_LEAGUE = 10, 6
_MOST_MIXED_TABLES = 5040  # for each deal: seven agents in every order

SEATINGS = "pairs", "mixed"

Pairs = tuple[tuple[int, int], ...]


def seatings(players: int) -> Array:
    """A pair's tables, with 0 for a and 1 for b: two blocks and their mirror image, in every rotation."""
    blocks = np.arange(players) >= (players + 1) // 2
    tables = [np.roll(sides, turn) for sides in (blocks, ~blocks) for turn in range(players)]
    return np.array(list(dict.fromkeys(tuple(table) for table in tables)), np.int64)


def mixed_seatings(agents: int, players: int) -> Array:
    """Return the tables of some agents who all sit together: every order of them, in every rotation.

    If they are fewer than the players, the order goes round again.
    """
    orders = (np.resize(order, players) for order in permutations(range(agents)))
    return np.array(list(dict.fromkeys(tuple(np.roll(x, turn)) for x in orders for turn in range(players))), np.int64)


def usual_rivals(agents: int) -> int:
    """Return how many others each agent meets by default."""
    return agents - 1 if agents <= _LARGEST_ROUND_ROBIN else _RIVALS_IN_A_LEAGUE


def pairings(agents: int, rivals: int) -> Pairs:
    """Each agent meets its neighbours in the order of entry, and others at growing steps round that ring.

    So any two are joined by a short chain, and by more than one, which is what shows up a cycle.
    """
    steps: set[int] = set()
    for step in np.geomspace(1, max(agents // 3, 1), -(-rivals // 2)):
        steps.add(max(round(step), max(steps, default=0) + 1))
    return tuple(
        (a, b) for a, b in combinations(range(agents), 2) if rivals >= agents - 1 or {b - a, agents - b + a} & steps
    )


@dataclass(frozen=True)
class Plan:
    """What is played in a tournament. An *observation* is a deal, or a match, with all its tables for every group."""

    game: Game
    labels: tuple[str, ...]
    pairs: Pairs
    seed: int
    observations: int  # deals, or matches
    by_matches: bool
    cards: int | None
    forfeits: bool  # a program's fault costs it the deal, and doesn't stop the run
    keeps_moves: bool
    is_alone: bool = False  # a has just one seat at every table; such a plan is never stored
    seating: str = "pairs"

    def __post_init__(self) -> None:
        if self.seating == "mixed":
            if len(self.labels) < 3:
                raise InvalidInput("mixed tables need at least three agents")
            if (tables := math.comb(len(self.labels), self.sides) * len(self.tables)) > _MOST_MIXED_TABLES:
                raise InvalidInput(
                    f"to mix {len(self.labels)} agents would take {tables:,} tables for each deal, and the limit is "
                    f"{_MOST_MIXED_TABLES:,}: enter fewer, or seat them in pairs"
                )

    @property
    def sides(self) -> int:
        """How many different agents sit at a table."""
        return min(len(self.labels), self.game.players) if self.seating == "mixed" else 2

    @cached_property
    def groups(self) -> tuple[tuple[int, ...], ...]:
        """The agents who sit together: the pairs, or at mixed tables every choice of so many `sides`."""
        return tuple(combinations(range(len(self.labels)), self.sides)) if self.seating == "mixed" else self.pairs

    @cached_property
    def tables(self) -> Array:
        """A group's seatings, by [table, player]: 0 for its first agent, 1 for its second, and so on."""
        if self.seating == "mixed":
            return mixed_seatings(self.sides, self.game.players)
        return 1 - np.eye(self.game.players, dtype=np.int64) if self.is_alone else seatings(self.game.players)

    @cached_property
    def line_ups(self) -> list[int]:
        """The numbers of players that a has at a pair's tables, each once. Mixed tables have none."""
        return [] if self.seating == "mixed" else sorted(set((self.tables == 0).sum(axis=1).tolist()))

    @property
    def deals_each(self) -> int:
        """The deals in one observation."""
        return self.game.match_length if self.by_matches else 1

    @property
    def rows_each(self) -> int:
        """The playings in one observation."""
        return self.deals_each * len(self.groups) * len(self.tables)

    @property
    def playings(self) -> int:
        """The number of rows in the whole table of games."""
        return self.observations * self.rows_each

    @cached_property
    def players(self) -> Array:
        """The player at each seat, by [deal of a match, seat]."""
        return np.array([spec_of(self.game).players_in(number) for number in range(self.deals_each)])

    @cached_property
    def agents(self) -> Array:
        """The agent at each seat, by [seat, playing] of one observation. Playings go by deal, group and table."""
        by_player = np.array(self.groups, np.int16)[:, self.tables]
        return by_player[:, :, self.players].transpose(3, 2, 0, 1).reshape(self.game.players, -1)

    def shards(self) -> Iterator[range]:
        """Yield the ranges of observations. They begin at the same places whatever the workers and the total."""
        largest = max(min(_LARGEST_SHARD, _MOST_ROWS // self.rows_each), 1)
        start, size = 0, min(_FIRST_MATCH_SHARD if self.by_matches else _FIRST_SHARD, largest)
        while True:
            for _ in range(_SHARDS_PER_SIZE):
                if start >= self.observations:
                    return
                yield range(start, min(start + size, self.observations))
                start += size
            size = min(2 * size, largest)

    def batch(self, shard: range) -> DealBatch:
        """Deal a shard for one group, with a row for each table of each observation."""
        indices = np.arange(shard.start, shard.stop).repeat(len(self.tables))
        if self.by_matches:
            return self.game.match_batch(indices, self.seed)
        return self.game.batch(indices, self.seed, self.cards)
