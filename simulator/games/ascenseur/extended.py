"""What Ascenseur's extended observation adds to the compact one: the order of play, and ranks counted from below."""

import numpy as np

from ...compiled.bits import bit, count, has, squeezed
from ...compiled.flags import FlagBits, places_in, put, put_row, spread, thermometer
from ...compiled.jit import implements, inlined, outlined
from ...compiled.struct import Array, Struct, field, scratch
from ...core.compact import flags, slot_of
from ...core.contract import observe_extras
from ...core.state import MAX_PLAYERS
from .compact import CompactAscenseur, in_suit, live_cards, slots_of
from .knowledge import unseen_cards
from .state import SUIT_OF, AscenseurState, beaters_of, higher_in_suit

_OTHERS, _LOW_RANKS = MAX_PLAYERS - 1, 7


class AscenseurExtras(Struct):
    """The layout of those flags. docs/reference/observations.md explains each part."""

    suits_led: Array = flags(_OTHERS, 4)
    suits_thrown: Array = flags(_OTHERS, 4)
    lengths_played: Array = flags(_OTHERS, 4 * 3)
    lacks_top: Array = flags(_OTHERS, 4 * 2)
    lacks_bottom: Array = flags(_OTHERS, 4 * 2)
    likely_room: Array = flags(_OTHERS, 4 * 3)
    from_below: Array = flags(4 * _LOW_RANKS)


class _History(Struct):
    """By seat: sets of cards, and the tricks that it still needed."""

    led: Array = field(np.int64, 8)
    thrown: Array = field(np.int64, 8)
    passed_over: Array = field(np.int64, 8)  # which would have served its bet better than the card that it played
    needs: Array = field(np.int64, 8)


_AT, _START, _LENGTH = places_in(AscenseurExtras), CompactAscenseur.dtype.itemsize, AscenseurExtras.dtype.itemsize


@inlined
def _passed_over(card: int, suit: int, beaters: int, wants_trick: bool) -> int:
    """The cards of its suit that a seat would rather have played than this one, which did not lead."""
    higher, own = higher_in_suit(card), SUIT_OF[card & 63]
    lower = own & bit(card) - 1
    if has(beaters, card):
        return 0 if wants_trick or not has(suit, card) else lower & ~beaters
    return lower | own & beaters if wants_trick else higher & ~beaters


@inlined
def _retell_tricks(view: AscenseurState, history: _History) -> None:
    for seat in range(view.seats):
        history.needs[seat] = view.bets[seat]
    for first in range(view.seats, view.logged, view.seats):
        lead, winner = view.moves[first] & 63, view.movers[first] & 7
        suit, beaters = SUIT_OF[lead], beaters_of(view, lead)
        history.led[winner] |= bit(lead)
        for entry in range(first + 1, min(first + view.seats, view.logged)):
            card, seat = view.moves[entry] & 63, view.movers[entry] & 7
            history.thrown[seat] |= bit(card) & ~suit
            if history.needs[seat] >= 0:
                history.passed_over[seat] |= _passed_over(card, suit, beaters, history.needs[seat] > 0)
            if has(beaters, card):
                winner, beaters = seat, beaters_of(view, card)
        history.needs[winner] -= 1


@inlined
def _observe_seat(view: AscenseurState, order: int, history: _History, seat: int, step: int, seen: FlagBits) -> None:
    unseen = unseen_cards(view, view.viewer)
    lengths = tops = bottoms = room = 0
    for suit in range(4):
        slot, out = slot_of(order, suit), in_suit(unseen, suit)
        unlikely = squeezed(in_suit(history.passed_over[seat] | view.voids[seat], suit), out)
        lengths |= (thermometer(count(in_suit(view.played_by[seat], suit))) & 7) << 3 * slot
        tops |= (unlikely << 2 >> count(out) & 3) << 2 * slot
        bottoms |= (unlikely & 3) << 2 * slot
        left = count(out) - count(unlikely)
        room |= thermometer((unlikely != 0) * ((left < 1) + (left < 3) + (left < 5))) << 3 * slot
    put_row(seen, _AT.suits_led, step, slots_of(order, history.led[seat]))
    put_row(seen, _AT.suits_thrown, step, slots_of(order, history.thrown[seat]))
    put_row(seen, _AT.lengths_played, step, lengths)
    put_row(seen, _AT.lacks_top, step, tops)
    put_row(seen, _AT.lacks_bottom, step, bottoms)
    put_row(seen, _AT.likely_room, step, room)


@implements(observe_extras, AscenseurState)
@outlined
def _observe_extras(view: AscenseurState, order: int, row: Array) -> None:
    seen, history, me = scratch(FlagBits), scratch(_History), view.viewer & 7
    _retell_tricks(view, history)
    for step in range(1, view.seats if view.played else 0):
        _observe_seat(view, order, history, (me + step - view.seats * (me + step >= view.seats)) & 7, step - 1, seen)
    ranks, live = 0, live_cards(view)
    for suit in range(4):
        held = squeezed(in_suit(view.hands[me], suit), in_suit(live, suit))
        ranks |= (held & thermometer(_LOW_RANKS)) << _LOW_RANKS * slot_of(order, suit)
    put(seen, _AT.from_below, ranks)
    spread(seen, _LENGTH, row[_START:])
