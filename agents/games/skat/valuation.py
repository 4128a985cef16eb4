"""What ten Skat cards are worth: the chance of winning each game with them."""

import numpy as np

from tricklab.simulator.compiled.bits import bit, count, has, lowest, without_lowest
from tricklab.simulator.compiled.jit import inlined, inner
from tricklab.simulator.compiled.struct import overlay
from tricklab.simulator.games.skat.cards import (
    ACES,
    ALL_CARDS,
    BEATERS,
    CLUBS,
    FIRST_JACK,
    NULL,
    SAXON,
    SUIT_LENGTH,
    SUIT_OF,
    TRUMPS,
    points_of,
)

from ...core.weights import Weights
from .features import HAND_VALUES, NULL_VALUES, HandWeights, NullWeights, row_for

_HOLDING = (1 << SUIT_LENGTH) - 1
_SMALL_CARDS = 4  # of a suit; its top three are told apart
_UPSIDE_DOWN = np.array([int(f"{holding:07b}"[::-1], 2) for holding in range(_HOLDING + 1)], np.int8)
SEVENS = ACES >> SUIT_LENGTH - 1
SEVENS_TO_NINES = SEVENS | SEVENS << 1 | SEVENS << 2


@inlined
def chance(log_odds: float) -> float:
    """Return the probability for some log-odds: the logistic function."""
    return 1.0 / (1.0 + np.exp(-log_odds))


@inner
def hand_log_odds(kind: int, hand: int, skat: int, seat: int, stage: int, weights: Weights) -> float:
    """The log-odds of a stage's outcome in a game with trumps. `skat` is the discards, if any."""
    worth = overlay(HandWeights, weights.rows[HAND_VALUES + row_for(kind, stage)])
    jacks = hand >> FIRST_JACK & 15
    odds: float = worth.jacks[jacks] + worth.trumps[min(count(hand & TRUMPS[kind]), 10)] + worth.seat[seat]
    for suit in range(4):
        holding = hand >> SUIT_LENGTH * suit & _HOLDING
        if kind == SAXON:
            holding = _UPSIDE_DOWN[holding] & _HOLDING
        if suit == kind:
            odds += worth.trump_honours[holding >> SUIT_LENGTH - 2]
        else:
            odds += worth.side_suit[holding >> _SMALL_CARDS, count(holding & bit(_SMALL_CARDS) - 1)]
            odds += worth.aces_by_jacks[count(jacks)] * (holding >> SUIT_LENGTH - 1)
    return odds + worth.points_in_skat * points_of(skat) / 10


@inlined
def null_lower(card: int) -> int:
    """Return the cards of a card's suit that it beats in a null."""
    return SUIT_OF[NULL, card & 31] & ~BEATERS[NULL, card & 31] & ~bit(card)


@inlined
def hole_at(card: int, hand: int, out: int) -> int:
    """In a null, by how many the others' cards below this one outnumber one's own. At 0 it is safe."""
    return max(count(null_lower(card) & out) - count(null_lower(card) & hand), 0)


@inner
def holes(cards: int, out: int) -> int:
    """Return the sum of `hole_at` over some cards. At 0 they can never be made to take a trick."""
    total, rest = 0, cards
    while rest:
        total += hole_at(lowest(rest), cards, out)
        rest = without_lowest(rest)
    return total


@inner
def null_log_odds(hand: int, skat: int, seat: int, stage: int, weights: Weights) -> float:
    """Return the log-odds of winning a null with ten cards. `skat` is the discards, if any."""
    worth = overlay(NullWeights, weights.rows[NULL_VALUES + stage])
    out, rest, unsafe = ALL_CARDS & ~hand & ~skat, hand, 0
    odds: float = worth.seat[seat]
    while rest:
        card = lowest(rest)
        hole = hole_at(card, hand, out)
        odds += worth.hole[min(count(null_lower(card) & hand), 3), hole & 7]
        unsafe |= SUIT_OF[NULL, card & 31] & -(hole > 0)
        rest = without_lowest(rest)
    for suit in range(CLUBS + 1):
        odds += worth.length[count(hand & SUIT_OF[NULL, FIRST_JACK + suit])]
    return odds + worth.unsafe_suits[count(unsafe & SEVENS)]


@inner
def takes_every_trick(kind: int, hand: int, out: int) -> bool:
    """Whether a hand that is on lead can draw the trumps, and then holds nothing but winners."""
    top_trumps, rest = 0, hand
    while rest:
        card = lowest(rest)
        is_master = BEATERS[kind, card] & SUIT_OF[kind, card] & out == 0
        if has(TRUMPS[kind], card):
            top_trumps += is_master
        elif not is_master:
            return False
        rest = without_lowest(rest)
    return top_trumps >= count(out & TRUMPS[kind])
