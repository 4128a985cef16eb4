"""How a book player bids, discards and declares at Skat. Each school has its own way to value a hand."""

from tricklab.simulator.compiled.bits import bit, count, has, highest, lowest, without_lowest
from tricklab.simulator.compiled.jit import inner, outlined
from tricklab.simulator.compiled.rng import Rng, random_below, random_fraction
from tricklab.simulator.compiled.struct import scratch
from tricklab.simulator.core.generic import is_legal
from tricklab.simulator.games.skat.auction import next_above
from tricklab.simulator.games.skat.cards import (
    ACES,
    FIRST_JACK,
    GRAND,
    JACKS,
    KINGS,
    NULL,
    SUIT_LENGTH,
    SUIT_OF,
    TENS,
    TRUMPS,
    points_of,
)
from tricklab.simulator.games.skat.moves import HOLD, PASS, VALUE_BID
from tricklab.simulator.games.skat.scoring import matadors_of
from tricklab.simulator.games.skat.state import FOREHAND, SKAT_SIZE, SkatState
from tricklab.simulator.games.skat.values import game_value

from ...core.families import FITTED, POINTS, TRICKS, Habits
from ...core.weights import Weights
from .contracts import DECLARE, best_discards, is_worth_a_look, log_odds_of
from .features import AFTER_DISCARD, BEFORE_PICKUP
from .policy import stay_in_auction

_KINDS = (0, 1, 2, 3, GRAND, NULL)
_BLUFFS = (18, 20, 22, 23, 24, 24, 27, 30)
_HOPELESS = -9.0


@inner
def _losers(kind: int, hand: int) -> float:
    """In each side suit, the first three cards lose unless they are high and guarded."""
    losers = 0.0
    for first in range(0, FIRST_JACK, SUIT_LENGTH):
        suit = hand & SUIT_OF[kind, first] & ~TRUMPS[kind]
        length, has_ace = count(suit), suit & ACES != 0
        has_ten = suit & TENS != 0 and length > 1
        has_king = suit & KINGS != 0 and length > 2 and (has_ace or has_ten)
        losers += min(length, 3) - has_ace - has_ten * (1.0 if has_ace else 0.5) - 0.5 * has_king
    return losers


@inner
def _margin(view: SkatState, school: float, kind: int, hand: int, skat: int, weights: Weights) -> float:
    """By about how many tricks ten cards are better than the weakest hand that its school would play."""
    if kind == NULL or school == FITTED:
        if not is_worth_a_look(view, kind, hand):
            return _HOPELESS
        return 0.7 * (
            log_odds_of(kind, hand, skat, view.to_move, AFTER_DISCARD if skat else BEFORE_PICKUP, weights) - 0.3
        )
    trumps, jacks, black_jacks = count(hand & TRUMPS[kind]), count(hand & JACKS), count(hand >> FIRST_JACK + 2)
    aces = hand & ACES & ~TRUMPS[kind]
    tens, leads = count(hand & TENS & aces >> 1), view.to_move == FOREHAND
    if kind == GRAND and jacks < 2:
        return _HOPELESS
    if school == TRICKS and kind == GRAND:
        return 1.1 * jacks + count(aces) + 0.8 * tens + 0.3 * black_jacks + 0.4 * leads - 5.4
    if school == TRICKS:
        return 0.8 * trumps + 0.3 * jacks + 0.9 * count(aces) + 0.7 * tens - 5.4
    if school == POINTS and kind == GRAND:
        return (1.5 * jacks + 1.2 * count(aces) + 0.6 * count(hand & TENS) + 0.5 * leads - 6.9) / 1.2
    if school == POINTS:
        return (trumps + jacks + count(hand & (ACES | TENS)) + 0.5 * (black_jacks == 2) - 9.0 - (trumps < 5)) / 1.5
    if kind == GRAND:
        return 5.4 + 0.4 * leads - _losers(kind, hand) - (4 - jacks) - (count(aces) < 2)
    return 5.1 - _losers(kind, hand) - 0.5 * (4 - jacks) - max(5 - trumps, 0)


@outlined
def book_bid(view: SkatState, habits: Habits, weights: Weights) -> int:
    """Return a move in the auction. A hand's mood comes from its cards, so that it lasts."""
    hand, limit, mood = view.hands[view.to_move], 0, scratch(Rng)
    mood.key = hand
    for kind in _KINDS:
        if _margin(view, habits.school, kind, hand, 0, weights) + habits.boldness >= 0:
            limit = max(limit, game_value(view.rules, kind, 0, max(matadors_of(kind, hand), -2)))
    is_jumping, is_bluffing = random_fraction(mood) < habits.jumps, random_fraction(mood) < habits.bluffs
    limit = max(limit, _BLUFFS[random_below(mood, len(_BLUFFS))] * is_bluffing)
    move = stay_in_auction(view)
    if move == PASS or (view.bid if move == HOLD else VALUE_BID[move]) > limit:
        return PASS
    while is_jumping and move != HOLD:
        higher = next_above(view.in_use, VALUE_BID[move])
        is_jumping = higher != PASS and VALUE_BID[higher] <= limit and is_legal(view, higher)
        move = higher if is_jumping else move
    return move


@inner
def _skat_for(view: SkatState, kind: int, thrift: float, weights: Weights) -> int:
    """Return the two cards to lay away: points that are at risk, and cards that leave a suit empty."""
    if kind == NULL:
        return best_discards(view, kind, weights)[0]
    hand, skat = view.hands[view.to_move], view.laid[view.to_move]
    while count(skat) < SKAT_SIZE:
        best, best_merit, rest = 0, -1000.0, hand & ~skat
        while rest:
            card, rest = lowest(rest), without_lowest(rest)
            suit = hand & ~skat & SUIT_OF[kind, card]
            merit = (0.1 + 0.5 * thrift) * points_of(bit(card)) - (2.5 - thrift) * count(suit) - 4 * (suit & ACES != 0)
            merit -= 12 * has(ACES, card) + 50 * has(TRUMPS[kind], card)
            best, best_merit = (card, merit) if merit > best_merit else (best, best_merit)
        skat |= bit(best)
    return skat


@outlined
def book_discard_or_game(view: SkatState, habits: Habits, weights: Weights) -> int:
    """Return the next step towards its school's best game with twelve cards: a discard, or the declaration."""
    laid = view.laid[view.to_move]
    twelve, best, best_skat, best_margin = view.hands[view.to_move] | laid, 0, 0, -1000.0
    for kind in _KINDS:
        covers = game_value(view.rules, kind, 0, matadors_of(kind, twelve)) >= view.bid
        if kind != NULL or (covers and is_worth_a_look(view, kind, twelve)):
            skat = _skat_for(view, kind, habits.thrift, weights)
            margin = _margin(view, habits.school, kind, twelve & ~skat, skat, weights)
            margin += 20 * covers + 2 * (kind == GRAND and margin > 0.5) + 0.01 * kind
            best, best_skat, best_margin = (
                (kind, skat, margin) if margin > best_margin else (best, best_skat, best_margin)
            )
    return highest(best_skat & ~laid) if count(laid) < SKAT_SIZE else int(DECLARE[best, 0])
