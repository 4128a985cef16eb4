"""Ascenseur's deals by number, and the keys of its information sets. No rule tells one suit from another."""

from math import comb

import numpy as np

from ...compiled.bits import bit, count, nth
from ...compiled.flags import one_hot
from ...compiled.jit import implements, inlined, outlined
from ...compiled.rng import fold_in
from ...compiled.struct import reserve
from ...core.exact import Signatures, deal_numbered, move_key, sign_view
from .compact import in_suit
from .engine import turn_card
from .knowledge import sees_hand
from .state import FIRST_BET, MOST_CARDS, STOCK, SUIT_LENGTH, AscenseurState

_CHOOSE = np.array([[comb(cards, chosen) for chosen in range(MOST_CARDS + 1)] for cards in range(FIRST_BET + 1)])


@inlined
def _subset(cards: int, size: int, number: int) -> int:
    """Return the subset that has this number in the combinatorial number system."""
    chosen, rank = 0, count(cards)
    for left in range(size, 0, -1):
        rank = number if left == 1 else rank - 1
        while _CHOOSE[rank, left] > number:
            rank -= 1
        chosen, number = chosen | bit(nth(cards, rank)), number - _CHOOSE[rank, left]
    return chosen


@inlined
def _sign_suits(state: AscenseurState, is_symmetric: bool, sees_all: bool, signatures: Signatures) -> None:
    for suit in range(4):
        signature = fold_in(0 if is_symmetric else suit + 1, in_suit(one_hot(state.turned), suit))
        for seat in range(state.seats):
            is_seen = sees_all or sees_hand(state, state.to_move, seat)
            signature = fold_in(signature, in_suit(state.hands[seat] | state.played_by[seat], suit) * is_seen)
        signatures.by_suit[suit] = signature


@implements(deal_numbered, AscenseurState)
@outlined
def _deal_numbered(state: AscenseurState, number: int, is_symmetric: bool) -> int:
    rest = state.deck
    for seat in range(state.seats):
        ways = _CHOOSE[count(rest), state.cards]
        state.hands[seat], number = _subset(rest, state.cards, number % ways), number // ways
        rest ^= state.hands[seat]
    if state.turns_card:
        turn_card(state, nth(rest, number))
        rest ^= bit(state.turned)
    state.hands[STOCK] = rest
    if not is_symmetric:
        return 1
    # The deal that stands for its orbit has its suits in the order of their signatures.
    signatures, orbit, alike = reserve(Signatures), 1, 1
    _sign_suits(state, True, True, signatures)
    for suit in range(1, 4):
        if in_suit(state.deck, suit):
            if signatures.by_suit[suit] < signatures.by_suit[suit - 1]:
                return 0
            alike = alike + 1 if signatures.by_suit[suit] == signatures.by_suit[suit - 1] else 1
            orbit = orbit * (suit + 1) // alike
    return orbit


@implements(sign_view, AscenseurState)
@outlined
def _sign_view(state: AscenseurState, is_symmetric: bool, signatures: Signatures) -> None:
    _sign_suits(state, is_symmetric, False, signatures)
    key = fold_in(state.to_move, state.cards)
    for entry in range(state.logged):
        move = state.moves[entry]
        if move >= FIRST_BET:
            key = fold_in(key, move)
        else:
            suit = move // SUIT_LENGTH
            signatures.by_suit[suit] = fold_in(signatures.by_suit[suit], entry * SUIT_LENGTH + move % SUIT_LENGTH)
    for suit in range(4):
        key += signatures.by_suit[suit]
    signatures.key = key


@implements(move_key, AscenseurState)
@inlined
def _move_key(state: AscenseurState, signatures: Signatures, move: int) -> int:
    if move >= FIRST_BET:
        return fold_in(signatures.key, move)
    return fold_in(fold_in(signatures.key, signatures.by_suit[move // SUIT_LENGTH]), move % SUIT_LENGTH)
