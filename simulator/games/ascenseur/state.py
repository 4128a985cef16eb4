"""Ascenseur's cards, its table of moves, and the record of a round."""

from typing import cast

import numpy as np

from ...compiled.jit import inlined
from ...compiled.struct import Array, Struct, field
from ...core.cards import SUITS, Deck
from ...core.state import MAX_PLAYERS, State

RANKS = "23456789TJQKA"
DECK = Deck([suit + rank for suit in SUITS for rank in RANKS])
SUIT_LENGTH = len(RANKS)
MOST_CARDS = len(DECK.names) // 3  # in a hand, at a table for two as well
MOST_MOVES = max(n * (len(DECK.names) // n + 1) for n in range(3, MAX_PLAYERS + 1))  # a bet and the cards of each

FIRST_BET = len(DECK.names)
MOVE_WORDS = (*DECK.names, *map(str, range(MOST_CARDS + 1)))

SUIT_OF = np.array([(1 << SUIT_LENGTH) - 1 << card - card % SUIT_LENGTH for card in range(FIRST_BET)], np.int64)

BETTING, PLAYING, OVER = range(3)
PHASE_NAMES = ("bet", "play", "over")
STOCK = MAX_PLAYERS
NO_CARD = NO_BET = -1


class Rules(Struct):
    """The options of `Ascenseur` that bear on every round, under the same names."""

    exact_bonus: int = field(np.int16)
    zero_bonus: int = field(np.int16)
    per_trick: int = field(np.int8)
    per_trick_on_miss: int = field(np.int8)
    miss_penalty: int = field(np.int8)
    must_trump: bool = field(np.bool_)


class AscenseurState(State, seats=MAX_PLAYERS, places=MAX_PLAYERS + 1, log=MOST_MOVES):
    """An Ascenseur round, or a view of one."""

    rules: Rules = field(Rules)
    deck: int = field(np.int64)
    cards: int = field(np.int8)  # dealt to each seat
    hooked: bool = field(np.bool_)  # the dealer may not make the bets add up
    indian: bool = field(np.bool_)  # each bets on seeing all cards but their own
    turns_card: bool = field(np.bool_)

    turned: int = field(np.int8)
    trumps: int = field(np.int64)
    bets: Array = field(np.int8, MAX_PLAYERS)
    bet_total: int = field(np.int8)


@inlined
def higher_in_suit(card: int) -> int:
    """Return the cards of a card's suit that outrank it."""
    return SUIT_OF[card & 63] & -2 << card


@inlined
def beaters_of(state: AscenseurState, card: int) -> int:
    """The cards that take a trick from this one."""
    return higher_in_suit(card) | state.trumps & ~SUIT_OF[card & 63]


def as_rules(game: object) -> Rules:
    """Return an `Ascenseur` rule set typed as `Rules`, for a rule function that is called from Python."""
    return cast(Rules, game)
