"""The table of Skat's moves, the same under every rule set: cards, single words, declarations, bids."""

from itertools import product

import numpy as np

from ...compiled.bits import words_of
from .cards import DECK, GRAND, KIND_NAMES, NULL, REVOLUTION, SAXON

# The terms of a game: a set of these flags.
HAND, SCHNEIDER, SCHWARZ, OUVERT, SPITZE, SKAT_SHOWN = (1 << flag for flag in range(6))
ANNOUNCEMENTS = SCHNEIDER | SCHWARZ | OUVERT | SPITZE
TERM_WORDS = {
    "rum": SKAT_SHOWN,
    "hand": HAND,
    "schneider": SCHNEIDER,
    "schwarz": SCHWARZ,
    "ouvert": OUVERT,
    "spitze": SPITZE,
}

_CALLS = ("pass", "hold", "pickup", "rum", "kontra", "re", "offer", "accept", "refuse", "take", "push")
PASS, HOLD, PICKUP, RUM, KONTRA, RE, OFFER, ACCEPT, REFUSE, TAKE, PUSH = range(32, 32 + len(_CALLS))

FIRST_DECLARATION = PUSH + 1
DECLARATIONS = [
    *(
        (kind, sum(terms))
        for kind in range(SAXON + 1)
        for terms in product((0, SPITZE), (0, HAND), (0, OUVERT), (0, SCHNEIDER, SCHWARZ))
    ),
    *((NULL, terms) for terms in (0, HAND, OUVERT, HAND | OUVERT)),
    (REVOLUTION, 0),
]
"""Each declaration's kind, and the terms that are spoken. `declarations.full_terms` adds the implied ones."""

FIRST_BID = FIRST_DECLARATION + len(DECLARATIONS)
_MOST_LEVELS = {9: 19, 10: 19, 11: 19, 12: 19, 20: 12, 24: 12, 30: 11, 36: 11}  # by base value
NULL_VALUES = {(NULL, 0): 23, (NULL, HAND): 35, (NULL, OUVERT): 46, (NULL, HAND | OUVERT): 59, (REVOLUTION, 0): 92}
BIDS = sorted(
    {
        base * levels * factor
        for base, most in _MOST_LEVELS.items()
        for factor, lost_levels in ((1, 0), (2, 3), (4, 2))  # where schneider and schwarz double
        for levels in range(2, most - lost_levels + 1)
    }
    | set(NULL_VALUES.values())
)
"""Every value that a game has under some rule set."""

MOVE_COUNT = FIRST_BID + len(BIDS)
WORDS = -(-MOVE_COUNT // 64)


def declaration_words(kind: int, terms: int) -> str:
    """Return a kind of game and its terms in words, such as "clubs hand"."""
    return " ".join([KIND_NAMES[kind], *(word for word, flag in TERM_WORDS.items() if terms & flag)])


MOVE_WORDS = (*DECK.names, *_CALLS, *(declaration_words(*game) for game in DECLARATIONS), *map(str, BIDS))
DECLARATION_MOVE = {game: move for move, game in enumerate(DECLARATIONS, FIRST_DECLARATION)}
GRAND_HAND = DECLARATION_MOVE[GRAND, HAND]

# The same facts as arrays, for compiled code.
KIND_DECLARED = np.array([0] * FIRST_DECLARATION + [kind for kind, _ in DECLARATIONS], np.int8)
TERMS_DECLARED = np.array([0] * FIRST_DECLARATION + [terms for _, terms in DECLARATIONS], np.int8)
VALUE_BID = np.array([0] * FIRST_BID + BIDS, np.int16)
FIRST_BID_ABOVE = (FIRST_BID + np.searchsorted(BIDS, np.arange(BIDS[-1] + 1), "right")).astype(np.int16)
FIRST_NULL = DECLARATION_MOVE[NULL, 0]
NULL_VALUE = np.array(list(NULL_VALUES.values()), np.int16)  # rising, in the order of their moves
HAND_DECLARATIONS = words_of(
    (move for (kind, terms), move in DECLARATION_MOVE.items() if terms & HAND or kind == REVOLUTION), WORDS
)
SPITZE_DECLARATIONS = np.array(
    [
        words_of((move for game, move in DECLARATION_MOVE.items() if game[0] == kind and game[1] & SPITZE), WORDS)
        for kind in range(SAXON + 1)
    ]
)
