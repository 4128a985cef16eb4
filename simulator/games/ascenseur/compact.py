"""An Ascenseur view as flags for a network. Seats are counted from the viewer, clockwise.

A card's rank is counted from the top among the live ones: a king whose ace is gone stands where the ace stood.
"""

from ...compiled.bits import bit, count, nth, squeezed
from ...compiled.flags import FlagBits, one_hot, places_in, put, spread, thermometer
from ...compiled.jit import implements, inlined
from ...compiled.struct import Array, Struct, scratch
from ...core.compact import TRUMP_KEY, flags, pack_order, slot_of, steps_left, suit_in
from ...core.contract import action_of, actions_of, canonical_suits, legal_word, move_of, observe_compactly
from ...core.state import MAX_PLAYERS
from .knowledge import unseen_cards
from .state import BETTING, FIRST_BET, MOST_CARDS, NO_BET, PLAYING, SUIT_LENGTH, AscenseurState, higher_in_suit

_HOLDING = (1 << SUIT_LENGTH) - 1
_MOST_NEED, _EVEN = 6, 6


class CompactAscenseur(Struct):
    """The layout of Ascenseur's compact observation. docs/reference/observations.md explains each part."""

    hand: Array = flags(52)
    legal: Array = flags(52)
    would_win: Array = flags(52)
    on_show: Array = flags(52)
    lengths: Array = flags(4 * 8)
    lengths_out: Array = flags(4 * SUIT_LENGTH)
    led: Array = flags(4)
    cards_left: Array = flags(MOST_CARDS)
    own_need: Array = flags(MOST_CARDS)
    balance: Array = flags(2 * _EVEN)
    seated: Array = flags(MAX_PLAYERS)
    dealer: Array = flags(MAX_PLAYERS)
    has_played: Array = flags(MAX_PLAYERS)
    winning: Array = flags(MAX_PLAYERS)
    bets: Array = flags(MAX_PLAYERS * 8)
    needs: Array = flags(MAX_PLAYERS * 8)
    voids: Array = flags(MAX_PLAYERS * 4)
    betting: Array = flags(1)
    has_trumps: Array = flags(1)
    rules: Array = flags(7)


_AT, _LENGTH = places_in(CompactAscenseur), CompactAscenseur.dtype.itemsize


@inlined
def live_cards(state: AscenseurState) -> int:
    """Return the cards that are neither turned nor in a finished trick."""
    turned = one_hot(state.turned)
    return state.deck & ~(state.played ^ state.trick) & ~turned


@inlined
def in_suit(cards: int, suit: int) -> int:
    """Return the ranks that a set of cards has in one suit."""
    return cards >> SUIT_LENGTH * suit & _HOLDING


@inlined
def _suit_key(view: AscenseurState, suit: int) -> int:
    if in_suit(view.trumps, suit):
        return TRUMP_KEY
    held, others = in_suit(view.hands[view.viewer & 7], suit), ~unseen_cards(view, view.viewer)
    return count(held) << 2 * SUIT_LENGTH | held << SUIT_LENGTH | in_suit(others, suit)


@implements(canonical_suits, AscenseurState)
@inlined
def _canonical_suits(view: AscenseurState) -> int:
    return pack_order(_suit_key(view, 0), _suit_key(view, 1), _suit_key(view, 2), _suit_key(view, 3))


@implements(action_of, AscenseurState)
@inlined
def _action_of(state: AscenseurState, order: int, move: int) -> int:
    if move >= FIRST_BET:
        return move
    return SUIT_LENGTH * (slot_of(order, move // SUIT_LENGTH) + 1) - 1 - count(higher_in_suit(move) & live_cards(state))


@implements(actions_of, AscenseurState)
@inlined
def _actions_of(state: AscenseurState, order: int, moves: int) -> int:
    actions, live = moves & -bit(FIRST_BET), live_cards(state)
    for suit in range(4):
        ranks = in_suit(live, suit)
        top = SUIT_LENGTH * (slot_of(order, suit) + 1)
        actions |= squeezed(in_suit(moves, suit), ranks) << top - count(ranks)
    return actions


@implements(move_of, AscenseurState)
@inlined
def _move_of(state: AscenseurState, order: int, action: int) -> int:
    if action >= FIRST_BET:
        return action
    suit = suit_in(order, action // SUIT_LENGTH)
    live = in_suit(live_cards(state), suit)
    below = count(live) - SUIT_LENGTH + action % SUIT_LENGTH
    return SUIT_LENGTH * suit + nth(live, below) if below >= 0 else -1


@inlined
def _observe_cards(view: AscenseurState, order: int, seen: FlagBits) -> None:
    held, shown, unseen = view.hands[view.viewer & 7], view.trick, unseen_cards(view, view.viewer)
    for seat in range(view.seats if view.indian else 0):
        shown |= view.hands[seat] & ~held
    playable = legal_word(view, 0) if view.to_move == view.viewer and view.phase == PLAYING else 0
    put(seen, _AT.hand, _actions_of(view, order, held))
    put(seen, _AT.legal, _actions_of(view, order, playable))
    put(seen, _AT.would_win, _actions_of(view, order, playable & view.beaters))
    put(seen, _AT.on_show, _actions_of(view, order, shown))
    own = others = 0
    for suit in range(4):
        own |= (thermometer(count(in_suit(held, suit))) & 255) << 8 * slot_of(order, suit)
        others |= thermometer(count(in_suit(unseen, suit))) << SUIT_LENGTH * slot_of(order, suit)
    put(seen, _AT.lengths, own)
    put(seen, _AT.lengths_out, others)
    put(seen, _AT.led, slots_of(order, view.hands[0] if view.indian and not view.on_table else view.led))


@inlined
def slots_of(order: int, cards: int) -> int:
    """Return the set of the slots in whose suits a set has any card."""
    slots = 0
    for suit in range(4):
        slots |= (in_suit(cards, suit) != 0) << slot_of(order, suit)
    return slots


@implements(observe_compactly, AscenseurState)
@inlined
def _observe_compactly(view: AscenseurState, order: int, row: Array) -> None:
    seen, me, seats = scratch(FlagBits), view.viewer & 7, view.seats
    _observe_cards(view, order, seen)
    wanted = has_played = bets = needs = voids = 0
    for step in range(seats):
        seat = (me + step - seats * (me + step >= seats)) & 7
        bet, need = view.bets[seat], view.bets[seat] - view.tricks[seat]
        has_played |= (view.played_by[seat] & view.trick != 0) << step
        wanted += max(need, 0)
        bets |= (thermometer(bet + 1) & 255) << 8 * step
        needs |= (bet != NO_BET) << max(-1, min(need, _MOST_NEED)) + 1 + 8 * step
        voids |= slots_of(order, view.voids[seat]) << 4 * step
    put(seen, _AT.bets, bets)
    put(seen, _AT.needs, needs)
    put(seen, _AT.voids, voids)
    left = view.cards - count(view.played_by[me] & ~view.trick)
    put(seen, _AT.cards_left, thermometer(left))
    put(seen, _AT.own_need, thermometer(max(view.bets[me] - view.tricks[me], 0)))
    put(seen, _AT.balance, thermometer(max(0, min(wanted - left, _EVEN) + _EVEN)))
    put(seen, _AT.seated, thermometer(seats))
    put(seen, _AT.dealer, bit(steps_left(seats, me, seats - 1)))
    put(seen, _AT.has_played, has_played)
    put(seen, _AT.winning, (view.on_table > 0) << steps_left(seats, me, view.best_seat))
    put(seen, _AT.betting, view.phase == BETTING)
    put(seen, _AT.has_trumps, view.trumps != 0)
    rules = view.hooked | view.indian << 1 | view.rules.must_trump << 2 | (count(view.deck) < FIRST_BET) << 3
    penalty = (view.rules.miss_penalty > 0) | (view.rules.miss_penalty > 1) << 1
    put(seen, _AT.rules, rules | (view.rules.per_trick >= 2) << 4 | penalty << 5)
    spread(seen, _LENGTH, row)
