"""What a tournament plays: the seatings of each pair, and the shards that the work is cut into."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

import numpy as np

from tricklab.simulator import DealBatch, Game
from tricklab.simulator.compiled.struct import Array

# Shards start small, so that a short run uses every core, and grow, so that a long one spends little in Python.
_FIRST_SHARD, _FIRST_MATCH_SHARD, _LARGEST_SHARD, _SHARDS_PER_SIZE = 16, 1, 512, 4


def seatings(players: int) -> Array:
    """A pair's tables, with 0 for a and 1 for b: two blocks and their mirror image, in every rotation."""
    blocks = np.arange(players) >= (players + 1) // 2
    tables = [np.roll(sides, turn) for sides in (blocks, ~blocks) for turn in range(players)]
    return np.array(list(dict.fromkeys(tuple(table) for table in tables)), np.int64)


@dataclass(frozen=True)
class Plan:
    game: Game
    labels: tuple[str, ...]
    seed: int
    observations: int  # deals, or matches
    by_matches: bool
    cards: int | None

    @cached_property
    def pairs(self) -> list[tuple[int, int]]:
        return list(combinations(range(len(self.labels)), 2))

    @cached_property
    def tables(self) -> Array:
        return seatings(self.game.players)

    @property
    def deals_each(self) -> int:
        """The deals in one observation."""
        return self.game.match_length if self.by_matches else 1

    @property
    def playings(self) -> int:
        return self.observations * self.deals_each * len(self.pairs) * len(self.tables)

    def shards(self) -> Iterator[range]:
        """They begin at the same places whatever the workers and the total, so batches do too."""
        start, size = 0, _FIRST_MATCH_SHARD if self.by_matches else _FIRST_SHARD
        while True:
            for _ in range(_SHARDS_PER_SIZE):
                if start >= self.observations:
                    return
                yield range(start, min(start + size, self.observations))
                start += size
            size = min(2 * size, _LARGEST_SHARD)

    def batch(self, shard: range) -> DealBatch:
        """A row for each table of each observation."""
        indices = np.arange(shard.start, shard.stop).repeat(len(self.tables))
        if self.by_matches:
            return self.game.match_batch(indices, self.seed)
        return self.game.batch(indices, self.seed, self.cards)
