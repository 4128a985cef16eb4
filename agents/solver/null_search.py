"""The search of null games: can the declarer lose every trick?"""

from tricklab.simulator.compiled.bits import bit, count, highest, lowest, squeezed, without_lowest
from tricklab.simulator.compiled.jit import inlined, outlined

from .cards import playable
from .transposition import SearchContext, entry_at, find, store
from .trump_search import ANY_CARDS


@inlined
def _suit_of(card: int) -> int:
    return 255 << (card & 24)


@inlined
def _key_of(first: int, second: int, third: int) -> int:
    """Two bits for who holds each card, by its rank among the live ones."""
    key = 0
    for lane in range(0, 32, 8):
        live = (first | second | third) & _suit_of(lane)
        key |= (squeezed(first | third, live) | squeezed(second | third, live) << 32) << lane
    return key


@inlined
def _is_safe(own: int, others: int) -> bool:
    """Whether each card of a suit can be played under the others' card of the same turn, counting from below."""
    while own and others:
        if own & -own > others & -others:
            return False
        own, others = without_lowest(own), without_lowest(others)
    return True


@inlined
def _unsafe_suits(own: int, others: int) -> int:
    unsafe = 0
    for lane in range(0, 32, 8):
        suit = _suit_of(lane)
        unsafe |= 0 if _is_safe(own & suit, others & suit) else suit
    return unsafe


@inlined
def _distinct(cards: int, others: int) -> int:
    """One of each run of neighbours."""
    found = 0
    while cards:
        top = highest(cards)
        found |= bit(top)
        cards &= ~(_suit_of(top) & -bit(highest(others & bit(top) - 1 | 1)))
    return found


@inlined
def _likeliest(cards: int, is_declarer: bool, led: int, to_duck: int, unsafe: int) -> int:
    """A declarer ducks as high as it can. A defender stays low in the suit, and otherwise sheds high cards."""
    if cards & led:
        under = cards & to_duck - 1
        return highest(under) if under else lowest(cards)
    cards = cards & unsafe if cards & unsafe else cards
    return highest(cards) if led else lowest(cards)


@outlined
def survives(search: SearchContext, first: int, second: int, third: int, place: int, only: int) -> bool:
    """The hands, `place` and `only` are as for `trump_search.bound`."""
    if first == 0:
        return True
    search.nodes += 1
    live, own = first | second | third, first if place == 0 else second if place == 1 else third
    unsafe, key = _unsafe_suits(own, live ^ own), 0
    if only == ANY_CARDS:
        if unsafe == 0 and place != 0:
            return True
        key = _key_of(first, second, third)
        slot = find(search, key, place)
        if slot >= 0:
            return entry_at(search, slot).low == 1

    leads, is_saved = _distinct(first & only, live ^ first), place != 0
    while leads and is_saved == (place != 0):
        card_1 = _likeliest(leads, place == 0, 0, 0, ~unsafe if place == 0 else unsafe)
        leads ^= bit(card_1)
        led = _suit_of(card_1)
        seconds, is_saved = _distinct(playable(second, led) & only, live ^ second), place != 1
        while seconds and is_saved == (place != 1):
            to_duck = own & led & -(own & led) if place == 2 else bit(card_1)
            card_2 = _likeliest(seconds, place == 1, led, to_duck, unsafe)
            seconds ^= bit(card_2)
            thirds, is_saved = _distinct(playable(third, led) & only, live ^ third), place != 2
            while thirds and is_saved == (place != 2):
                card_3 = _likeliest(thirds, place == 2, led, max(bit(card_1), bit(card_2) & led), unsafe)
                thirds ^= bit(card_3)
                trick = bit(card_1) | bit(card_2) | bit(card_3)
                top, one, two, three = highest(trick & led), first & ~trick, second & ~trick, third & ~trick
                winner = (top == card_2) + 2 * (top == card_3)
                is_saved = winner != place and survives(
                    search,
                    one if winner == 0 else two if winner == 1 else three,
                    two if winner == 0 else three if winner == 1 else one,
                    three if winner == 0 else one if winner == 1 else two,
                    place - winner + 3 * (place < winner),
                    only | ANY_CARDS,  # numba takes a bare constant for another signature
                )
    if key:
        store(search, key, place, count(first), is_saved, is_saved)
    return is_saved
