"""The solver's own numbering of the cards, and what a holding is worth.

In a game with trumps, the side suits come first and the trumps last, each in rising rank. So of two sets of cards
that could take a trick, the larger number holds the winner. In a null there are four suits of eight.
"""

import numpy as np

from tricklab.simulator.compiled.bits import count, lowest, without_lowest
from tricklab.simulator.compiled.jit import inlined, inner
from tricklab.simulator.games.skat import cards as skat
from tricklab.simulator.games.skat.cards import CLUBS, FIRST_JACK, RAMSCH, SAXON, SUIT_LENGTH

# What the cards count for. BY_TRICKS gives each 1, for questions of schwarz.
BY_POINTS, BY_SAXON_POINTS, BY_TRICKS = range(3)

TRUMP_LANE = 3 * SUIT_LENGTH  # where the trump suit begins
HOLDING = (1 << SUIT_LENGTH) - 1


def _numbering(kind: int) -> list[int]:
    """By the simulator's number."""

    def place(card: int) -> tuple[int, int, int]:
        suit = int(skat.SUIT_OF[kind, card])
        return skat.TRUMPS[kind] == suit, suit, -count(skat.BEATERS[kind, card] & suit)

    return np.argsort(sorted(range(32), key=place)).tolist()


NUMBER_OF = np.array([_numbering(kind) for kind in range(RAMSCH)], np.int8)
WORTH = np.ones((3, 32), np.int8)  # [counting, card]
for _counting, _kind in ((BY_POINTS, CLUBS), (BY_SAXON_POINTS, SAXON)):
    WORTH[_counting, NUMBER_OF[_kind]] = [skat.points_of(1 << card) for card in range(32)]

# A holding is a suit's cards, moved down to bit 0. Jacks lie above the ace, in a grand too.
LANE_OF = np.array([min(card - card % SUIT_LENGTH, TRUMP_LANE) for card in range(32)], np.int8)
_HELD = np.arange(1 << 11)[:, None] >> np.arange(11) & 1
_WORTHS = np.where(_HELD, WORTH[:, None, TRUMP_LANE:], 99)  # [counting, holding, card]
_SORTED = np.sort(_WORTHS)

CHEAPEST = np.zeros((3, 1 << 11, 12), np.int8)  # [counting, holding, n]: the worth of its n cheapest cards, or all
CHEAPEST[:, :, 1:] = (_SORTED * (_SORTED < 99)).cumsum(axis=2)
WHOLE = 11

# Of cards that are next to each other in rank, only the dearest need be tried on a trick that one's side is sure to
# take, and only the cheapest on one that it is sure to lose: whichever is kept makes up the difference at most.
OPEN, WON, LOST = range(3)
_IS_REPEAT = (np.tril(_WORTHS[..., :, None] == _WORTHS[..., None, :], -1)).any(axis=3)
WORTH_TRYING = np.stack(  # [counting, the trick's fate, such a holding]
    [
        (_HELD * ~_IS_REPEAT) @ (1 << np.arange(11)),
        1 << (_WORTHS % 99 + _HELD).argmax(axis=2),
        1 << _WORTHS.argmin(axis=2),
    ],
    axis=1,
).astype(np.int16)


@inlined
def trumps_of(kind: int) -> int:
    """Return the set of trumps in a kind of game."""
    return (1 << 32) - (1 << (TRUMP_LANE if kind <= CLUBS else FIRST_JACK))


@inlined
def suit_of(card: int, trumps: int) -> int:
    """Return the set of the cards that follow a card's lead."""
    return trumps if trumps >> card & 1 else HOLDING << LANE_OF[card & 31]


@inlined
def playable(hand: int, led: int) -> int:
    """Return the cards of a hand that may be played to a lead of the suit `led`."""
    return hand & led if hand & led else hand


@inlined
def worth_of(cards: int, counting: int) -> int:
    """Return what a set of cards counts for."""
    total = CHEAPEST[counting, cards >> TRUMP_LANE & 2047, WHOLE]
    for lane in range(0, TRUMP_LANE, SUIT_LENGTH):
        total += CHEAPEST[counting, cards >> lane & HOLDING, WHOLE]
    return total


@inner
def renumbered(cards: int, kind: int) -> int:
    """Translate a set of cards from the simulator's numbers into the solver's."""
    found = 0
    while cards:
        found |= 1 << NUMBER_OF[kind, lowest(cards)]
        cards = without_lowest(cards)
    return found
