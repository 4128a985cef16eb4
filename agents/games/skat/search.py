"""What a search needs to know of Skat: which moves to try, which worlds to believe, and what to aim for."""

from tricklab.simulator.compiled.bits import bit, count
from tricklab.simulator.compiled.jit import implements, inner, outlined
from tricklab.simulator.core.contract import legal_word, move_words
from tricklab.simulator.core.generic import is_legal, lead_over_table
from tricklab.simulator.core.state import NOBODY
from tricklab.simulator.games.skat.cards import ACES, NULL, RAMSCH, REVOLUTION, SAXON, TOTAL_POINTS, TRUMPS, is_null
from tricklab.simulator.games.skat.moves import HAND, OUVERT, PASS, PICKUP, RUM, SCHNEIDER, SPITZE
from tricklab.simulator.games.skat.scoring import card_points
from tricklab.simulator.games.skat.state import CHOOSING, DECLARING, HOLDING, NOT_PASSED, PLAYING, SkatState

from ...core.contract import (
    draws_per_world,
    list_candidates,
    margin,
    payoff,
    world_likelihood,
)
from ...core.move_list import MAX_MOVES, MoveList, add_move, add_moves
from ...core.weights import Weights
from .contracts import DECLARE, is_worth_a_look, log_odds_of, would_bid
from .features import AFTER_DISCARD, FROM_HAND
from .open_cards import CARD_POINT
from .policy import stay_in_auction
from .valuation import chance

_WORTH_TRYING, _WORTH_ANNOUNCING = -1.5, 2.0  # log-odds of winning

# How much less likely a world becomes with each thing that it makes a player do.
_BID_TOO_HIGH, _PASSED_TOO_SOON, _LAID_TRUMP, _LAID_ACE = 0.05, 0.15, 0.02, 0.3


@inner
def _list_declarations(view: SkatState, weights: Weights, move_list: MoveList) -> None:
    seat, terms = view.to_move, HAND if view.phase == CHOOSING else 0
    hand, skat, stage = view.hands[seat], view.laid[seat], FROM_HAND if terms else AFTER_DISCARD
    for kind in range(NULL + 1):
        odds = log_odds_of(kind, hand, skat, seat, stage, weights)
        if not is_worth_a_look(view, kind, hand) or odds < (0.0 if terms else _WORTH_TRYING):
            continue
        for extra in (0, OUVERT, SCHNEIDER, SPITZE):
            is_revolution = kind == NULL and extra == SPITZE  # a null's one further step
            move = DECLARE[REVOLUTION, 0] if is_revolution else DECLARE[kind, terms | extra]
            is_sensible = extra == 0 or kind == NULL or odds >= _WORTH_ANNOUNCING
            if is_sensible and is_legal(view, move) and move_list.listed < MAX_MOVES:
                add_move(move_list, move)


@implements(list_candidates, SkatState)
@outlined
def _list_candidates(view: SkatState, default: int, weights: Weights, move_list: MoveList) -> None:
    if view.phase <= HOLDING:
        add_move(move_list, PASS)
        add_move(move_list, stay_in_auction(view))
    elif view.phase == CHOOSING or view.phase == DECLARING:
        add_moves(move_list, legal_word(view, 0) & (bit(PICKUP) | bit(RUM)), 0)
        _list_declarations(view, weights, move_list)
    else:
        for word in range(move_words(view)):
            add_moves(move_list, legal_word(view, word), word)


@implements(draws_per_world, SkatState)
@inner
def _draws_per_world(view: SkatState) -> int:
    """A declarer's hand is a rare one among uniform draws, so a defender needs the most, above all for Kontra."""
    if view.turn == view.logged:  # no auction, so nothing to explain
        return 1
    if view.declarer == NOBODY or view.declarer == view.viewer:
        return 8 if view.phase <= HOLDING else 3
    return 16 if view.phase == PLAYING else 96


@implements(world_likelihood, SkatState)
@outlined
def _world_likelihood(world: SkatState, seat: int, weights: Weights) -> float:
    weight = 1.0
    for other in range(3):
        has_declared = other == world.declarer and world.phase > DECLARING
        if other == seat or (world.said[other] == 0 and world.passed_at[other] == NOT_PASSED):
            continue
        if has_declared:
            kind = NULL if is_null(world.kind) else world.kind
            hand, skat = world.hands[other] | world.played_by[other], world.laid[other]
            stage = AFTER_DISCARD if skat else FROM_HAND
            weight *= chance(log_odds_of(kind, hand, skat, other, stage, weights) - (0.5 if skat else 2.0)) + 1e-6
            weight *= _LAID_TRUMP ** count(skat & TRUMPS[kind])
            weight *= _LAID_ACE ** count(skat & ACES) if kind < SAXON else 1.0
            continue
        dealt, passed_at = world.dealt[other], world.passed_at[other]
        if world.said[other] and not would_bid(world, dealt, other, world.said[other], weights):
            weight *= _BID_TOO_HIGH
        elif passed_at != NOT_PASSED and would_bid(world, dealt, other, passed_at + 1, weights):
            weight *= _PASSED_TOO_SOON
    return weight


@implements(payoff, SkatState)
@inner
def _payoff(state: SkatState, view: SkatState) -> float:
    seat, by_points = view.to_move, view.phase == PLAYING
    lead = lead_over_table(state, seat)
    if not by_points or is_null(state.kind):
        return lead
    if state.kind == RAMSCH:
        return lead - CARD_POINT * card_points(state, seat)
    return lead + CARD_POINT * card_points(state, state.declarer) * (1 if seat == state.declarer else -1)


@implements(margin, SkatState)
@inner
def _margin(state: SkatState, seat: int) -> float:
    """Return the declarer's card points above 60, of which the defenders each get minus half."""
    if state.declarer == NOBODY or is_null(state.kind) or state.played == 0:
        return 0.0
    ahead = card_points(state, state.declarer) - TOTAL_POINTS / 2
    return ahead if seat == state.declarer else -ahead / 2
