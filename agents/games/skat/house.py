"""The decisions that house rules add: Kontra and Re, Schenken, the Schieberamsch and the Revolution's pool."""

from tricklab.simulator.compiled.bits import bit, count, has, lowest, without_lowest
from tricklab.simulator.compiled.jit import inner
from tricklab.simulator.games.skat.cards import (
    ALL_CARDS,
    BEATERS,
    GRAND,
    JACKS,
    NULL,
    RAMSCH,
    SUIT_OF,
    is_null,
    points_of,
)
from tricklab.simulator.games.skat.moves import (
    ACCEPT,
    ANNOUNCEMENTS,
    GRAND_HAND,
    HAND,
    KONTRA,
    OFFER,
    PASS,
    PUSH,
    RE,
    REFUSE,
    TAKE,
)
from tricklab.simulator.games.skat.scoring import matadors_of
from tricklab.simulator.games.skat.state import (
    ANSWERING_OFFER,
    ASKING_KONTRA,
    ASKING_RE,
    GRAND_HAND_ROUND,
    OFFERING,
    POOLING,
    PUSHING,
    SkatState,
    second_defender,
)
from tricklab.simulator.games.skat.values import game_value

from ...core.weights import Weights
from .contracts import log_odds_of
from .features import AFTER_DISCARD, DEFENCE_ESCAPES, DEFENCE_WINS, FROM_HAND, MAKES_SCHNEIDER
from .valuation import hand_log_odds, holes, null_lower

# Log-odds at which the heuristic does each thing.
_KONTRA = -0.2
_RE = 4.0  # high, since the Kontra itself is bad news
_NO_HOPE, _NO_ESCAPE = -2.8, 0.3  # of winning, and of getting out of schneider: below both it offers the game
_PARTNER_OFFERED = -1.2
_REFUSE = 3.0  # high, since a failed refusal turns a sure win into a doubled loss
_GRAND_HAND = 1.0
_SAFE_TO_PUSH = 22


@inner
def _ramsch_danger(hand: int) -> int:
    """Roughly the points that a hand will have to take: jacks, and high cards with few small ones below them."""
    danger, rest = 0, hand
    while rest:
        card = lowest(rest)
        lower = SUIT_OF[RAMSCH, card] & ~BEATERS[RAMSCH, card] & ~bit(card)
        exposure = max(count(lower & ~hand) - count(lower & hand), 0)
        danger += 3 + 2 * exposure if has(JACKS, card) else exposure * (4 + points_of(bit(card))) // 4
        rest = without_lowest(rest)
    return danger


@inner
def _card_to_pass_on(hand: int) -> int:
    best, least, rest = 0, 1 << 20, hand & ~JACKS
    while rest:
        danger = _ramsch_danger(hand ^ bit(lowest(rest)))
        if danger <= least:
            best, least = lowest(rest), danger
        rest = without_lowest(rest)
    return best


@inner
def _card_to_keep(state: SkatState) -> int:
    """In a Revolution: keep the low cards of the declarer's weak suit, and let the partner shed the high ones."""
    pool, kept = state.hands[state.to_move], state.laid[state.to_move]
    declarers = state.hands[state.declarer]
    best, best_merit, rest = 0, -1 << 20, pool & ~kept
    while rest:
        card = lowest(rest)
        suit = SUIT_OF[NULL, card]
        if holes(declarers & suit, pool):
            merit = 100 if BEATERS[NULL, card] & declarers else -100
        else:
            merit = 10 * count(kept & suit) + count(declarers & suit)  # whole suits, so the partner is void
        merit -= count(null_lower(card) & pool)
        if merit > best_merit:
            best, best_merit = card, merit
        rest = without_lowest(rest)
    return best


@inner
def house_move(state: SkatState, weights: Weights) -> int:
    """Return the heuristic's move in any phase that a house rule adds."""
    seat, phase, kind = state.to_move, state.phase, state.kind
    hand, skat = state.hands[seat], state.laid[seat]
    if phase == ASKING_KONTRA:
        is_strong = not is_null(kind) and hand_log_odds(kind, hand, 0, seat, DEFENCE_WINS, weights) >= _KONTRA
        return KONTRA if is_strong else PASS
    if phase == ASKING_RE:
        if is_null(kind):
            return RE if holes(hand, ALL_CARDS & ~hand & ~skat) == 0 else PASS
        stage = FROM_HAND if state.terms & HAND else AFTER_DISCARD
        is_covered = game_value(state.rules, kind, state.terms, matadors_of(kind, hand | skat)) >= state.bid
        is_plain = is_covered and state.terms & ANNOUNCEMENTS == 0
        return RE if is_plain and log_odds_of(kind, hand, skat, seat, stage, weights) >= _RE else PASS
    if phase == OFFERING:
        bad_news = _PARTNER_OFFERED * (seat == second_defender(state))
        wins = hand_log_odds(kind, hand, 0, seat, DEFENCE_WINS, weights) + bad_news
        escapes = hand_log_odds(kind, hand, 0, seat, DEFENCE_ESCAPES, weights) + bad_news
        return OFFER if wins <= _NO_HOPE and escapes <= _NO_ESCAPE else PASS
    if phase == ANSWERING_OFFER:
        return REFUSE if hand_log_odds(kind, hand, skat, seat, MAKES_SCHNEIDER, weights) >= _REFUSE else ACCEPT
    if phase == GRAND_HAND_ROUND:
        return GRAND_HAND if hand_log_odds(GRAND, hand, 0, seat, FROM_HAND, weights) >= _GRAND_HAND else PASS
    if phase == PUSHING:
        return PUSH if _ramsch_danger(hand) <= _SAFE_TO_PUSH else TAKE
    return _card_to_keep(state) if phase == POOLING else _card_to_pass_on(hand)
