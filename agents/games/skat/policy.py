"""The Skat moves of `heuristic` and `random`."""

from tricklab.simulator.compiled.bits import bit, lowest, without_lowest, words_of
from tricklab.simulator.compiled.jit import implements, inlined, inner, outlined
from tricklab.simulator.compiled.struct import reserve
from tricklab.simulator.core.contract import legal_word
from tricklab.simulator.games.skat.auction import next_above
from tricklab.simulator.games.skat.cards import LOWEST_TRUMP, NULL, RAMSCH, is_null
from tricklab.simulator.games.skat.moves import (
    DECLARATION_MOVE,
    FIRST_DECLARATION,
    HOLD,
    PASS,
    RUM,
    SPITZE,
    VALUE_BID,
    WORDS,
)
from tricklab.simulator.games.skat.state import BIDDING, CHOOSING, DECLARING, DISCARDING, HOLDING, PLAYING, SkatState

from ...core.contract import describe_moves, heuristic_move, move_likelihood, tame_word
from ...core.move_list import MoveList, best_move, softmax_probability
from ...core.weights import Weights
from .contracts import choose_discard_or_game, choose_pickup_or_hand, would_bid
from .features import NULL_PLAY, RAMSCH_PLAY, row_for
from .house import house_move
from .losing_play import describe_null_cards, describe_ramsch_cards
from .reading import role_of
from .trump_play import describe_follows, describe_leads

_INVERSE_TEMPERATURE, _EPSILON = 1.6, 0.33  # the likeliest values, given the cards that `mc` plays
_PLAIN_GAMES = (DECLARATION_MOVE[kind, 0] for kind in range(NULL + 1))
_TAME = words_of([*(move for move in range(FIRST_DECLARATION) if move != RUM), *_PLAIN_GAMES], WORDS)


@implements(tame_word, SkatState)
@inner
def _tame_word(state: SkatState, word: int) -> int:
    if state.phase == BIDDING and word > 0:
        bid = next_above(state.in_use, state.bid)
        return bit(bid & 63) if bid >> 6 == word else 0
    return legal_word(state, word) & _TAME[word]


@inlined
def _playable(state: SkatState) -> int:
    """The legal cards, less a Spitze's last trump for as long as it can be kept."""
    cards = legal_word(state, 0)
    if state.terms & SPITZE and without_lowest(cards):
        return cards & ~bit(LOWEST_TRUMP[state.kind])
    return cards


@implements(describe_moves, SkatState)
@inlined
def _describe_cards(state: SkatState, move_list: MoveList) -> None:
    cards = _playable(state)
    if state.kind == RAMSCH:
        move_list.row = RAMSCH_PLAY + (state.on_table > 0)
        describe_ramsch_cards(state, cards, move_list)
    elif is_null(state.kind):
        move_list.row = NULL_PLAY + role_of(state)
        describe_null_cards(state, cards, move_list)
    else:
        move_list.row = row_for(state.kind, role_of(state))
        if state.on_table:
            describe_follows(state, cards, move_list)
        else:
            describe_leads(state, cards, move_list)


@inlined
def stay_in_auction(state: SkatState) -> int:
    """The cheapest move that doesn't give the auction up; PASS at the top of the ladder."""
    return HOLD if state.phase == HOLDING else next_above(state.in_use, state.bid)


@implements(heuristic_move, SkatState)
@outlined
def _heuristic_move(state: SkatState, weights: Weights) -> int:
    if state.phase == PLAYING:
        cards = _playable(state)
        if without_lowest(cards) == 0:
            return lowest(cards)
        move_list = reserve(MoveList)
        move_list.listed = 0
        _describe_cards(state, move_list)
        return best_move(move_list, weights)
    if state.phase <= HOLDING:
        move = stay_in_auction(state)
        value = state.bid if move == HOLD else VALUE_BID[move]
        return move if would_bid(state, state.hands[state.to_move], state.to_move, value, weights) else PASS
    if state.phase == CHOOSING:
        return choose_pickup_or_hand(state, weights)
    if state.phase == DECLARING or (state.phase == DISCARDING and state.kind != RAMSCH):
        return choose_discard_or_game(state, weights)
    return house_move(state, weights)


@implements(move_likelihood, SkatState)
@inner
def _move_likelihood(state: SkatState, move: int, weights: Weights) -> float:
    if without_lowest(legal_word(state, 0)) == 0:
        return 1.0
    move_list = reserve(MoveList)
    move_list.listed = 0
    _describe_cards(state, move_list)
    return softmax_probability(move, move_list, weights, _INVERSE_TEMPERATURE, _EPSILON)
