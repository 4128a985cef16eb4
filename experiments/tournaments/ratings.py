"""Ratings and their intervals. One observation is a deal, or a match, with all its rotations."""

from collections.abc import Sequence

import numpy as np
from scipy.special import stdtrit

from tricklab.simulator.compiled.struct import Array

CONFIDENCE = 0.95


class Moments:
    """The running means and spreads of some columns, merged a shard at a time in constant memory."""

    def __init__(self, columns: int) -> None:
        self.observations = 0
        self.means = np.zeros(columns)
        self._squares = np.zeros(columns)  # of the distances from the mean

    def add(self, rows: Array) -> None:
        before, added, means = self.observations, len(rows), rows.mean(axis=0)
        self.observations += added
        gap = means - self.means
        self._squares += ((rows - means) ** 2).sum(axis=0) + gap**2 * before * added / self.observations
        self.means += gap * added / self.observations

    def intervals(self) -> list[tuple[float, float, float]]:
        """Each column's mean, with the ends of its Student's t interval; NaN after a single observation."""
        n = self.observations
        margins = stdtrit(n - 1, (1 + CONFIDENCE) / 2) * np.sqrt(self._squares / (n * (n - 1))) if n > 1 else np.nan
        return list(
            zip(self.means.tolist(), (self.means - margins).tolist(), (self.means + margins).tolist(), strict=True)
        )


def by_agent(values: Array, pairs: Sequence[tuple[int, int]], agents: int) -> Array:
    """From [observation, pair, side] to each agent's mean over its pairs."""
    sums = np.zeros((len(values), agents))
    for pair, members in enumerate(pairs):
        sums[:, members] += values[:, pair]
    return sums / (agents - 1)


def fit_ratings(diffs: Array, pairs: Sequence[tuple[int, int]], agents: int, anchor: int | None) -> Array:
    """Each observation's least-squares ratings. The fit is linear, so their mean is the fit to the mean diffs.

    When every pair has played, an agent's rating is the sum of its leads over the number of agents.
    """
    ratings = by_agent(np.stack([diffs, -diffs], axis=2), pairs, agents) * (agents - 1) / agents
    return ratings if anchor is None else ratings - ratings[:, [anchor]]
