"""Ratings and their intervals. One observation is a deal, or a match, with all its rotations."""

from collections.abc import Sequence

import numpy as np
from scipy.special import ndtri, stdtrit

from tricklab.simulator.compiled.struct import Array

CONFIDENCE = 0.95
NORMAL_QUANTILE = float(ndtri((1 + CONFIDENCE) / 2))
SWING = 3.0  # a rare, large diff, in standard deviations of a diff without duplicate seating


def lead_of_player(scores: Array, player: int) -> Array:
    """Return a player's scores less the mean of the others'. The players are the last axis."""
    return scores[..., player] - np.delete(scores, player, axis=-1).mean(axis=-1)


def margins(variances: Array, observations: Array | int, confidence: float = CONFIDENCE) -> Array:
    """Half the width of Student's t interval for a mean; NaN before the second observation."""
    return stdtrit(np.subtract(observations, 1), (1 + confidence) / 2) * np.sqrt(
        variances / np.maximum(observations, 1)
    )


def unseen_variances(diffs: "RunningMoments", unpaired: Array) -> Array:
    """Return what to add to the variances of some diffs for one swing that may not have come yet.

    Agents that are much alike differ rarely but by a lot, and a sample that lacks those deals looks too certain. The
    swing counts in full if no observation has told them apart, and not at all if a quarter have.
    """
    return SWING**2 * unpaired / diffs.observations * (4 * diffs.zeros / diffs.observations - 3).clip(0)


def share_intervals(shares: Array, variances: Array, observations: Array | int, widening: float = 1.0) -> Array:
    """Return the low and the high ends for means of observations that lie from 0 to 1.

    About two observations of 0 and two of 1 are added first. For plain wins and losses that is the interval of Agresti
    and Coull (1998).
    """
    z = NORMAL_QUANTILE * widening
    total = observations + z**2
    centres = (shares * observations + z**2 / 2) / total
    squares = (variances * (observations - 1) + shares**2 * observations + z**2 / 2) / total
    margin = z * np.sqrt((squares - centres**2).clip(0) / total)
    return np.stack([np.minimum(centres - margin, shares), np.maximum(centres + margin, shares)]).clip(0, 1)


class RunningMoments:
    """The running means and spreads of some columns, merged a shard at a time in constant memory."""

    def __init__(self, *shape: int) -> None:
        self.observations = 0
        self.means = np.zeros(shape)
        self.zeros = np.zeros(shape)  # how many observations were 0
        self._squares = np.zeros(shape)  # of the distances from the mean

    def add(self, rows: Array) -> None:
        """Merge some more rows in, by the parallel update of Chan, Golub and LeVeque (1979)."""
        before, added, means = self.observations, len(rows), rows.mean(axis=0)
        self.observations += added
        self.zeros += (np.abs(rows) < 1e-9).sum(axis=0)
        gap = means - self.means
        self._squares += ((rows - means) ** 2).sum(axis=0) + gap**2 * before * added / self.observations
        self.means += gap * added / self.observations

    @property
    def variances(self) -> Array:
        """Each column's sample variance."""
        return self._squares / max(self.observations - 1, 1)

    def intervals(
        self, confidence: float = CONFIDENCE, unseen: Array | float = 0.0, widening: Array | float = 1.0
    ) -> list[list[float]]:
        """Each column's mean, with the ends of its interval. `unseen` is added to the variances."""
        margin = widening * margins(self.variances + unseen, self.observations, confidence)
        return np.stack([self.means, self.means - margin, self.means + margin], axis=1).tolist()


def ratio_intervals(sums: Array, widening: float = 1.0) -> Array:
    """A mean over seats, with an interval that still takes a whole observation as its unit, by [end, ...].

    `sums` is over the observations: of the values, of their counts, of the three products of those, and of having any.
    """
    values, counts, squares, products, count_squares, having = sums
    means = values / np.maximum(counts, 1)
    spread = (squares - 2 * means * products + means**2 * count_squares).clip(0) / np.maximum(counts, 1) ** 2
    margin = widening * margins(spread * having**2 / np.maximum(having - 1, 1), having)
    return np.stack([means, means - margin, means + margin])


class Design:
    """The least-squares fit of ratings to the leads of the pairs that play.

    It is linear, so the mean of the observations' fits is the fit to their means.
    """

    def __init__(self, pairs: Sequence[tuple[int, int]], agents: int, anchor: int | None) -> None:
        members = np.eye(agents)[np.array(pairs)]  # [pair, side, agent]
        self._signs, self._anchor = members[:, 0] - members[:, 1], anchor
        self._fit = self._signs @ np.linalg.pinv(self._signs.T @ self._signs, rcond=1e-10, hermitian=True)
        self._shares = (members / members.sum(axis=(0, 1))).reshape(-1, agents)

    def ratings(self, diffs: Array) -> Array:
        """Return the ratings by [observation, agent], from leads by [observation, pair]."""
        ratings = diffs @ self._fit
        return ratings if self._anchor is None else ratings - ratings[:, [self._anchor]]

    def surpluses(self, diffs: Array) -> Array:
        """By how much each diff is above what the ratings expect."""
        return (diffs - diffs @ self._fit @ self._signs.T).round(9)

    def by_agent(self, values: Array) -> Array:
        """From [observation, pair, side] to each agent's mean over its pairs."""
        return values.reshape(len(values), -1) @ self._shares
