"""The Skat moves of `timid@1`: a beginner's book rules, with none of the heuristic's code. They must never change."""

from tricklab.simulator.compiled.bits import bit, count, has, lowest, without_lowest
from tricklab.simulator.compiled.jit import implements, inner
from tricklab.simulator.core.contract import legal_word
from tricklab.simulator.games.skat.auction import next_above
from tricklab.simulator.games.skat.cards import (
    ACES,
    ALL_CARDS,
    BEATERS,
    FIRST_JACK,
    GRAND,
    JACKS,
    NULL,
    RAMSCH,
    SUIT_OF,
    TENS,
    TRUMPS,
    is_null,
    points_of,
)
from tricklab.simulator.games.skat.moves import DECLARATION_MOVE, FIRST_NULL, HOLD, PASS, PICKUP, PUSH, VALUE_BID
from tricklab.simulator.games.skat.scoring import matadors_of
from tricklab.simulator.games.skat.state import (
    CHOOSING,
    DECLARING,
    DISCARDING,
    HOLDING,
    PLAYING,
    PUSHING,
    SKAT,
    SkatState,
)
from tricklab.simulator.games.skat.values import game_value

from ...core.contract import timid_move

_ENOUGH = 13  # half tricks, to bid
_PLAIN_GAMES = (*(DECLARATION_MOVE[kind, 0] for kind in range(GRAND + 1)), FIRST_NULL, FIRST_NULL)
_LOWEST, _HIGHEST, _CHEAPEST, _DEAREST, _SHORTEST, _LONGEST = range(6)


@inner
def _height(kind: int, card: int) -> int:
    return 12 - count(BEATERS[kind, card] & SUIT_OF[kind, card]) + 20 * has(TRUMPS[kind], card)


@inner
def _pick(kind: int, cards: int, hand: int, wish: int) -> int:
    """Return the card that suits a wish best."""
    best, best_key = -1, -10_000
    while cards:
        card, cards = lowest(cards), without_lowest(cards)
        height, points, length = _height(kind, card), points_of(bit(card)), count(hand & SUIT_OF[kind, card])
        price = 40 * (points + 5 * has(TRUMPS[kind], card)) + height
        smear = 40 * (points - 2 * has(ACES, card) - 8 * has(TRUMPS[kind], card)) - height
        key = (-height, height, -price, smear, -price - 100 * length, 100 * length - price)[wish]
        best, best_key = (card, key) if key > best_key else (best, best_key)
    return best


@inner
def _half_tricks(kind: int, cards: int) -> int:
    """Count a hand as the books do. For a null it is `_ENOUGH`, less two for each card that could be caught."""
    if kind == NULL:
        risks, rest = 0, cards
        while rest:
            below = SUIT_OF[NULL, lowest(rest)] & ~BEATERS[NULL, lowest(rest)] & ~bit(lowest(rest))
            risks, rest = risks + (count(below) > 2 * count(below & cards)), without_lowest(rest)
        return _ENOUGH - 2 * risks
    aces, top_jacks = cards & ACES & ~TRUMPS[kind], count(cards >> FIRST_JACK + 2)
    tens = count(cards & TENS & aces >> 1)
    if kind == GRAND:
        return 3 * count(cards & JACKS) + 2 * count(aces) + 2 * tens + top_jacks - 4 * (count(cards & JACKS) < 2)
    return 2 * count(cards & TRUMPS[kind]) + 2 * count(aces) + tens + top_jacks - 3 * (count(cards & TRUMPS[kind]) < 5)


@inner
def _limit(view: SkatState, hand: int) -> int:
    limit = 0
    for kind in (0, 1, 2, 3, GRAND, NULL):
        if _half_tricks(kind, hand) >= _ENOUGH:
            limit = max(limit, game_value(view.rules, kind, 0, max(matadors_of(kind, hand), -1)))
    return limit


@inner
def _game(view: SkatState, twelve: int) -> int:
    best, best_key = 0, -1000
    for kind in (0, 1, 2, 3, GRAND, NULL):
        covers = game_value(view.rules, kind, 0, matadors_of(kind, twelve)) >= view.bid
        key = _half_tricks(kind, twelve) + 4 * (kind == NULL) - (kind == GRAND) + 100 * covers
        if key > best_key and (covers or kind != NULL):
            best, best_key = kind, key
    return best


@inner
def _discard(view: SkatState, hand: int) -> int:
    """Put points away from the shortest suit without an ace; in a null, the highest card of the riskiest suit."""
    kind = _game(view, hand | view.laid[view.to_move])
    best, best_key, rest = 0, -10_000, hand
    while rest:
        card, rest = lowest(rest), without_lowest(rest)
        suit = hand & SUIT_OF[kind, card]
        key = points_of(bit(card)) - 7 * count(suit) - 14 * (suit & ACES != 0) - 20 * has(ACES, card)
        key -= 100 * has(TRUMPS[kind], card)
        if kind == NULL:
            key = 20 * _half_tricks(NULL, hand ^ bit(card)) + _height(NULL, card)
        best, best_key = (card, key) if key > best_key else (best, best_key)
    return best


@inner
def _masters(kind: int, cards: int, out: int) -> int:
    masters = 0
    while cards:
        masters |= (cards & -cards) * (BEATERS[kind, lowest(cards)] & SUIT_OF[kind, lowest(cards)] & out == 0)
        cards = without_lowest(cards)
    return masters


@inner
def _duck(view: SkatState, cards: int, hand: int) -> int:
    """Play to a null or a Ramsch."""
    kind, losers = view.kind, cards & ~view.beaters
    if view.on_table == 0:
        return _pick(kind, cards, hand, _LOWEST)
    if is_null(kind) and view.to_move != view.declarer and cards & view.led:
        if view.trick & view.played_by[view.declarer] == 0:
            return _pick(kind, cards, hand, _LOWEST)
        if view.best_seat != view.declarer:
            return _pick(kind, cards, hand, _HIGHEST)
    if losers:
        return _pick(kind, losers, hand, _HIGHEST)
    return _pick(kind, cards, hand, _HIGHEST if view.on_table == 2 else _LOWEST)


@inner
def _lead(view: SkatState, hand: int, out: int) -> int:
    kind, trumps = view.kind, TRUMPS[view.kind]
    masters, side = _masters(kind, hand, out), hand & ~trumps
    plain = side or hand
    if view.to_move == view.declarer:
        if hand & trumps and out & trumps and 2 * count(hand & trumps) > count(out & trumps) + (kind == GRAND):
            if masters & trumps:
                return _pick(kind, masters & trumps, hand, _LOWEST)
            return _pick(kind, hand & trumps, hand, _CHEAPEST)
        return _pick(kind, masters & side, hand, _HIGHEST) if masters & side else _pick(kind, plain, hand, _LONGEST)
    cashed = masters & side & ~view.voids[view.declarer]
    if cashed:
        return _pick(kind, cashed, hand, _HIGHEST)
    is_short_way = (view.to_move + 1) % 3 == view.declarer
    return _pick(kind, plain, hand, _LONGEST if is_short_way else _SHORTEST)


@inner
def _follow(view: SkatState, cards: int, hand: int, out: int) -> int:
    kind, winners, declares = view.kind, cards & view.beaters, view.to_move == view.declarer
    is_ours = not declares and view.best_seat != view.declarer
    is_rival_behind = view.on_table == 1 and (declares or is_ours)
    if is_ours and not (is_rival_behind and (view.beaters & view.led & out or view.voids[view.declarer] & view.led)):
        return _pick(kind, cards, hand, _DEAREST)
    if is_rival_behind and winners & view.led:
        winners = _masters(kind, winners, out)
    if winners & view.led:
        return _pick(kind, winners, hand, _DEAREST)
    if winners and (points_of(view.trick) >= 4 or not declares):
        return _pick(kind, winners, hand, _DEAREST)
    return _pick(kind, cards, hand, _SHORTEST)


@implements(timid_move, SkatState)
@inner
def _timid_move(view: SkatState) -> int:
    hand, cards = view.hands[view.to_move], legal_word(view, 0)
    if view.phase <= HOLDING:
        move = HOLD if view.phase == HOLDING else next_above(view.in_use, view.bid)
        return move if (view.bid if move == HOLD else VALUE_BID[move]) <= _limit(view, hand) else PASS
    if view.phase == PLAYING and (view.kind == RAMSCH or is_null(view.kind)):
        return _duck(view, cards, hand)
    if view.phase == PLAYING:
        out = ALL_CARDS & ~view.played & ~hand & ~view.hands[SKAT]
        return _follow(view, cards, hand, out) if view.on_table else _lead(view, hand, out)
    if view.phase == DISCARDING and view.kind != RAMSCH:
        return _discard(view, hand)
    if view.phase == DECLARING:
        return _PLAIN_GAMES[_game(view, hand | view.laid[view.to_move])]
    return PICKUP if view.phase == CHOOSING else PUSH if view.phase == PUSHING else lowest(cards)
