"""A network's cues for a bid, a discard or a declaration: the prospects of each family of games."""

from tricklab.simulator.compiled.bits import count, lowest, span, without_lowest
from tricklab.simulator.compiled.jit import implements, inlined, inner
from tricklab.simulator.compiled.struct import Array, clone
from tricklab.simulator.core.contract import legal_word
from tricklab.simulator.games.skat.cards import CLUBS, GRAND, NULL, RAMSCH, TRUMPS
from tricklab.simulator.games.skat.moves import (
    FIRST_BID,
    FIRST_BID_ABOVE,
    FIRST_DECLARATION,
    HAND,
    HOLD,
    KIND_DECLARED,
    TERMS_DECLARED,
    VALUE_BID,
)
from tricklab.simulator.games.skat.scoring import matadors_of
from tricklab.simulator.games.skat.state import CHOOSING, DECLARING, DISCARDING, HOLDING, PLAYING, SkatState
from tricklab.simulator.games.skat.values import game_value

from ...core.contract import describe_moves, heuristic_move, hint_at_moves, is_beyond_self_play, list_candidates
from ...core.move_list import Options, add_option, best_option
from ...core.weights import Weights
from .contracts import best_discards, is_worth_a_look, odds_of
from .features import AFTER_DISCARD, BEFORE_PICKUP, FROM_HAND
from .policy import stay_in_auction
from .valuation import chance

# Suit games, grands and nulls have three cues at each of three stages, and a declaration has two besides.
_PER_FAMILY, _PER_STAGE, _IS_SENSIBLE, _HAS_TERMS = 3, 9, 27, 28
_HIGHEST_COMMON_BID = 48


@inlined
def _note(view: SkatState, kind: int, stage: int, odds: float, bid: int, cues: Array) -> None:
    """The best of a family: its chance, its chance if it covers the bid, and then its value."""
    seat, first = view.to_move, _PER_STAGE * stage + _PER_FAMILY * (0 if kind <= CLUBS else 1 + (kind != GRAND))
    matadors = matadors_of(kind, view.hands[seat] | view.laid[seat])
    value, wins = game_value(view.rules, kind, HAND * (stage == FROM_HAND), matadors), 4 * chance(odds)
    cues[first] = max(cues[first], wins)
    if value >= bid and wins > cues[first + 1]:
        cues[first + 1], cues[first + 2] = wins, wins * value / 100


@inner
def _note_hand(view: SkatState, bid: int, weights: Weights, cues: Array) -> None:
    hand = view.hands[view.to_move]
    for kind in range(NULL + 1):
        if is_worth_a_look(view, kind, hand):
            for stage in (BEFORE_PICKUP, FROM_HAND):
                _note(view, kind, stage, odds_of(kind, hand, 0, view.to_move, stage, weights), bid, cues)


@inner
def _describe_discards(view: SkatState, weights: Weights, options: Options) -> None:
    cards, twelve = legal_word(view, 0), view.hands[view.to_move] | view.laid[view.to_move]
    while cards:
        after, cues = clone(view), options.cues[add_option(options, lowest(cards))]
        after.hands[view.to_move] ^= cards & -cards
        after.laid[view.to_move] |= cards & -cards
        for kind in range(NULL + 1):
            if is_worth_a_look(view, kind, twelve) and (kind > CLUBS or count(twelve & TRUMPS[kind]) > 4):
                _note(view, kind, AFTER_DISCARD, best_discards(after, kind, weights)[1], view.bid, cues)
        cards = without_lowest(cards)


@inner
def _describe_games(view: SkatState, usual: int, weights: Weights, options: Options) -> None:
    seat, stage = view.to_move, FROM_HAND if view.phase == CHOOSING else AFTER_DISCARD
    list_candidates(view, usual, weights, options)
    for place in range(options.listed):
        move, cues = options.moves[place], options.cues[place]
        if move >= FIRST_DECLARATION:
            kind = min(KIND_DECLARED[move], NULL)
            odds = odds_of(kind, view.hands[seat], view.laid[seat], seat, stage, weights)
            _note(view, kind, stage, odds, view.bid, cues)
            cues[_IS_SENSIBLE], cues[_HAS_TERMS] = 1, TERMS_DECLARED[move] & ~HAND != 0
        else:
            _note_hand(view, view.bid, weights, cues)


@implements(hint_at_moves, SkatState)
@inner
def _hint_at_moves(view: SkatState, weights: Weights, options: Options) -> int:
    if view.phase == PLAYING:
        describe_moves(view, options)
        return best_option(options, weights)
    usual = heuristic_move(view, weights)
    if view.phase <= HOLDING:
        move = stay_in_auction(view)
        _note_hand(
            view, view.bid if move == HOLD else VALUE_BID[move], weights, options.cues[add_option(options, move)]
        )
    elif view.phase == DISCARDING and view.kind != RAMSCH:
        _describe_discards(view, weights, options)
    elif view.phase == CHOOSING or view.phase == DECLARING:
        _describe_games(view, usual, weights, options)
    return usual


@implements(is_beyond_self_play, SkatState)
@inner
def _is_beyond_self_play(view: SkatState) -> bool:
    """In self-play only a great hand is still there at a high bid, so a network would hold a jump to one with any."""
    skipped = 0
    if view.phase <= HOLDING and view.bid > _HIGHEST_COMMON_BID:
        for word in range(len(view.named)):
            skipped |= view.in_use[word] & ~view.named[word] & span(word, FIRST_BID, FIRST_BID_ABOVE[view.bid])
    return skipped != 0
