"""The decisions that an iteration learns from."""

from typing import NamedTuple

import numpy as np

from tricklab.simulator.compiled.struct import Array

_CERTAINTY, _FLOOR = 1.05, 0.1  # the latter as a share of the mean
_DOUBT = 0.15  # a typical slope of a move's probability, by its logit


class RolloutBuffer(NamedTuple):
    """One worker's decisions of an iteration. The arrays have a row for each, up to `choices`."""

    observations: Array
    hidden_cards: Array  # for critics and labels alone
    decisions: Array  # of `DECISION`: the action, its log_prob, and where its choices lie
    values: Array
    advantages: Array
    is_contract: Array  # a bid, a bet or another decision before the first lead
    choices: Array  # of `CHOICE`: the legal moves of all decisions, one after the other
    rows: Array  # those to learn from: the learner's, if their advantage is known
    met_inputs: Array  # the flags of the compact observation that have been on
    deals: int  # that ended
    weights: Array | None = None  # by decision, where `rows` are only a sample
    critic_features: Array | None = None  # by decision, from the game's `Appraisal`
    regrets: Array | None = None  # likewise, in typical scores


def important_sample(
    buffer: RolloutBuffer, share: float, rng: np.random.Generator, solver_coef: float = 0.0
) -> RolloutBuffer:
    """Keep about a share of the decisions, with weights that undo the bias.

    Most decisions teach little: their advantage is near 0, or their move was all but certain. So each is kept in
    proportion to the size of its policy gradient, and to what the solver finds at stake, above a floor.
    """
    rows = buffer.rows
    sizes = np.abs(buffer.advantages[rows]) * (_CERTAINTY - np.exp(buffer.decisions["log_prob"][rows]))
    if solver_coef and buffer.regrets is not None:
        sizes += solver_coef * _DOUBT * buffer.regrets.max(axis=1)[rows]
    sizes += _FLOOR * sizes.mean() + 1e-12
    chances = np.minimum(share * sizes / sizes.mean(), 1)
    weights = np.zeros(len(buffer.advantages), np.float32)
    weights[rows] = chances.mean() / chances
    return buffer._replace(rows=rows[rng.random(len(rows)) < chances], weights=weights)
