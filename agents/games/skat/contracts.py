"""How high to bid, whether to pick the skat up, what to discard and what to declare."""

import numpy as np

from tricklab.simulator.compiled.bits import bit, count, has, highest, lowest, without_lowest
from tricklab.simulator.compiled.jit import inlined, inner, outlined
from tricklab.simulator.games.skat.cards import (
    ACES,
    ALL_CARDS,
    CLUBS,
    GRAND,
    JACKS,
    LOWEST_TRUMP,
    NULL,
    REVOLUTION,
    SAXON,
    TRUMPS,
)
from tricklab.simulator.games.skat.moves import (
    DECLARATION_MOVE,
    HAND,
    OUVERT,
    PICKUP,
    RUM,
    SCHNEIDER,
    SCHWARZ,
    SKAT_SHOWN,
    SPITZE,
)
from tricklab.simulator.games.skat.scoring import matadors_of
from tricklab.simulator.games.skat.state import FOREHAND, SKAT_SIZE, SkatState
from tricklab.simulator.games.skat.values import game_value, loss_factor, null_value, overbid_value

from ...core.weights import Weights
from .features import AFTER_DISCARD, BEFORE_PICKUP, FROM_HAND, MAKES_SCHNEIDER
from .valuation import SEVENS, SEVENS_TO_NINES, chance, hand_log_odds, holes, null_log_odds, takes_every_trick

# Log-odds of winning, at which the heuristic does each thing.
_BID = 0.25
_BID_NULL = 0.3
_BID_HAND = 1.5
_BID_NULL_OUVERT = 2.0
_SHOW_SKAT = 2.2
_PLAY_OPEN = 3.2
_ANNOUNCE = 3.0

_PICKUP_BONUS = 0.6  # log-odds: the skat may also suit another game than the one in mind
_RESCUE = 0.1  # the share of overbid wins that schneider saves
_OPEN_NULL = 0.7  # log-odds that a null loses by being played open
_NO_MOVE = -1

DECLARE = np.full((REVOLUTION + 1, SKAT_SHOWN), _NO_MOVE, np.int16)  # [kind, spoken terms]: the move
for (_kind, _terms), _move in DECLARATION_MOVE.items():
    DECLARE[_kind, _terms] = _move


@inlined
def is_worth_a_look(state: SkatState, kind: int, cards: int) -> bool:
    """Tell whether a hand could suit a kind of game at all. This quick test spares most valuations."""
    if kind <= CLUBS:
        return count(cards & TRUMPS[kind]) >= 4
    if kind == GRAND:
        return count(cards & (JACKS | ACES)) >= count(cards) // 3
    if kind == SAXON:
        return state.rules.saxon_spitze and count(cards & (JACKS | SEVENS)) >= count(cards) // 3
    return count(cards & SEVENS_TO_NINES) + count(cards & SEVENS) >= 2 * count(cards) // 3


@outlined
def log_odds_of(kind: int, hand: int, skat: int, seat: int, stage: int, weights: Weights) -> float:
    """Return the log-odds of a stage's outcome, such as winning after the discard, for ten cards in a game."""
    if kind == NULL:
        return null_log_odds(hand, skat, seat, stage, weights)
    return hand_log_odds(kind, hand, skat, seat, stage, weights)


@inner
def _value_before_skat(state: SkatState, kind: int, hand: int, terms: int) -> int:
    """Return a game's likely value. The skat often cuts a run of missing matadors short, so two count at most."""
    return game_value(state.rules, kind, terms, max(matadors_of(kind, hand), -2))


@outlined
def would_bid(state: SkatState, hand: int, seat: int, value: int, weights: Weights) -> bool:
    """Whether ten cards can be trusted to win a game that is worth `value`."""
    for kind in range(NULL + 1):
        if not is_worth_a_look(state, kind, hand):
            continue
        odds = log_odds_of(kind, hand, 0, seat, BEFORE_PICKUP, weights)
        if odds < (_BID_NULL if kind == NULL else _BID):
            continue
        if value <= _value_before_skat(state, kind, hand, OUVERT if kind == NULL and odds >= _BID_NULL_OUVERT else 0):
            return True
        if value <= _value_before_skat(state, kind, hand, HAND):
            if log_odds_of(kind, hand, 0, seat, FROM_HAND, weights) >= _BID_HAND:
                return True
        elif kind == NULL and holes(hand, ALL_CARDS & ~hand) == 0:
            return value <= null_value(REVOLUTION if state.rules.revolution else NULL, HAND | OUVERT)
    return False


@inner
def _expected_score(state: SkatState, kind: int, terms: int, value: int, odds: float) -> float:
    wins = chance(odds - _OPEN_NULL if terms & OUVERT else odds)
    if value < state.bid:
        if kind == NULL:
            return -np.inf
        wins, value = wins * _RESCUE, overbid_value(state.rules, kind, terms, state.bid)
    # What a game counts for besides its value. Even with classic scoring a player would rather not lose.
    win_bonus, loss_penalty = (50, 90) if state.rules.seeger else (10, 20)
    return wins * (value + win_bonus) - (1 - wins) * (loss_factor(state.rules, terms) * value + loss_penalty)


@inner
def _with_announcements(state: SkatState, kind: int, terms: int, odds: float, weights: Weights) -> int:
    """The move that declares a game, with whatever else the hand can safely promise."""
    seat = state.to_move
    hand, skat = state.hands[seat], state.laid[seat]
    out = ALL_CARDS & ~hand & ~skat
    if kind == NULL:
        if terms & HAND and state.rules.revolution and holes(hand, out) == 0:
            return int(DECLARE[REVOLUTION, 0])
        must_open = null_value(NULL, terms) < state.bid
        return int(DECLARE[NULL, terms | OUVERT if must_open or odds >= _PLAY_OPEN else terms])
    long_in_trumps = count(hand & TRUMPS[kind]) >= (7 if kind <= CLUBS else 4)
    if state.rules.spitze and long_in_trumps and has(hand, LOWEST_TRUMP[kind]) and odds >= _ANNOUNCE:
        return int(DECLARE[kind, terms | SPITZE])
    extra = 0
    if seat == FOREHAND and takes_every_trick(kind, hand, out):
        extra = OUVERT | SCHWARZ if state.rules.free_announcements else OUVERT
    elif hand_log_odds(kind, hand, skat, seat, MAKES_SCHNEIDER, weights) >= _ANNOUNCE:
        extra = SCHNEIDER
    elif state.rules.free_announcements and odds >= 2 * _PLAY_OPEN:
        extra = OUVERT
    return int(DECLARE[kind, terms | extra if terms & HAND or state.rules.free_announcements else terms])


@inlined
def _covering_terms(state: SkatState, kind: int, terms: int) -> int:
    """Return the terms with ouvert added, if that is what a null needs to cover the bid."""
    return terms | OUVERT if kind == NULL and null_value(NULL, terms) < state.bid else terms


@inner
def choose_pickup_or_hand(state: SkatState, weights: Weights) -> int:
    """Return the auction winner's move with the best expected score: a pickup, a Rum or a hand game."""
    seat = state.to_move
    hand = state.hands[seat]
    best, best_kind, best_stage, best_odds = -np.inf, 0, BEFORE_PICKUP, 0.0
    for kind in range(NULL + 1):
        if not is_worth_a_look(state, kind, hand):
            continue
        for stage in (BEFORE_PICKUP, FROM_HAND):
            terms = _covering_terms(state, kind, HAND if stage == FROM_HAND else 0)
            odds = log_odds_of(kind, hand, 0, seat, stage, weights)
            value = _value_before_skat(state, kind, hand, terms)
            expected = _expected_score(state, kind, terms, value, odds + (0 if terms & HAND else _PICKUP_BONUS))
            if expected > best:
                best, best_kind, best_stage, best_odds = expected, kind, stage, odds
    if best_stage == FROM_HAND and best_odds > 0:
        return _with_announcements(state, best_kind, HAND, best_odds, weights)
    return RUM if state.rules.rum and best_kind != NULL and best_odds >= _SHOW_SKAT else PICKUP


@outlined
def best_discards(state: SkatState, kind: int, weights: Weights) -> tuple[int, float]:
    """The skat that suits a game best, with any card that is already in it, and the log-odds of winning then."""
    seat = state.to_move
    hand, laid = state.hands[seat], state.laid[seat]
    if count(laid) == SKAT_SIZE:
        return laid, log_odds_of(kind, hand, laid, seat, AFTER_DISCARD, weights)
    keepers = SEVENS | SEVENS << 1 if kind == NULL else TRUMPS[kind] | (SEVENS if kind == SAXON else ACES)
    spare = hand & ~keepers
    if count(spare | laid) < SKAT_SIZE:
        spare = hand
    firsts, best, best_odds = laid if laid else spare, 0, -np.inf
    while firsts:
        first = bit(lowest(firsts))
        firsts = without_lowest(firsts)
        seconds = spare if laid else firsts
        while seconds:
            skat = first | bit(lowest(seconds))
            odds = log_odds_of(kind, hand & ~skat, skat, seat, AFTER_DISCARD, weights)
            if odds > best_odds:
                best, best_odds = skat, odds
            seconds = without_lowest(seconds)
    return best, best_odds


@inner
def choose_discard_or_game(state: SkatState, weights: Weights) -> int:
    """The next step towards the best game with twelve cards: a discard, or after two of them the declaration."""
    laid = state.laid[state.to_move]
    twelve = state.hands[state.to_move] | laid
    longest = 0
    for kind in range(CLUBS + 1):
        longest = max(longest, count(twelve & TRUMPS[kind]))
    best, best_kind, best_skat, best_odds = -np.inf, 0, 0, 0.0
    for kind in range(NULL + 1):
        # A shorter suit is only worth a look if the longest might not cover the bid.
        is_short = count(twelve & TRUMPS[kind]) < longest - (state.bid > 18)
        if is_short if kind <= CLUBS else not is_worth_a_look(state, kind, twelve):
            continue
        skat, odds = best_discards(state, kind, weights)
        terms = _covering_terms(state, kind, state.terms)
        value = game_value(state.rules, kind, terms, matadors_of(kind, twelve))
        expected = _expected_score(state, kind, terms, value, odds)
        if expected > best:
            best, best_kind, best_skat, best_odds = expected, kind, skat, odds
    if count(laid) < SKAT_SIZE:
        return highest(best_skat & ~laid)
    return _with_announcements(state, best_kind, 0, best_odds, weights)
