"""The search of games with trumps: fail-soft alpha-beta with a null window, one trick to a call."""

from tricklab.simulator.compiled.bits import bit, count, highest, lowest, without_lowest
from tricklab.simulator.compiled.jit import inlined, outlined
from tricklab.simulator.compiled.struct import reserve

from .bounds import declarer_cashes, defender_cashes, in_top_trumps
from .cards import WORTH, playable, suit_of
from .ordering import Candidates, list_cards, setting_of, take_best
from .transposition import SearchContext, entry_at, find, store

ANY_CARDS = -1
_FAILED = -500  # a Spitze that is lost, whatever the points
_FEWEST_TRICKS_STORED = 3

# In both halves of a key: the cards whose next higher one is worth the same. Sevens, eights and three jacks; in a Saxon
# game, where the order is reversed, nines and eights.
_LOW_TWINS, _HIGH_TWINS = (((0b0000011 << at) * 0x204081 | 0b0111 << 28) * (1 << 32 | 1) for at in (0, 4))


@inlined
def _key_of(search: SearchContext, first: int, second: int, third: int) -> int:
    """Two bits for who holds each card. Cards of equal worth close ranks, so that like positions meet."""
    key, twins = first | third | (second | third) << 32, _HIGH_TWINS if search.counting == 1 else _LOW_TWINS
    for _ in range(3):
        live = (key | key >> 32) & 0xFFFFFFFF
        moving = key & twins & ~((live | live << 32) >> 1)
        key ^= moving | moving << 1
    return key


@inlined
def _last_trick(search: SearchContext, first: int, second: int, third: int, place: int, left: int) -> int:
    rivals = suit_of(lowest(first), search.trumps) | search.trumps
    own = first if place == 0 else second if place == 1 else third
    takes_it = 2 * (own & rivals) > (first | second | third) & rivals
    return left if takes_it else _FAILED if search.spitze else 0


@inlined
def _legal(search: SearchContext, hand: int, led: int, only: int) -> int:
    cards = playable(hand, led) & only
    return cards & ~search.spitze if cards != search.spitze else cards


@inlined
def _rule_out_neighbours(
    search: SearchContext, found: Candidates, card: int, others: int, value: int, goal: int
) -> int:
    """A card next in rank to one that fell short does better by the difference in their worth at most."""
    near = found.waiting & suit_of(card, search.trumps)
    near &= -bit(highest(others & bit(card) - 1 | 1)) & bit(lowest(others & -bit(card) | 1 << 32)) - 1
    best, counting = value, search.counting & 3
    while near:
        at_most = value + abs(WORTH[counting, lowest(near) & 31] - WORTH[counting, card & 31])
        if at_most < goal:
            found.waiting ^= bit(lowest(near))
            best = max(best, at_most)
        near = without_lowest(near)
    return best


@inlined
def _sure_bounds(search: SearchContext, first: int, second: int, third: int, place: int, left: int) -> tuple[int, int]:
    trumps, counting = search.trumps, search.counting & 3
    own = first if place == 0 else second if place == 1 else third
    defence = (first | second | third) ^ own
    high = left - in_top_trumps(defence, own, trumps, counting)
    if place == 0:
        low = declarer_cashes(first, second, third, trumps, counting, left)
    else:
        low = in_top_trumps(own, defence, trumps, counting)
        high -= defender_cashes(first, defence ^ first, own, trumps, counting)
    return -1 if search.spitze else low, high


@outlined
def bound(
    search: SearchContext, first: int, second: int, third: int, place: int, need: int, left: int, only: int
) -> int:
    """Whether the declarer can take `need` of the `left` points: a lower bound if so, and an upper bound if not.

    The hands are in the order of the next trick, and `place` is the declarer's. That trick is played with the cards of
    `only` alone, which is how a search begins in the middle of one.
    """
    if without_lowest(first) == 0:
        return _last_trick(search, first, second, third, place, left)
    search.nodes += 1
    need, tricks = max(need, 0), count(first)
    low, high, key = -1, left, 0
    if only == ANY_CARDS:
        low, high = _sure_bounds(search, first, second, third, place, left)
        if low >= need or high < need:
            return low if low >= need else high
        if tricks >= _FEWEST_TRICKS_STORED:
            key = _key_of(search, first, second, third)
            slot = find(search, key, place)
            if slot >= 0:
                entry = entry_at(search, slot)
                low, high = max(low, entry.low), min(high, entry.high)
                if low >= need or high < need:
                    return low if low >= need else high if high >= 0 else _FAILED

    # Each seat maximises the declarer's points times its sign, and is content on reaching its goal.
    sign_1, sign_2, sign_3 = 2 * (place == 0) - 1, 2 * (place == 1) - 1, 2 * (place == 2) - 1
    goal_1, goal_2, goal_3 = sign_1 * need + (sign_1 < 0), sign_2 * need + (sign_2 < 0), sign_3 * need + (sign_3 < 0)
    leads, seconds, thirds = reserve(Candidates), reserve(Candidates), reserve(Candidates)
    trumps, counting, live = search.trumps, search.counting & 3, first | second | third
    setting = setting_of(place, need, left)
    list_cards(search, _legal(search, first, 0, only), first, second, third, 0, setting, 0, leads, None)
    best_1 = 2 * _FAILED
    while leads.waiting and best_1 < goal_1:
        card_1 = take_best(leads)
        led = suit_of(card_1, trumps)
        list_cards(search, _legal(search, second, led, only), second, third, first, 1, setting, card_1, seconds, None)
        best_2 = 2 * _FAILED
        while seconds.waiting and best_2 < goal_2:
            card_2 = take_best(seconds)
            table = card_1 | card_2 << 5
            list_cards(search, _legal(search, third, led, only), third, first, second, 2, setting, table, thirds, None)
            best_3 = 2 * _FAILED
            while thirds.waiting and best_3 < goal_3:
                card_3 = take_best(thirds)
                trick = bit(card_1) | bit(card_2) | bit(card_3)
                top = highest(trick & (led | trumps))
                winner = (top == card_2) + 2 * (top == card_3)
                points = WORTH[counting, card_1] + WORTH[counting, card_2] + WORTH[counting, card_3]
                value = points * (winner == place)
                if trick & search.spitze:
                    value = _FAILED
                elif need - value > left - points:
                    value += left - points
                else:
                    one, two, three = first & ~trick, second & ~trick, third & ~trick
                    value += bound(
                        search,
                        one if winner == 0 else two if winner == 1 else three,
                        two if winner == 0 else three if winner == 1 else one,
                        three if winner == 0 else one if winner == 1 else two,
                        place - winner + 3 * (place < winner),
                        need - value,
                        left - points,
                        only | ANY_CARDS,  # numba takes a bare constant for another signature
                    )
                best_3 = max(best_3, sign_3 * value)
            best_2 = max(best_2, sign_2 * sign_3 * best_3)
            if seconds.waiting and best_2 < goal_2:
                near = _rule_out_neighbours(search, seconds, card_2, live ^ second, sign_2 * sign_3 * best_3, goal_2)
                best_2 = max(best_2, near)
        best_1 = max(best_1, sign_1 * sign_2 * best_2)
        if leads.waiting and best_1 < goal_1:
            best_1 = max(
                best_1, _rule_out_neighbours(search, leads, card_1, live ^ first, sign_1 * sign_2 * best_2, goal_1)
            )

    value = sign_1 * best_1
    if key:
        low, high = (value, high) if value >= need else (low, max(value, -1))
        store(search, key, place, tricks, low, high)
    return value if value >= 0 else _FAILED
