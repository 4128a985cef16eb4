"""Points that a side is sure of, found without a search."""

from tricklab.simulator.compiled.bits import count, highest
from tricklab.simulator.compiled.jit import inlined
from tricklab.simulator.games.skat.cards import SUIT_LENGTH

from .cards import CHEAPEST, HOLDING, TRUMP_LANE, WHOLE


@inlined
def _above(own: int, others: int) -> int:
    return own & -1 << highest(others | 1)


@inlined
def _cheapest(counting: int, holding: int, cards: int) -> int:
    return CHEAPEST[counting, holding & 2047, cards & 15]


@inlined
def _dearest(counting: int, holding: int, cards: int) -> int:
    return _cheapest(counting, holding, WHOLE) - _cheapest(counting, holding, max(count(holding) - cards, 0))


@inlined
def in_top_trumps(side: int, others: int, trumps: int, counting: int) -> int:
    """A trump above all of the other side's comes home whenever it is played."""
    return _cheapest(counting, _above(side & trumps, others & trumps) >> TRUMP_LANE, WHOLE)


@inlined
def _winners(own: int, first: int, second: int) -> int:
    """A holding's top cards; all of it, if those draw everyone else's."""
    tops = _above(own, first | second)
    return own if count(tops) >= max(count(first), count(second)) else tops


@inlined
def declarer_cashes(hand: int, first: int, second: int, trumps: int, counting: int, left: int) -> int:
    """What a declarer on lead takes by playing top trumps, and then the side winners that nobody can ruff."""
    own, one, other = (hand & trumps) >> TRUMP_LANE, (first & trumps) >> TRUMP_LANE, (second & trumps) >> TRUMP_LANE
    winners = _winners(own, one, other)
    tricks = count(winners)
    points = _cheapest(counting, winners, WHOLE) + _cheapest(counting, one, tricks) + _cheapest(counting, other, tricks)
    first_follows, second_follows = 0 if count(one) > tricks else 7, 0 if count(other) > tricks else 7
    for lane in range(0, 4 * SUIT_LENGTH, SUIT_LENGTH):
        plain = ~trumps >> lane & HOLDING
        own, one, other = hand >> lane & plain, first >> lane & plain, second >> lane & plain
        winners = _winners(own, one, other) if first_follows & second_follows else _above(own, one | other)
        rounds = min(count(winners), count(one) | first_follows, count(other) | second_follows)
        points += _dearest(counting, winners, rounds)
        points += _cheapest(counting, one, rounds) + _cheapest(counting, other, rounds)
        tricks += rounds
    return left if tricks == count(hand) else points


@inlined
def defender_cashes(hand: int, partner: int, declarer: int, trumps: int, counting: int) -> int:
    """What a defender on lead takes with the side winners that the declarer can't ruff, and the partner adds to."""
    follows, points, tricks = 0 if declarer & trumps else 7, 0, 0
    for lane in range(0, 4 * SUIT_LENGTH, SUIT_LENGTH):
        plain = ~trumps >> lane & HOLDING
        own, mate, theirs = hand >> lane & plain, partner >> lane & plain, declarer >> lane & plain
        winners = _above(own, mate | theirs)
        rounds = min(count(winners), count(theirs) | follows)
        points += _dearest(counting, winners, rounds) + _dearest(counting, mate, rounds)
        points += _cheapest(counting, theirs, rounds)
        tricks += rounds
    return points if tricks <= count(partner & ~trumps) else 0  # or else the partner would have to ruff
