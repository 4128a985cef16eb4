"""Ascenseur's side of the agents' contract."""

from tricklab.simulator.compiled.bits import count, lowest, span, without_lowest
from tricklab.simulator.compiled.jit import implements, inlined, inner, outlined
from tricklab.simulator.compiled.struct import reserve
from tricklab.simulator.core.contract import legal_word, move_words, score
from tricklab.simulator.games.ascenseur.state import BETTING, FIRST_BET, AscenseurState

from ...core.contract import (
    can_trade_cards,
    caution,
    describe_moves,
    final_value,
    heuristic_move,
    is_settled,
    list_candidates,
    move_likelihood,
    network_features,
)
from ...core.move_list import MoveList, add_moves, best_move, softmax_probability
from ...core.weights import Weights
from .betting import describe_bets, indian_bet
from .card_play import describe_cards

_FARTHEST_BET = 2  # from the heuristic's, that a search tries
_BET_INVERSE_TEMPERATURE, _BET_EPSILON = 0.3, 0.03  # near the likeliest values, given the bets of `mc`
_CARD_INVERSE_TEMPERATURE, _EPSILON = 0.6, 0.35  # softer than its play: they place the unseen cards best


@implements(describe_moves, AscenseurState)
@inlined
def _describe_moves(state: AscenseurState, move_list: MoveList) -> None:
    if state.phase == BETTING:
        describe_bets(state, move_list)
    else:
        describe_cards(state, legal_word(state, 0), move_list)


@implements(heuristic_move, AscenseurState)
@outlined
def _heuristic_move(state: AscenseurState, weights: Weights) -> int:
    if state.phase == BETTING and state.indian:
        return indian_bet(state)
    if state.phase != BETTING and without_lowest(legal_word(state, 0)) == 0:
        return lowest(legal_word(state, 0))
    move_list = reserve(MoveList)
    move_list.listed = 0
    _describe_moves(state, move_list)
    return best_move(move_list, weights)


@implements(network_features, AscenseurState)
@inner
def _network_features(view: AscenseurState, weights: Weights, move_list: MoveList) -> int:
    if view.phase == BETTING and view.indian:
        return indian_bet(view)
    _describe_moves(view, move_list)
    return best_move(move_list, weights)


@implements(list_candidates, AscenseurState)
@inner
def _list_candidates(view: AscenseurState, default: int, weights: Weights, move_list: MoveList) -> None:
    for word in range(move_words(view)):
        near = span(word, default - _FARTHEST_BET, default + _FARTHEST_BET + 1) if view.phase == BETTING else -1
        add_moves(move_list, legal_word(view, word) & near, word)


@implements(can_trade_cards, AscenseurState)
@inner
def _can_trade_cards(view: AscenseurState) -> bool:
    return True


@implements(final_value, AscenseurState)
@inner
def _final_value(state: AscenseurState, seat: int) -> float:
    return float(score(state, seat))


@implements(move_likelihood, AscenseurState)
@inner
def _move_likelihood(state: AscenseurState, move: int, weights: Weights) -> float:
    if state.phase == BETTING and state.indian:
        return 1 - _EPSILON if move == indian_bet(state) else _EPSILON
    if state.phase != BETTING and without_lowest(legal_word(state, 0)) == 0:
        return 1.0
    move_list = reserve(MoveList)
    move_list.listed = 0
    _describe_moves(state, move_list)
    inverse_temperature, epsilon = (
        (_BET_INVERSE_TEMPERATURE, _BET_EPSILON) if state.phase == BETTING else (_CARD_INVERSE_TEMPERATURE, _EPSILON)
    )
    return softmax_probability(move, move_list, weights, inverse_temperature, epsilon)


@implements(is_settled, AscenseurState)
@inlined
def _is_settled(state: AscenseurState, seat: int) -> bool:
    """A bet that can no longer be made scores 0, unless the tricks of a miss count."""
    need = state.bets[seat] - state.tricks[seat]
    is_lost = need < 0 or need > state.cards - count(state.played_by[seat] & ~state.trick)
    return is_lost and state.phase != BETTING and state.rules.miss_penalty == state.rules.per_trick_on_miss == 0


@implements(caution, AscenseurState)
@inner
def _caution(view: AscenseurState, move: int) -> float:
    return -0.25 * max(move - FIRST_BET, 0)
