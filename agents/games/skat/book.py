"""Skat's families of players, and how a book player plays its cards.

Nulls, a Ramsch and the decisions of house rules are left to the heuristic.
"""

from tricklab.simulator.compiled.bits import bit, count, has, lowest, without_lowest
from tricklab.simulator.compiled.jit import implements, inner, outlined
from tricklab.simulator.compiled.rng import Rng
from tricklab.simulator.core.contract import legal_word
from tricklab.simulator.games.skat.cards import (
    ACES,
    BEATERS,
    GRAND,
    JACKS,
    RAMSCH,
    SUIT_LENGTH,
    SUIT_OF,
    TENS,
    TRUMPS,
    points_of,
)
from tricklab.simulator.games.skat.moves import PICKUP, SPITZE
from tricklab.simulator.games.skat.state import CHOOSING, DECLARING, DISCARDING, HOLDING, PLAYING, SkatState

from ...core.contract import book_move, heuristic_move
from ...core.families import BOOK, COMMON_FAMILIES, FITTED, TRAINING, TRICKS, Family, Habits, book_habits
from ...core.weights import Weights
from .book_contracts import book_bid, book_discard_or_game
from .reading import cards_out

FAMILIES = COMMON_FAMILIES | {
    "signaller": Family(
        TRAINING, "shows its partner its aces and lengths, and heeds theirs", BOOK, book_habits(TRICKS, signals=1)
    )
}


@inner
def _is_master(view: SkatState, card: int, out: int) -> bool:
    return bool(BEATERS[view.kind, card] & SUIT_OF[view.kind, card] & out == 0)


@inner
def _thrown_suits(view: SkatState, seat: int) -> int:
    """Return the side suits from which a seat has thrown a pointless card on another suit."""
    suits, first = 0, view.logged - count(view.played)
    for entry in range(first, view.logged):
        card, lead = view.moves[entry], view.moves[entry - (entry - first) % 3]
        if view.movers[entry] == seat and not has(SUIT_OF[view.kind, lead], card) and points_of(bit(card)) == 0:
            suits |= SUIT_OF[view.kind, card]
    return suits & ~TRUMPS[view.kind]


@inner
def _lead_merit(view: SkatState, card: int, out: int, habits: Habits) -> float:
    hand, trumps, suit = view.hands[view.to_move], TRUMPS[view.kind], SUIT_OF[view.kind, card]
    points, is_master = points_of(bit(card)), _is_master(view, card, out)
    by_length = (0.5 - habits.short_leads) * count(hand & suit)
    if view.to_move == view.declarer:
        if has(trumps, card):
            pulls = out & trumps != 0 and 2 * count(hand & trumps) >= count(out & trumps)
            return (7.5 + 0.05 * points if is_master else 6 - 0.5 * points * (not has(JACKS, card))) if pulls else -2.0
        is_shown_out = (view.voids[(view.to_move + 1) % 3] | view.voids[(view.to_move + 2) % 3]) & suit != 0
        if is_master:
            return 4 + 3 * habits.eagerness + 0.02 * points - 5 * (is_shown_out and out & trumps != 0)
        return 1 - 0.3 * points + by_length
    if has(trumps, card):
        return -3 + 6 * habits.trump_leads * (points == 0) - 0.3 * points
    if view.voids[view.declarer] & suit or out & suit == 0:
        return 2.5 - 0.5 * points
    if is_master:
        return 1.5 + 5 * habits.eagerness + 0.05 * points
    is_asked_for = has(_thrown_suits(view, 3 - view.to_move - view.declarer), card)
    is_short_way = (view.to_move + 1) % 3 == view.declarer
    merit = by_length + (0.3 if is_short_way else -0.3) * count(hand & suit) + 2 * habits.signals * is_asked_for
    return merit - 0.35 * points - 2 * (hand & suit & (ACES | TENS) != 0)


@inner
def _follow_merit(view: SkatState, card: int, out: int, habits: Habits) -> float:
    kind, seat, points = view.kind, view.to_move, points_of(bit(card))
    suit, is_trump, is_last = view.hands[seat] & SUIT_OF[kind, card], has(TRUMPS[kind], card), view.on_table == 2
    is_ours = seat != view.declarer and view.best_seat != view.declarer
    is_rival_behind = not is_last and (seat == view.declarer or is_ours)
    is_ruffed_behind = is_rival_behind and view.voids[(seat + 1) % 3] & view.led != 0 and out & TRUMPS[kind] != 0
    if is_ours and not (is_rival_behind and (view.beaters & view.led & out or is_ruffed_behind)):
        return points - 8 * (has(ACES, card) and not has(view.led, card)) - 6 * is_trump * (not has(view.led, card))
    if has(view.beaters, card):
        gain = 0.4 * (points_of(view.trick) + points) - 3 * has(JACKS, card)
        if not has(view.led, card):
            return gain - (3 - 3 * habits.eagerness) * (points_of(view.trick) < 3)
        if not is_rival_behind or (_is_master(view, card, out) and not is_ruffed_behind):
            return 2 + 3 * habits.eagerness + gain
    merit = -points - 6.0 * is_trump - 0.4 * habits.short_leads * count(suit) - 0.005 * (card % SUIT_LENGTH)
    merit -= 5 * (suit & TENS != 0 and suit & ACES == 0 and count(suit) == 2 and not has(TENS, card))
    if seat != view.declarer and points == 0:  # it throws from the suit of its ace, and plays high from an even length
        merit += habits.signals * (1.5 * (suit & ACES != 0) + 0.02 * (card % SUIT_LENGTH) * (1 - 2 * (count(suit) & 1)))
    return merit


@implements(book_move, SkatState)
@outlined
def _book_move(view: SkatState, habits: Habits, rng: Rng, weights: Weights) -> int:
    if view.phase <= HOLDING:
        return book_bid(view, habits, weights)
    if habits.school != FITTED and view.phase == CHOOSING:
        return PICKUP
    if habits.school != FITTED and (view.phase == DECLARING or (view.phase == DISCARDING and view.kind != RAMSCH)):
        return book_discard_or_game(view, habits, weights)
    if view.phase != PLAYING or view.kind > GRAND or view.terms & SPITZE or habits.by_the_book < 0.5:
        return heuristic_move(view, weights)
    cards, out, best, best_merit = legal_word(view, 0), cards_out(view), 0, -1000.0
    while cards:
        card, cards = lowest(cards), without_lowest(cards)
        merit = _follow_merit(view, card, out, habits) if view.on_table else _lead_merit(view, card, out, habits)
        best, best_merit = (card, merit) if merit > best_merit else (best, best_merit)
    return best
