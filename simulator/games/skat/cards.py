"""Skat's 32 cards, and how they rank in each kind of game.

Cards 0 to 27 are four suits of seven, diamonds first and in rising rank; 28 to 31 are the jacks. In a suit game
or a grand, the higher number within a suit is therefore the better card.
"""

import numpy as np

from ...compiled.bits import count, set_of
from ...compiled.jit import inlined
from ...core.cards import SUIT_NAMES, SUITS, Deck

DECK = Deck([suit + rank for suit in SUITS for rank in "789QKTA"] + [suit + "J" for suit in SUITS])
ALL_CARDS = (1 << 32) - 1
SUIT_LENGTH = 7
FIRST_JACK = 28
TOTAL_POINTS = 120

DIAMONDS, HEARTS, SPADES, CLUBS, GRAND, SAXON, NULL, REVOLUTION, RAMSCH = range(9)
KIND_NAMES = (*SUIT_NAMES, "grand", "saxon", "null", "revolution", "ramsch")
UNDECIDED = -1


def _of_rank(rank: str) -> int:
    return set_of(card for card, name in enumerate(DECK.names) if name[1] == rank)


JACKS, QUEENS, KINGS, TENS, ACES = map(_of_rank, "JQKTA")


@inlined
def points_of(cards: int) -> int:
    """Return the card points in a set of cards."""
    faces = 2 * count(cards & JACKS) + 3 * count(cards & QUEENS) + 4 * count(cards & KINGS)
    return faces + 10 * count(cards & TENS) + 11 * count(cards & ACES)


@inlined
def is_null(kind: int) -> bool:
    """Tell whether a kind of game is a null or a Revolution."""
    return kind == NULL or kind == REVOLUTION


def _ranking(kind: int) -> tuple[list[int], list[list[int]]]:
    """The trumps and the plain suits of a kind of game, each from its lowest card up."""
    if is_null(kind):
        return [], [[DECK.names.index(suit + rank) for rank in "789TJQKA"] for suit in SUITS]
    jacks = list(range(FIRST_JACK, 32))
    suits = [list(range(SUIT_LENGTH * suit, SUIT_LENGTH * (suit + 1))) for suit in range(4)]
    if kind == SAXON:
        return jacks[::-1], [suit[::-1] for suit in suits]
    return (suits.pop(kind) + jacks if kind <= CLUBS else jacks), suits


TRUMPS = np.zeros(len(KIND_NAMES), np.int64)
TRUMPS_DESCENDING = np.zeros((len(KIND_NAMES), 11), np.int8)
LOWEST_TRUMP = np.zeros(len(KIND_NAMES), np.int8)
SUIT_OF = np.zeros((len(KIND_NAMES), 32), np.int64)  # [kind, card]: the cards that follow its lead
BEATERS = np.zeros((len(KIND_NAMES), 32), np.int64)  # [kind, card]: those that take a trick from it


def _fill_tables(kind: int) -> None:
    trumps, suits = _ranking(kind)
    TRUMPS[kind] = set_of(trumps)
    TRUMPS_DESCENDING[kind, : len(trumps)] = trumps[::-1]
    LOWEST_TRUMP[kind] = trumps[0] if trumps else 0
    for suit in (trumps, *suits):
        for rank, card in enumerate(suit):
            SUIT_OF[kind, card] = set_of(suit)
            BEATERS[kind, card] = set_of(suit[rank + 1 :] + ([] if suit is trumps else trumps))


for _kind in range(len(KIND_NAMES)):
    _fill_tables(_kind)
