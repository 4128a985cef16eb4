"""The decisions that an iteration learns from, as compact records.

A decision has only a few legal moves out of hundreds, and most of its flags are off. So its moves are listed, and its
flags are kept as bits.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tricklab.agents.neural.choices import FEATURES
from tricklab.agents.neural.forward import words_for
from tricklab.simulator.compiled.struct import Array, Struct, empty_records, field, join_records
from tricklab.simulator.core.encoding import FULL

from .interface import Interface

_CERTAINTY, _FLOOR = 1.05, 0.1  # the latter as a share of the mean
_DOUBT = 0.15  # a typical slope of a move's probability, by its logit


class Choice(Struct):
    """One legal move of a decision."""

    move: int = field(np.int16)
    action: int = field(np.int16)
    output: int = field(np.int16)
    features: Array = field(np.int8, FEATURES)
    regret: float = field(np.float32)  # by the solver, in typical scores


class Decision(Struct):
    """Where a decision's legal moves lie, which of them was made, and how that turned out."""

    first: int = field(np.int64)  # the place of its first choice
    listed: int = field(np.int16)
    default: int = field(np.int16)  # the heuristic's, counted from the first
    sampled: int = field(np.int16)
    log_prob: float = field(np.float32)
    is_contract: bool = field(np.bool_)  # a bid, a bet or another decision before the first lead
    is_explored: bool = field(np.bool_)  # the move was a rare one, made on purpose
    deal: int = field(np.int32)  # counted within its rollout
    player: int = field(np.int8)
    estimate: int = field(np.int8)  # the appraisal's
    stake: float = field(np.float32)  # the greatest regret
    value: float = field(np.float32)
    advantage: float = field(np.float32)  # NaN if nothing is to be learned from it
    target: float = field(np.float32)  # of the critic
    weight: float = field(np.float32)  # its importance weight, where only a sample is kept


class RolloutBuffer(NamedTuple):
    """Some decisions. All arrays but `choices` have a row for each."""

    decisions: Array
    inputs: Array  # the flags of the observation and of any context, as words of bits
    numbers: Array  # its bytes, if it is the full one; `inputs` then has the compact one
    hidden: Array  # the interface's `hidden_flags` as words of bits, for critics and labels alone
    choices: Array  # the legal moves of all decisions, one after the other

    @classmethod
    def empty(cls, interface: Interface, decisions: int, choices: int) -> "RolloutBuffer":
        """Allocate room for so many decisions and choices."""
        encoding = interface.encoding
        return cls(
            empty_records(decisions, Decision.dtype),
            np.empty((decisions, words_for(interface.inputs)), np.int64),
            np.empty((decisions, encoding.length * encoding.dtype.itemsize * (encoding.code == FULL)), np.int8),
            np.empty((decisions, words_for(interface.hidden_flags)), np.int64),
            empty_records(choices, Choice.dtype),
        )

    @classmethod
    def joined(cls, parts: Sequence["RolloutBuffer"]) -> "RolloutBuffer":
        """Return several buffers from `take` as one."""
        if len(parts) == 1:
            return parts[0]
        decisions, *rows, choices = zip(*parts, strict=True)
        whole = join_records(decisions)
        whole["first"] = whole["listed"].cumsum() - whole["listed"]
        return cls(whole, *map(np.concatenate, rows), join_records(choices))  # type: ignore[call-arg]

    def observations(self, interface: Interface) -> Array:
        """Return the observations in their encoding."""
        encoding = interface.encoding
        return self.numbers.view(encoding.dtype) if encoding.code == FULL else unpacked(self.inputs, encoding.length)

    def take(self, rows: Array) -> "RolloutBuffer":
        """Return a copy of some decisions, with their choices in the same order."""
        decisions = self.decisions.take(rows)
        counts = decisions["listed"].astype(np.int64)
        firsts = counts.cumsum() - counts
        places = (decisions["first"] - firsts).repeat(counts) + np.arange(counts.sum())
        decisions["first"] = firsts
        inputs, numbers, hidden = (part.take(rows, axis=0) for part in (self.inputs, self.numbers, self.hidden))
        return RolloutBuffer(decisions, inputs, numbers, hidden, self.choices.take(places))


def unpacked(words: Array, length: int) -> Array:
    """Return the first flags of some rows of words, a byte for each."""
    return np.unpackbits(words.view(np.uint8), axis=-1, count=length, bitorder="little")


def important_sample(
    decisions: Array, rows: Array, share: float, rng: np.random.Generator, solver_coef: float = 0.0
) -> Array:
    """Return about a share of some rows, and give those decisions the weights that undo the bias.

    Most decisions teach little: their advantage is near 0, or their move was all but certain. So each is kept in
    proportion to the size of its policy gradient, and to what the solver finds at stake, above a floor.
    """
    sizes = np.abs(decisions["advantage"][rows]) * (_CERTAINTY - np.exp(decisions["log_prob"][rows]))
    if solver_coef:
        sizes += solver_coef * _DOUBT * decisions["stake"][rows]
    sizes += _FLOOR * sizes.mean() + 1e-12
    chances = np.minimum(share * sizes / sizes.mean(), 1)
    is_kept = rng.random(len(rows)) < chances
    decisions["weight"][rows[is_kept]] = chances.mean() / chances[is_kept]
    return rows[is_kept]
