"""A Skat view as flags for a network. Seats are counted from the viewer: self, left, right."""

import numpy as np

from ..cards import SUITS
from ..compact import TRUMP_KEY, flags, pack_order, slot_of, steps_left, suit_in
from ..compiled.bits import bit, count, has, lowest
from ..compiled.flags import one_hot, spread, spread_row, spread_word, thermometer
from ..compiled.jit import implements, inlined
from ..compiled.struct import Array, Struct, byte_of, overlay
from ..contract import action_of, actions_of, canonical_suits, legal_word, move_of, observe_compactly
from ..state import NOBODY, left_of
from .cards import (
    ALL_CARDS,
    BEATERS,
    DECK,
    FIRST_JACK,
    GRAND,
    JACKS,
    NULL,
    SAXON,
    SUIT_LENGTH,
    SUIT_OF,
    TRUMPS,
    UNDECIDED,
    is_null,
    points_of,
)
from .knowledge import cards_in
from .moves import BIDS, SKAT_SHOWN
from .queue import is_bock, is_schieberamsch
from .scoring import matadors_of
from .state import HAND_SIZE, NOT_PASSED, PHASE_NAMES, POOLING, SKAT, Rules, SkatState
from .values import game_value

_HOLDING = (1 << SUIT_LENGTH) - 1
_BOTH_HALVES = 1 << 32 | 1
_BELOW = (SUIT_OF & ~BEATERS & ~(1 << np.arange(32))).reshape(-1, 8, 1, 4)
# [kind, nibble of a set, its value]: the cards that rank below one of those four in its suit
_OUTRANKED = np.bitwise_or.reduce(_BELOW * (np.arange(16)[:, None] >> np.arange(4) & 1), axis=3)
_SUIT = np.array([SUITS.index(name[0]) for name in DECK.names], np.int8)
_SUIT_STEP = np.array([SUIT_LENGTH] * FIRST_JACK + [1] * 4, np.int8)  # from a card to its like in the next suit
_AS_DEALT = pack_order(0, 1, 2, 3)
_BID_STEPS = (18, 20, 22, 23, 24, 27, 30, 33, 35, 36, 40, 44, 46, 48, 50, 59, 60, 72, 96, 120)
_BID_LEVEL = np.searchsorted(_BID_STEPS, np.arange(BIDS[-1] + 1), "right").astype(np.int8)
_FIRST_SWITCH, _RULE_COUNT = 1, Rules.dtype.itemsize  # the first rule is the number of players
_FAMILY = np.array([0, 0, 0, 0, 1, 2, 3, 3, 4], np.int8)  # by kind: suit, grand, Saxon, null, Ramsch
_GRAND_BASE = (Rules.dtype.names or ()).index("grand_base")


class CompactSkat(Struct):
    hand: Array = flags(32)
    legal: Array = flags(32)
    highest_left: Array = flags(32)
    would_win: Array = flags(32)
    laid_down: Array = flags(32)
    trick: Array = flags(2, 32)
    played: Array = flags(3, 32)
    may_hold: Array = flags(2, 32)
    lengths: Array = flags(5 * 8)
    lengths_out: Array = flags(5 * 8)
    phase: Array = flags(len(PHASE_NAMES))
    seat: Array = flags(3)
    declarer: Array = flags(3)
    kind: Array = flags(5)
    trump_suit: Array = flags(4)
    terms: Array = flags(6)
    winning: Array = flags(3)
    partner_winning: Array = flags(1)
    has_trick: Array = flags(3)
    points: Array = flags(3, 24)
    defence_points: Array = flags(16)
    points_on_table: Array = flags(8)
    said: Array = flags(3, len(_BID_STEPS))
    passed: Array = flags(3)
    covers_bid: Array = flags(6)
    took_up: Array = flags(3)
    kontras: Array = flags(2)
    pushes: Array = flags(3)
    bock: Array = flags(1)
    schieberamsch: Array = flags(1)
    rules: Array = flags(_RULE_COUNT - _FIRST_SWITCH)


@inlined
def _suit_key(view: SkatState, suit: int) -> int:
    if suit == view.kind:
        return TRUMP_KEY
    cards = SUIT_OF[NULL if is_null(view.kind) else GRAND, SUIT_LENGTH * suit]
    held, gone = view.hands[view.viewer & 3] & cards, view.played & cards
    return count(held) << 16 | _as_byte(held, suit) << 8 | _as_byte(gone, suit)


@inlined
def _as_byte(cards: int, suit: int) -> int:
    return (cards >> SUIT_LENGTH * suit & _HOLDING) << 1 | (cards & JACKS != 0)


@implements(canonical_suits, SkatState)
@inlined
def _canonical_suits(view: SkatState) -> int:
    if view.kind == UNDECIDED:  # until then each suit has its own price
        return _AS_DEALT
    return pack_order(_suit_key(view, 0), _suit_key(view, 1), _suit_key(view, 2), _suit_key(view, 3))


@inlined
def _sorted(state: SkatState, order: int, cards: int) -> int:
    """Sorts a set in each half of `cards`. Only in a null do the jacks go with their suits."""
    plain = 0
    for suit in range(4):
        plain |= (cards >> SUIT_LENGTH * suit & _HOLDING * _BOTH_HALVES) << SUIT_LENGTH * slot_of(order, suit)
    if not is_null(state.kind):
        return plain | cards & (JACKS | JACKS << 32)
    for suit in range(4):
        plain |= (cards >> FIRST_JACK + suit & _BOTH_HALVES) << FIRST_JACK + slot_of(order, suit)
    return plain


@implements(action_of, SkatState)
@inlined
def _action_of(state: SkatState, order: int, move: int) -> int:
    return lowest(_sorted(state, order, bit(move))) if move < 32 else move


@implements(actions_of, SkatState)
@inlined
def _actions_of(state: SkatState, order: int, moves: int) -> int:
    return _sorted(state, order, moves & ALL_CARDS) | moves & ~ALL_CARDS


@implements(move_of, SkatState)
@inlined
def _move_of(state: SkatState, order: int, action: int) -> int:
    slot, step = _SUIT[action & 31], _SUIT_STEP[action & 31]
    moves_along = (action < FIRST_JACK) | (action < 32) & is_null(state.kind)
    return action + moves_along * step * (suit_in(order, slot) - slot)


@inlined
def _may_hold(view: SkatState, seat: int, third: int, out: int) -> int:
    is_known = view.hands[seat] != 0 or (view.phase == POOLING and cards_in(view, seat) == 0)
    shown_skat = view.taken[view.declarer & 3] if view.terms & SKAT_SHOWN and seat != view.declarer else 0
    possible = out & ~view.voids[seat] & ~view.hands[third] & ~shown_skat
    return view.hands[seat] if is_known else possible & -(count(view.played_by[seat]) < HAND_SIZE)


@inlined
def _observe_cards(view: SkatState, order: int, seen: CompactSkat, row: Array) -> None:
    seat, kind = view.viewer & 3, GRAND if view.kind == UNDECIDED else view.kind & 15
    left = left_of(view, seat) & 3
    right = 3 - seat - left & 3
    hand = view.hands[seat]
    out = ALL_CARDS & ~view.played & ~hand & ~view.hands[SKAT]
    highest = hand
    for nibble in range(8):
        highest &= ~_OUTRANKED[kind, nibble, out >> 4 * nibble & 15]
    legal = legal_word(view, 0) & ALL_CARDS if view.to_move == seat else 0
    lead = view.trick & -(view.on_table > 0) & bit(view.moves[view.logged - view.on_table & 63] & 31)

    # The first fields of CompactSkat, two at a time.
    spread_word(row, 0, _sorted(view, order, hand | legal << 32))
    spread_word(row, 64, _sorted(view, order, highest | (legal & view.beaters) << 32))
    spread_word(row, 128, _sorted(view, order, view.laid[seat] | lead << 32))
    spread_word(row, 192, _sorted(view, order, view.trick ^ lead | view.played_by[seat] << 32))
    spread_word(row, 256, _sorted(view, order, view.played_by[left] | view.played_by[right] << 32))
    possible = _may_hold(view, left, right, out) | _may_hold(view, right, left, out) << 32
    spread_word(row, 320, _sorted(view, order, possible))

    held = others = 0
    for suit in range(5):  # the fifth is the trumps
        cards = SUIT_OF[kind, SUIT_LENGTH * suit] & ~TRUMPS[kind] if suit < 4 else TRUMPS[kind]
        shift = 8 * (slot_of(order, suit) if suit < 4 else suit)
        held |= (thermometer(count(hand & cards)) & 255) << shift
        others |= (thermometer(count(out & cards)) & 255) << shift
    spread(seen.lengths, held)
    spread(seen.lengths_out, others)


@inlined
def _covers_bid(view: SkatState) -> int:
    """The games whose value reaches the bid, by the cards that the seat knows. In play, a declarer's own in bit 0."""
    seat, covered = view.viewer & 3, 0
    cards = view.hands[seat] | view.played_by[seat] | view.laid[seat]
    if view.kind == UNDECIDED:
        for kind in range(SAXON + 1):
            covered |= (game_value(view.rules, kind, view.terms, matadors_of(kind, cards)) >= view.bid) << kind
        return covered
    is_covered = game_value(view.rules, view.kind, view.terms, matadors_of(view.kind, cards)) >= view.bid
    return is_covered & (seat == view.declarer)


@inlined
def _relative(view: SkatState, seat: int) -> int:
    return 0 if seat == NOBODY else bit(steps_left(3, view.viewer, seat))


@implements(observe_compactly, SkatState)
@inlined
def _observe_compactly(view: SkatState, order: int, row: Array) -> None:
    seen, kind, me = overlay(CompactSkat, row), view.kind, view.viewer
    _observe_cards(view, order, seen, row)
    spread(seen.phase, bit(view.phase))
    spread(seen.seat, bit(me))
    spread(seen.declarer, _relative(view, view.declarer))
    spread(seen.kind, 0 if kind == UNDECIDED else bit(_FAMILY[kind]))
    spread(seen.trump_suit, one_hot(kind))
    spread(seen.terms, view.terms)
    is_contested = view.on_table > 0
    spread(seen.winning, _relative(view, view.best_seat) * is_contested)
    defends = (view.declarer != NOBODY) & (view.declarer != me)
    seen.partner_winning[0] = is_contested & defends & (view.best_seat == 3 - me - view.declarer)
    spread(seen.points_on_table, thermometer((points_of(view.trick) + 2) // 3))
    defence, in_skat = 0, points_of(view.hands[SKAT])
    for seat in range(3):
        defence += view.points[seat] * ((seat != view.declarer) & (view.declarer != NOBODY))
        step = steps_left(3, me, seat) & 3
        known = view.points[seat] + in_skat * (seat == view.declarer)
        spread_row(seen.points, step, thermometer((known + 3) // 4))  # so that 61 is a step
        spread_row(seen.said, step, thermometer(_BID_LEVEL[view.said[seat] & 0x7FFF]))
        seen.has_trick[step], seen.passed[step] = view.tricks[seat] > 0, view.passed_at[seat] != NOT_PASSED
        seen.took_up[step] = has(view.takers, seat)
    spread(seen.defence_points, thermometer(defence // 4))
    spread(seen.covers_bid, _covers_bid(view))
    spread(seen.kontras, thermometer(view.kontras))
    spread(seen.pushes, thermometer(view.pushes))
    seen.bock[0], seen.schieberamsch[0] = is_bock(view.rules, view.queue), is_schieberamsch(view.rules, view.queue)
    for rule in range(_FIRST_SWITCH, _RULE_COUNT):
        seen.rules[rule - _FIRST_SWITCH] = byte_of(view.rules, rule)
    seen.rules[_GRAND_BASE - _FIRST_SWITCH] = view.rules.grand_base == 20
