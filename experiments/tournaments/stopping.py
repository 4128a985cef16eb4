"""Ends a tournament once its answer is known. The tests hold although they look after every shard."""

from dataclasses import dataclass

import numpy as np

from tricklab.simulator import InvalidInput
from tricklab.simulator.compiled.struct import Array
from tricklab.simulator.support.errors import quoted, real_number

from .ratings import CONFIDENCE, SWING, RunningMoments, margins, unseen_variances

OPEN, A_LEADS, B_LEADS, LEVEL = range(4)
DEFAULT_ERROR_RATE = 0.05
_FEWEST_OBSERVATIONS = 30


@dataclass(frozen=True)
class Stopping:
    """When a tournament is to stop early."""

    gap: float | None = None  # the smallest of interest; None if no verdict is asked for
    alpha: float = DEFAULT_ERROR_RATE
    beta: float = DEFAULT_ERROR_RATE
    precision: float | None = None

    @classmethod
    def checked(
        cls,
        until_decided: bool = False,
        gap: float | None = None,
        alpha: float | None = None,
        beta: float | None = None,
        precision: float | None = None,
    ) -> "Stopping":
        """Return the rule for a user's arguments."""
        if until_decided not in (True, False):
            raise InvalidInput(f"until_decided must be true or false, not {quoted(until_decided)}")
        if not until_decided and (gap, alpha, beta) != (None, None, None):
            raise InvalidInput("gap, alpha and beta belong to until-decided: turn that on, or leave them out")
        return cls(
            real_number("gap", 1.0 if gap is None else gap, 1e-6, 10**6) if until_decided else None,
            real_number("alpha", DEFAULT_ERROR_RATE if alpha is None else alpha, 1e-9, 0.5),
            real_number("beta", DEFAULT_ERROR_RATE if beta is None else beta, 1e-9, 0.5),
            None if precision is None else real_number("precision", precision, 1e-6, 10**6),
        )

    @property
    def is_asked(self) -> bool:
        """Whether it may stop early at all."""
        return self.gap is not None or self.precision is not None


class SequentialTest:
    """Gives each pair its verdict by a confidence sequence (Howard and others, 2021), and watches the precision."""

    def __init__(self, stopping: Stopping, pairs: int) -> None:
        self.stopping, self.verdicts, self.is_precise = stopping, np.full(pairs, OPEN), False

    @property
    def is_done(self) -> bool:
        """Whether the tournament may stop."""
        return self.is_precise or bool((self.verdicts != OPEN).all())

    def update(self, diffs: RunningMoments, unpaired_variances: Array) -> None:
        """Look at the pairs' leads so far. A verdict stands once it is given."""
        asked, n = self.stopping, diffs.observations
        if n < _FEWEST_OBSERVATIONS:
            return
        variances = _cautious_variances(diffs, unpaired_variances)
        if asked.precision is not None:
            self.is_precise = bool((margins(variances, n) <= asked.precision).all())
        if asked.gap is not None:
            lead, pairs = np.abs(diffs.means), len(self.verdicts)
            has_leader = lead > _radius(variances, n, asked.gap, asked.alpha / pairs)
            is_level = lead + _radius(variances, n, asked.gap, asked.beta / pairs) < asked.gap
            found = np.where(has_leader, np.where(diffs.means > 0, A_LEADS, B_LEADS), np.where(is_level, LEVEL, OPEN))
            self.verdicts = np.where(self.verdicts == OPEN, found, self.verdicts)

    def widening(self, diffs: RunningMoments, unpaired_variances: Array) -> Array:
        """Return by pair how many times as wide an interval must be to hold although the verdicts decide when to stop.

        That makes it a confidence sequence too. A stop by precision alone doesn't look at the leads, and needs none.
        """
        if self.stopping.gap is None:
            return np.ones(len(self.verdicts))
        variances, n = _cautious_variances(diffs, unpaired_variances), diffs.observations
        usual = margins(diffs.variances + unseen_variances(diffs, unpaired_variances) + 1e-12, n)
        return _radius(variances, n, self.stopping.gap, 1 - CONFIDENCE) / usual


def _cautious_variances(diffs: RunningMoments, unpaired_variances: Array) -> Array:
    """Agents that are much alike differ rarely but by a lot. So count one large swing that may not have come yet."""
    return diffs.variances + SWING**2 * unpaired_variances / diffs.observations + 1e-12


def _radius(variances: Array, n: int, scale: float, error_rate: float) -> Array:
    """Return the half-width of the normal-mixture confidence sequence. It is tightest for gaps near `scale`."""
    prior = variances / scale**2
    return np.sqrt(variances * (n + prior) * np.log((1 + n / prior) / error_rate**2)) / n
