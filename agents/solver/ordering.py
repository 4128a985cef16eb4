"""Move ordering: which cards a search tries, and in what order.

A card's merit is the sum of a few entries in a table, one for each of its features, in the row of its context. The
table is fitted by tools/fit_solver.py, to put first the card that settles a position with the least work. It can only
change the time that an answer takes.
"""

from functools import cache
from pathlib import Path

import numpy as np

from tricklab.simulator.compiled.bits import bit, count, highest, lowest, without_lowest
from tricklab.simulator.compiled.jit import inlined
from tricklab.simulator.compiled.struct import Array, Struct, field

from .cards import CHEAPEST, LANE_OF, LOST, WHOLE, WON, WORTH, WORTH_TRYING, playable, suit_of
from .transposition import CONTEXTS, FEATURES, SearchContext

MERITS_FILE = Path(__file__).with_name("merits.txt")

# Where the entries of each feature begin in a row.
_FACE, _LENGTHS, _TOPS, _TRUMPS, _STAKES, _NEEDS = 0, 24, 88, 104, 131, 146
_FACE_OF = np.array([0, 0, 0, 1, 2, 3, 4] * 4 + [5] * 4, np.int8)
_STAKE_OF = np.searchsorted([1, 6, 12, 19], np.arange(64), "right").astype(np.int8)
_NEED_OF = np.searchsorted([9, 20, 36], np.arange(128), "right").astype(np.int8)
_TRUMP_LENGTH = np.array([0, 1, 1] + [2] * 13, np.int8)


class Candidates(Struct):
    """The cards that a seat has to try at one point of a trick, with their merits."""

    listed: int = field(np.int64)
    waiting: int = field(np.int64)  # the set of those that still have to be tried
    ranked: Array = field(np.int32, 16)  # merit * 32 + card


@cache
def fitted_merits() -> Array:
    """Load the table of merits."""
    return np.loadtxt(MERITS_FILE, np.int8).reshape(CONTEXTS, FEATURES)


@inlined
def _reach(hand: int, played: int, led: int, trumps: int) -> tuple[int, int]:
    """The cards with which a seat could take the trick, and the one that it will lay down at the least."""
    cards = played if played else playable(hand, led)
    rivals = cards & (led | trumps)
    return rivals, cards & -cards if rivals == cards else 0


@inlined
def _holder(cards: int, hand: int, left: int) -> int:
    """Who has the highest of some cards: nobody, the mover, the seat to the left, or to the right."""
    top = highest(cards | 1)
    return (cards != 0) * (3 - 2 * (hand >> top & 1) - (left >> top & 1))


@inlined
def setting_of(place: int, need: int, left: int) -> int:
    """The declarer's place in the trick, and how far each side is from its goal, in two bits each."""
    return place | _NEED_OF[need & 127] << 2 | _NEED_OF[left - need & 127] << 4


@inlined
def list_cards(
    search: SearchContext,
    cards: int,
    hand: int,
    left: int,
    right: int,
    turn: int,
    setting: int,
    table: int,
    found: Candidates,
    features: Array | None,
) -> None:
    """List those of the legal `cards` that need a search.

    The hands are the mover's and its neighbours', as they were before the trick, of which this is card `turn`. `table`
    is the lead's number, plus 32 times the second card's. `features` is for the fit, and gets those of each card.
    """
    found.listed, found.waiting, found.ranked[0] = 1, cards, lowest(cards)
    if without_lowest(cards) == 0:
        return
    found.listed = found.waiting = 0
    trumps, counting, place = search.trumps, search.counting & 3, setting & 3
    first, second = bit(table & 31) * (turn > 0), bit(table >> 5) * (turn > 1)
    from_left, from_right = first * (turn == 2), second if turn == 2 else first
    left_is_ours, right_is_ours = -(place == (turn + 2) % 3), -(place == (turn + 1) % 3)
    led = suit_of(table & 31, trumps)
    winning = first if turn == 1 else max(first, second & (led | trumps))
    left, right = left ^ from_left, right ^ from_right
    dividers = left | right | winning
    trump_feature = _TRUMPS + _TRUMP_LENGTH[count(hand & trumps) & 15] * 9
    trump_feature += _TRUMP_LENGTH[count(left & trumps) & 15] * 3 + _TRUMP_LENGTH[count(right & trumps) & 15]
    stake = WORTH[counting, table & 31] * (turn > 0) + WORTH[counting, table >> 5 & 31] * (turn > 1)
    stage = (count(hand) > 4) + (count(hand) > 7)
    while cards:
        top = highest(cards)
        suit, lane = suit_of(top, trumps), LANE_OF[top & 31]
        run = cards & suit & -bit(highest(dividers & bit(top) - 1 | 1))
        cards ^= run
        led = suit if turn == 0 else led
        left_can, left_must = _reach(left, from_left, led, trumps)
        right_can, right_must = _reach(right, from_right, led, trumps)
        own = bit(top) & (led | trumps)
        we_can, we_must = (
            left_can & left_is_ours | right_can & right_is_ours,
            left_must & left_is_ours | right_must & right_is_ours,
        )
        they_can, they_must = (left_can | right_can) ^ we_can, (left_must | right_must) ^ we_must
        is_won, is_lost = own | we_must > they_can, they_must > own | we_can
        run = WORTH_TRYING[counting, WON * is_won + LOST * is_lost, run >> lane & 2047] << lane

        is_trump = suit == trumps
        if turn == 0:
            action = 1 if is_trump else 2 if they_can & trumps else 3 * (we_can & trumps != 0)
            stake = CHEAPEST[counting, ((left | right) & suit) >> lane & 2047, WHOLE]
        else:
            action = is_trump + 2 * (suit != led)
        outlook = 0 if own > they_can | we_must else 1 if we_can > they_can else 2 + is_lost
        context = ((turn * 3 + place) * 4 + action) * 4 + outlook & 255
        lengths = _LENGTHS + (min(count(hand & suit), 4) - 1) * 16
        lengths += min(count(left & suit), 3) * 4 + min(count(right & suit), 3)
        rest = (hand | left | right) & suit ^ bit(top)
        tops = _TOPS + _holder(rest, hand, left) * 4 + _holder(rest & ~bit(highest(rest | 1)), hand, left)
        stakes = _STAKES + _STAKE_OF[stake & 63] * 3 + stage
        beaten = _FACE + 6 * min(count((left | right) & suit & -bit(top)), 3)
        merits = search.merits[context]
        merit = merits[lengths & 255] + merits[tops & 255] + merits[trump_feature & 255] + merits[stakes & 255]
        found.waiting |= run
        while run:
            card = lowest(run) & 31
            run = without_lowest(run)
            face, at = beaten + _FACE_OF[card] & 255, found.listed & 15
            needs = _NEEDS + (setting >> 2) * 3 + (WORTH[counting, card] > 0) + (WORTH[counting, card] > 9) & 255
            found.ranked[at] = (merit + merits[face] + merits[needs]) * 32 + card
            found.listed += 1
            if features is not None:
                features[at, 0], features[at, 1], features[at, 2] = context, face, lengths
                features[at, 3], features[at, 4], features[at, 5], features[at, 6] = tops, trump_feature, stakes, needs


@inlined
def take_best(found: Candidates) -> int:
    """The best of the cards that are still waiting."""
    best = -1 << 30
    if without_lowest(found.waiting) == 0:
        best = lowest(found.waiting)
    else:
        for at in range(found.listed):
            ranked = found.ranked[at]
            best = max(best, ranked if found.waiting >> (ranked & 31) & 1 else best)
    found.waiting ^= bit(best & 31)
    return best & 31
