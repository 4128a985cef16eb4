"""A Skat view as flags for a network. Seats are counted from the viewer: self, left, right."""

import numpy as np

from ...compiled.bits import bit, count, highest, lowest, without_lowest
from ...compiled.flags import FlagBits, Lanes, move_bits, one_hot, places_in, put, put_row, spread, thermometer
from ...compiled.jit import implements, inlined
from ...compiled.struct import Array, Struct, assign, overlay, scratch
from ...core.cards import SUITS
from ...core.compact import TRUMP_KEY, flags, pack_order, slot_of, suit_in
from ...core.contract import action_of, actions_of, canonical_suits, legal_word, move_of, observe_compactly
from ...core.state import NOBODY
from .cards import (
    ALL_CARDS,
    BEATERS,
    DECK,
    FIRST_JACK,
    GRAND,
    JACKS,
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
PRINTED_SUIT = np.array([SUITS.index(name[0]) for name in DECK.names], np.int8)
_SUIT_STEP = np.array([SUIT_LENGTH] * FIRST_JACK + [1] * 4, np.int8)  # from a card to its like in the next suit
_AS_DEALT = pack_order(0, 1, 2, 3)
_BID_STEPS = (18, 20, 22, 23, 24, 27, 30, 33, 35, 36, 40, 44, 46, 48, 50, 59, 60, 72, 96, 120)
_BID_LEVEL = np.searchsorted(_BID_STEPS, np.arange(BIDS[-1] + 1), "right").astype(np.int8)
_LOWEST_BID = BIDS[0]
_FIRST_SWITCH, _RULE_COUNT = 1, Rules.dtype.itemsize  # the first rule is the number of players
_RELATIVE = np.array([[1 << (seat - viewer) % 3 for seat in range(3)] + [0] for viewer in range(3)], np.int8)
_FAMILY = np.array([0, 0, 0, 0, 1, 2, 3, 3, 4], np.int8)  # by kind: suit, grand, Saxon, null, Ramsch


class CompactSkat(Struct):
    """The layout of Skat's compact observation. docs/reference/observations.md explains each part."""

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


_AT, _LENGTH = places_in(CompactSkat), CompactSkat.dtype.itemsize
_RULES_START = _LENGTH - _RULE_COUNT


@inlined
def _suit_key(view: SkatState, suit: int, has_jack: int) -> int:
    """Trumps sort last. The other suits go by their length in the hand, then by those cards, then by the ones gone."""
    held, gone = _as_byte(view.hands[view.viewer & 3], suit, has_jack), _as_byte(view.played, suit, has_jack)
    return TRUMP_KEY * (suit == view.kind) | count(held) << 16 | held << 8 | gone


@inlined
def _as_byte(cards: int, suit: int, has_jack: int) -> int:
    return (cards >> SUIT_LENGTH * suit & _HOLDING) << has_jack | cards >> FIRST_JACK + suit & has_jack


@inlined
def _order_by_keys(view: SkatState, has_jack: int) -> int:
    diamonds, hearts = _suit_key(view, 0, has_jack), _suit_key(view, 1, has_jack)
    return pack_order(diamonds, hearts, _suit_key(view, 2, has_jack), _suit_key(view, 3, has_jack))


@implements(canonical_suits, SkatState)
@inlined
def _canonical_suits(view: SkatState) -> int:
    if view.kind == UNDECIDED:  # until then each suit has its own price
        return _AS_DEALT
    return _order_by_keys(view, 1) if is_null(view.kind) else _order_by_keys(view, 0)


@inlined
def in_slots(state: SkatState, order: int, cards: int) -> int:
    """Move each suit to its slot. Only in a null do the jacks go with their suits."""
    plain = 0
    for suit in range(4):
        plain |= (cards >> SUIT_LENGTH * suit & _HOLDING) << SUIT_LENGTH * slot_of(order, suit)
    if not is_null(state.kind):
        return plain | cards & JACKS
    for suit in range(4):
        plain |= (cards >> FIRST_JACK + suit & 1) << FIRST_JACK + slot_of(order, suit)
    return plain


@implements(action_of, SkatState)
@inlined
def _action_of(state: SkatState, order: int, move: int) -> int:
    return lowest(in_slots(state, order, bit(move))) if move < 32 else move


@implements(actions_of, SkatState)
@inlined
def _actions_of(state: SkatState, order: int, moves: int) -> int:
    return in_slots(state, order, moves & ALL_CARDS) | moves & ~ALL_CARDS


@implements(move_of, SkatState)
@inlined
def _move_of(state: SkatState, order: int, action: int) -> int:
    slot, step = PRINTED_SUIT[action & 31], _SUIT_STEP[action & 31]
    moves_along = (action < FIRST_JACK) | (action < 32) & is_null(state.kind)
    return action + moves_along * step * (suit_in(order, slot) - slot)


@inlined
def _left(seat: int) -> int:
    return 0b00_10_01 >> 2 * seat & 3


@inlined
def _may_hold(view: SkatState, seat: int, third: int, out: int) -> int:
    if view.phase == POOLING and cards_in(view, seat) == 0:
        return 0
    shown_skat = view.taken[max(view.declarer, 0)] & -((view.terms & SKAT_SHOWN != 0) & (seat != view.declarer))
    possible = out & ~view.voids[seat] & ~view.hands[third] & ~shown_skat
    return view.hands[seat] | possible & -((view.hands[seat] == 0) & (count(view.played_by[seat]) < HAND_SIZE))


@inlined
def _masters(kind: int, hand: int, out: int) -> int:
    """The cards of a hand that none of those still out outranks in its suit."""
    masters = 0
    while hand:
        card, hand = lowest(hand) & 31, without_lowest(hand)
        masters |= (BEATERS[kind, card] & SUIT_OF[kind, card] & out == 0) << card
    return masters


@inlined
def _observe_cards(view: SkatState, order: int, seen: FlagBits) -> None:
    seat, kind = view.viewer & 3, GRAND if view.kind == UNDECIDED else view.kind & 15
    left, right = _left(seat), _left(_left(seat))
    hand = view.hands[seat]
    out = ALL_CARDS & ~view.played & ~hand & ~view.hands[SKAT]
    masters = held = others = 0
    for suit in range(5):  # the fifth is the trumps
        cards = SUIT_OF[kind, SUIT_LENGTH * suit] & ~TRUMPS[kind] if suit < 4 else TRUMPS[kind]
        shift = 8 * (slot_of(order, suit) if suit < 4 else suit)
        held |= (thermometer(count(hand & cards)) & 255) << shift
        others |= (thermometer(count(out & cards)) & 255) << shift
        masters |= hand & cards & -1 << highest(out & cards | 1)
    if is_null(kind) or kind == SAXON:  # where the higher number isn't always the better card
        masters = _masters(kind, hand, out)
    put(seen, _AT.lengths, held)
    put(seen, _AT.lengths_out, others)
    legal = legal_word(view, 0) & ALL_CARDS if view.to_move == seat else 0
    lead = view.trick & -(view.on_table > 0) & bit(view.moves[max(view.logged - max(view.on_table, 1), 0)] & 31)

    unsorted, in_order = scratch(Lanes), scratch(Lanes)
    words = unsorted.words  # the first fields of CompactSkat, two in each
    words[0], words[1] = hand | legal << 32, masters | (legal & view.beaters) << 32
    words[2], words[3] = view.laid[seat] | lead << 32, view.trick ^ lead | view.played_by[seat] << 32
    words[4] = view.played_by[left] | view.played_by[right] << 32
    words[5] = _may_hold(view, left, right, out) | _may_hold(view, right, left, out) << 32
    for suit in range(4):  # as in `in_slots`
        move_bits(in_order, unsorted, _HOLDING * _BOTH_HALVES, SUIT_LENGTH * suit, SUIT_LENGTH * slot_of(order, suit))
    if is_null(view.kind):
        for suit in range(4):
            move_bits(in_order, unsorted, _BOTH_HALVES, FIRST_JACK + suit, FIRST_JACK + slot_of(order, suit))
    else:
        move_bits(in_order, unsorted, JACKS | JACKS << 32, 0, 0)
    for word in range(6):
        seen.words[word] = in_order.words[word]


@inlined
def _covers_bid(view: SkatState) -> int:
    """The games whose value reaches the bid, by the cards that the seat knows. In play, a declarer's own in bit 0."""
    seat, covered = view.viewer & 3, 0
    cards = view.hands[seat] | view.played_by[seat] | view.laid[seat]
    if view.kind == UNDECIDED and view.bid <= _LOWEST_BID:
        return -1
    if view.kind == UNDECIDED:
        for kind in range(SAXON + 1):
            covered |= (game_value(view.rules, kind, view.terms, matadors_of(kind, cards)) >= view.bid) << kind
        return covered
    if seat != view.declarer:
        return 0
    return game_value(view.rules, view.kind, view.terms, matadors_of(view.kind, cards)) >= view.bid


@inlined
def _relative(view: SkatState, seat: int) -> int:
    """One flag for the viewer, the seat to its left, or to its right. None for NOBODY."""
    return _RELATIVE[view.viewer & 3, seat & 3]


@inlined
def _observe_seat(view: SkatState, seat: int, step: int, seen: FlagBits) -> None:
    """Write the flags of the seat that is `step` to the viewer's left."""
    known = view.points[seat] + points_of(view.hands[SKAT]) * (seat == view.declarer)
    put_row(seen, _AT.points, step, thermometer(known + 3 >> 2))  # so that 61 is a step
    put_row(seen, _AT.said, step, thermometer(_BID_LEVEL[view.said[seat] & 0x7FFF]))
    put(seen, _AT.has_trick, (view.tricks[seat] > 0) << step)
    put(seen, _AT.passed, (view.passed_at[seat] != NOT_PASSED) << step)


@implements(observe_compactly, SkatState)
@inlined
def _observe_compactly(view: SkatState, order: int, row: Array) -> None:
    seen, kind, me = scratch(FlagBits), view.kind, view.viewer & 3
    _observe_cards(view, order, seen)
    put(seen, _AT.phase, bit(view.phase))
    put(seen, _AT.seat, bit(me))
    put(seen, _AT.declarer, _relative(view, view.declarer))
    put(seen, _AT.kind, 0 if kind == UNDECIDED else bit(_FAMILY[kind & 15]))
    put(seen, _AT.trump_suit, one_hot(kind))
    put(seen, _AT.terms, view.terms)
    is_contested = view.on_table > 0
    put(seen, _AT.winning, _relative(view, view.best_seat) * is_contested)
    defends = (view.declarer != NOBODY) & (view.declarer != me)
    put(seen, _AT.partner_winning, is_contested & defends & (view.best_seat == 3 - me - view.declarer))
    put(seen, _AT.points_on_table, thermometer((points_of(view.trick) + 2) // 3))
    _observe_seat(view, me, 0, seen)
    _observe_seat(view, _left(me), 1, seen)
    _observe_seat(view, _left(_left(me)), 2, seen)
    put(seen, _AT.took_up, view.takers * 0b1001 >> me)
    defence = view.points[0] + view.points[1] + view.points[2] - view.points[view.declarer]
    put(seen, _AT.defence_points, thermometer(defence >> 2) * (view.declarer != NOBODY))
    put(seen, _AT.covers_bid, _covers_bid(view))
    put(seen, _AT.kontras, thermometer(view.kontras))
    put(seen, _AT.pushes, thermometer(view.pushes))
    put(seen, _AT.bock, is_bock(view.rules, view.queue))
    put(seen, _AT.schieberamsch, is_schieberamsch(view.rules, view.queue))
    spread(seen, _LENGTH, row)
    rules = overlay(Rules, row[_RULES_START:])  # the number of players lands on the flag before them
    before = seen.words[_RULES_START >> 6] >> (_RULES_START & 63) & 1
    assign(rules, view.rules)
    rules.players, rules.grand_base = before, view.rules.grand_base == 20
