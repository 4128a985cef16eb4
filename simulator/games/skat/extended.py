"""What Skat's extended observation adds to the compact one: the order of play, relative ranks and exact points."""

import numpy as np

from ...compiled.bits import bit, count, has, lowest, without_lowest
from ...compiled.flags import FlagBits, places_in, put, put_row, spread, thermometer
from ...compiled.jit import implements, inlined, outlined
from ...compiled.struct import Array, Struct, field, scratch
from ...core.compact import flags, slot_of
from ...core.contract import observe_extras
from ...core.state import NOBODY
from .auction import values_skipped
from .cards import ALL_CARDS, BEATERS, GRAND, SUIT_OF, TRUMPS, UNDECIDED, is_null, points_of
from .compact import PRINTED_SUIT, CompactSkat, in_slots
from .moves import NULL_VALUE
from .state import SKAT, SkatState

RANK_FLAGS = 4 * 8 + 11  # the side suits, and the trumps
_DECLARER_FROM, _DEFENCE_FROM = 28, 15  # points; the flags go on from the next


class SkatExtras(Struct):
    """The layout of those flags. docs/reference/observations.md explains each part."""

    led: Array = flags(2, 32)
    thrown: Array = flags(2, 32)
    to_own_side: Array = flags(2, 32)
    passed_up: Array = flags(2, 32)
    last_trick: Array = flags(32)
    ranks: Array = flags(RANK_FLAGS)
    exact_declarer_points: Array = flags(61 - _DECLARER_FROM)
    exact_defence_points: Array = flags(60 - _DEFENCE_FROM)
    exact_points_on_table: Array = flags(22)
    bid_for: Array = flags(2, 5)
    skipped: Array = flags(4)


class _History(Struct):
    """By seat, sets of cards."""

    led: Array = field(np.int64, 4)
    thrown: Array = field(np.int64, 4)
    to_own_side: Array = field(np.int64, 4)
    passed_up: Array = field(np.int64, 4)
    last_trick: int = field(np.int64)


_AT, _START, _LENGTH = places_in(SkatExtras), CompactSkat.dtype.itemsize, SkatExtras.dtype.itemsize
_NULL_BIDS = sum(1 << int(value) for value in NULL_VALUE if value < 63)


@inlined
def _are_allies(view: SkatState, seat: int, other: int) -> bool:
    return (seat == other) | (view.declarer != NOBODY) & (seat != view.declarer) & (other != view.declarer)


@inlined
def _retell_tricks(view: SkatState, kind: int, history: _History) -> None:
    """Go through the cards in the order of play. The open trick counts for whoever is winning it."""
    for first in range(view.logged - count(view.played), view.logged, 3):
        lead, winner, stop = view.moves[first] & 31, view.movers[first] & 3, min(first + 3, view.logged)
        suit, beaters, trick = SUIT_OF[kind, lead], BEATERS[kind, lead], bit(lead)
        history.led[winner] |= trick
        for entry in range(first + 1, stop):
            card, seat = view.moves[entry] & 31, view.movers[entry] & 3
            follows, wins = has(suit, card), has(beaters, card)
            history.thrown[seat] |= bit(card) & ~suit
            declines = (1 - wins) & (not _are_allies(view, seat, winner))
            history.passed_up[seat] |= beaters & (suit | follows - 1) & -declines
            winner, beaters = winner + wins * (seat - winner), beaters ^ -wins & (beaters ^ BEATERS[kind, card])
            trick |= bit(card)
        for seat in range(3):
            history.to_own_side[seat] |= trick & view.played_by[seat] & -_are_allies(view, seat, winner)
        history.last_trick = trick if stop == first + 3 else history.last_trick


@inlined
def relative_ranks(kind: int, order: int, hand: int, live: int) -> int:
    """Return RANK_FLAGS bits: by slot, each card's rank from the top among the live cards; in a null from below."""
    ranks = 0
    while hand:
        card, hand = lowest(hand) & 31, without_lowest(hand)
        others = live & SUIT_OF[kind, card] & ~bit(card) & (BEATERS[kind, card] ^ -is_null(kind))
        ranks |= bit(count(others) + (32 if has(TRUMPS[kind], card) else 8 * slot_of(order, PRINTED_SUIT[card])))
    return ranks


@inlined
def _games_worth(order: int, value: int) -> int:
    """The slots of the suits whose games can have this value, and a fifth flag for a null."""
    games = (value < 63) * has(_NULL_BIDS, value & 63) << 4
    for suit in range(4):
        games |= (value % (9 + suit) == 0) << slot_of(order, suit)
    return games * (value > 0)


@implements(observe_extras, SkatState)
@outlined
def _observe_extras(view: SkatState, order: int, row: Array) -> None:
    seen, history, me = scratch(FlagBits), scratch(_History), view.viewer & 3
    kind, live = GRAND if view.kind == UNDECIDED else view.kind & 15, ALL_CARDS & ~view.played & ~view.hands[SKAT]
    _retell_tricks(view, kind, history)
    for step in range(2):
        seat = (me + step + 1) % 3
        put_row(seen, _AT.led, step, in_slots(view, order, history.led[seat]))
        put_row(seen, _AT.thrown, step, in_slots(view, order, history.thrown[seat]))
        put_row(seen, _AT.to_own_side, step, in_slots(view, order, history.to_own_side[seat]))
        put_row(seen, _AT.passed_up, step, in_slots(view, order, history.passed_up[seat] & live & ~view.hands[me]))
        put_row(seen, _AT.bid_for, step, _games_worth(order, view.said[seat]))
    put(seen, _AT.last_trick, in_slots(view, order, history.last_trick))
    put(seen, _AT.ranks, relative_ranks(kind, order, view.hands[me], live))
    if view.declarer != NOBODY and not is_null(kind):
        own = view.points[view.declarer & 3]
        defence, known = view.points[0] + view.points[1] + view.points[2] - own, own + points_of(view.hands[SKAT])
        put(seen, _AT.exact_declarer_points, thermometer(max(min(known, 61) - _DECLARER_FROM, 0)))
        put(seen, _AT.exact_defence_points, thermometer(max(min(defence, 60) - _DEFENCE_FROM, 0)))
    put(seen, _AT.exact_points_on_table, thermometer(points_of(view.trick)))
    skipped = values_skipped(view)
    put(seen, _AT.skipped, thermometer((skipped > 0) + (skipped > 3) + (skipped > 9) + (skipped > 24)))
    spread(seen, _LENGTH, row[_START:])
