"""A Skat view as a row of small numbers."""

import numpy as np

from ...compiled.bits import has
from ...compiled.jit import implements, inner
from ...compiled.struct import Array, byte_of, field, overlay
from ...core.contract import observe
from ...core.observation import Observation, mark, observe_common
from .moves import BIDS, FIRST_BID, TERM_WORDS
from .queue import is_bock, is_schieberamsch
from .state import Rules, SkatState

_BID_COUNT, _TERM_COUNT, _RULE_COUNT = len(BIDS), len(TERM_WORDS), Rules.dtype.itemsize


class SkatObservation(Observation, cards=32, seats=3, log=48):
    """The layout of Skat's full observation. docs/reference/observations.md explains each part."""

    dealt: Array = field(np.int16, 32)  # the seat's own first ten
    taken_by: Array = field(np.int16, 32)  # the seat that was seen to take a card up, plus 1
    bids_named: Array = field(np.int16, _BID_COUNT)
    passed_at: Array = field(np.int16, 3)  # the value that stood when a seat passed, plus 1
    said: Array = field(np.int16, 3)  # the highest value that a seat named or held
    declarer: int = field(np.int16)  # plus 1
    kind: int = field(np.int16)  # plus 1
    terms: Array = field(np.int16, _TERM_COUNT)
    kontras: int = field(np.int16)
    pushes: int = field(np.int16)
    points: Array = field(np.int16, 3)
    bock: int = field(np.int16)
    schieberamsch: int = field(np.int16)
    queue: int = field(np.int16)
    rules: Array = field(np.int16, _RULE_COUNT)


@implements(observe, SkatState)
@inner
def _observe(view: SkatState, row: Array) -> None:
    seen = overlay(SkatObservation, row)
    observe_common(view, seen)
    mark(seen.dealt, view.dealt[view.viewer], 1)
    for seat in range(3):
        mark(seen.taken_by, view.taken[seat], seat + 1)
        seen.passed_at[seat], seen.said[seat] = view.passed_at[seat] + 1, view.said[seat]
        seen.points[seat] = view.points[seat]
    for bid in range(_BID_COUNT):
        seen.bids_named[bid] = has(view.named[FIRST_BID + bid >> 6], FIRST_BID + bid & 63)
    for term in range(_TERM_COUNT):
        seen.terms[term] = has(view.terms, term)
    for rule in range(_RULE_COUNT):
        seen.rules[rule] = byte_of(view.rules, rule)
    seen.declarer, seen.kind = view.declarer + 1, view.kind + 1
    seen.kontras, seen.pushes = view.kontras, view.pushes
    seen.bock, seen.schieberamsch = is_bock(view.rules, view.queue), is_schieberamsch(view.rules, view.queue)
    seen.queue = min(view.queue, seen.deals_left + 1)  # the list's end drops the rest
