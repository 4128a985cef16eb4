"""The decisions that an iteration learns from."""

from typing import NamedTuple

from tricklab.simulator.compiled.struct import Array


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
