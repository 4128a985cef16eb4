"""Ascenseur's side of the agents' contract."""

from tricklab.simulator.compiled.bits import count, lowest, span, without_lowest
from tricklab.simulator.compiled.jit import implements, inlined, inner, outlined
from tricklab.simulator.compiled.struct import reserve
from tricklab.simulator.core.contract import legal_word, move_words, score
from tricklab.simulator.games.ascenseur.state import BETTING, AscenseurState

from ...core.contract import (
    can_trade_cards,
    describe_moves,
    draws_per_world,
    heuristic_move,
    hint_at_moves,
    is_beyond_self_play,
    is_settled,
    list_candidates,
    margin,
    move_chance,
    payoff,
    plausibility,
    tame_word,
    worth,
)
from ...core.move_list import Options, add_options, best_option, chance_of
from ...core.weights import Weights
from .betting import describe_bets, indian_bet
from .card_play import describe_cards

_FARTHEST_BET = 2  # from the heuristic's, that a search tries
_BET_SHARPNESS, _BET_WHIM = 0.3, 0.03  # near the likeliest values, given the bets of `mc`
_CARD_SHARPNESS, _WHIM = 0.6, 0.35  # softer than its play: they place the unseen cards best


@implements(tame_word, AscenseurState)
@inner
def _tame_word(state: AscenseurState, word: int) -> int:
    return legal_word(state, word)


@implements(describe_moves, AscenseurState)
@inlined
def _describe_moves(state: AscenseurState, options: Options) -> None:
    if state.phase == BETTING:
        describe_bets(state, options)
    else:
        describe_cards(state, legal_word(state, 0), options)


@implements(heuristic_move, AscenseurState)
@outlined
def _heuristic_move(state: AscenseurState, weights: Weights) -> int:
    if state.phase == BETTING and state.indian:
        return indian_bet(state)
    if state.phase != BETTING and without_lowest(legal_word(state, 0)) == 0:
        return lowest(legal_word(state, 0))
    options = reserve(Options)
    options.listed = 0
    _describe_moves(state, options)
    return best_option(options, weights)


@implements(hint_at_moves, AscenseurState)
@inner
def _hint_at_moves(view: AscenseurState, weights: Weights, options: Options) -> int:
    if view.phase == BETTING and view.indian:
        return indian_bet(view)
    _describe_moves(view, options)
    return best_option(options, weights)


@implements(is_beyond_self_play, AscenseurState)
@inner
def _is_beyond_self_play(view: AscenseurState) -> bool:
    return False


@implements(list_candidates, AscenseurState)
@inner
def _list_candidates(view: AscenseurState, usual: int, weights: Weights, options: Options) -> None:
    for word in range(move_words(view)):
        near = span(word, usual - _FARTHEST_BET, usual + _FARTHEST_BET + 1) if view.phase == BETTING else -1
        add_options(options, legal_word(view, word) & near, word)


@implements(draws_per_world, AscenseurState)
@inner
def _draws_per_world(view: AscenseurState) -> int:
    return 1


@implements(plausibility, AscenseurState)
@inner
def _plausibility(world: AscenseurState, seat: int, weights: Weights) -> float:
    """Bets are evidence for `move_chance` alone, so `mc` draws its worlds uniformly."""
    return 1.0


@implements(can_trade_cards, AscenseurState)
@inner
def _can_trade_cards(view: AscenseurState) -> bool:
    return True


@implements(worth, AscenseurState)
@inner
def _worth(state: AscenseurState, seat: int) -> float:
    return float(score(state, seat))


@implements(payoff, AscenseurState)
@inner
def _payoff(state: AscenseurState, view: AscenseurState) -> float:
    return _worth(state, view.to_move)


@implements(move_chance, AscenseurState)
@inner
def _move_chance(state: AscenseurState, move: int, weights: Weights) -> float:
    if state.phase == BETTING and state.indian:
        return 1 - _WHIM if move == indian_bet(state) else _WHIM
    if state.phase != BETTING and without_lowest(legal_word(state, 0)) == 0:
        return 1.0
    options = reserve(Options)
    options.listed = 0
    _describe_moves(state, options)
    sharpness, whim = (_BET_SHARPNESS, _BET_WHIM) if state.phase == BETTING else (_CARD_SHARPNESS, _WHIM)
    return chance_of(move, options, weights, sharpness, whim)


@implements(margin, AscenseurState)
@inner
def _margin(state: AscenseurState, seat: int) -> float:
    """None: once a bet is lost, to miss it by less is worth nothing."""
    return 0.0


@implements(is_settled, AscenseurState)
@inlined
def _is_settled(state: AscenseurState, seat: int) -> bool:
    """A bet that can no longer be made scores 0, unless misses are penalised."""
    need = state.bets[seat] - state.tricks[seat]
    is_lost = need < 0 or need > state.cards - count(state.played_by[seat] & ~state.trick)
    return is_lost and state.phase != BETTING and state.rules.miss_penalty == 0
