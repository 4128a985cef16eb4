"""A network's features for a bid, a discard or a declaration: the prospects of each family of games."""

from tricklab.simulator.compiled.bits import count, lowest, span, without_lowest
from tricklab.simulator.compiled.jit import implements, inlined, inner
from tricklab.simulator.compiled.struct import Array, clone
from tricklab.simulator.core.contract import legal_word
from tricklab.simulator.games.skat.auction import values_skipped
from tricklab.simulator.games.skat.cards import CLUBS, GRAND, NULL, RAMSCH, TRUMPS
from tricklab.simulator.games.skat.moves import (
    FIRST_BID,
    FIRST_BID_ABOVE,
    FIRST_DECLARATION,
    HAND,
    HOLD,
    KIND_DECLARED,
    PASS,
    PICKUP,
    TERMS_DECLARED,
    VALUE_BID,
)
from tricklab.simulator.games.skat.scoring import matadors_of
from tricklab.simulator.games.skat.state import CHOOSING, DECLARING, DISCARDING, HOLDING, PLAYING, SkatState
from tricklab.simulator.games.skat.values import game_value

from ...core.contract import (
    caution,
    describe_moves,
    heuristic_move,
    hide_jumps,
    is_out_of_distribution,
    list_candidates,
    network_features,
    riskiness,
)
from ...core.move_list import MoveList, add_move, best_move
from ...core.weights import Weights
from .contracts import best_discards, is_worth_a_look, log_odds_of
from .features import AFTER_DISCARD, BEFORE_PICKUP, FROM_HAND
from .policy import stay_in_auction
from .valuation import chance

# Suit games, grands and nulls have three features at each of three stages, and a declaration has two besides.
_PER_FAMILY, _PER_STAGE, _IS_SENSIBLE, _HAS_TERMS = 3, 9, 27, 28
_HIGHEST_COMMON_BID = 48


@inlined
def _note(view: SkatState, kind: int, stage: int, odds: float, bid: int, features: Array) -> None:
    """Record a game in its family's features: the best chance, the best that covers the bid, and its value."""
    seat, first = view.to_move, _PER_STAGE * stage + _PER_FAMILY * (0 if kind <= CLUBS else 1 + (kind != GRAND))
    matadors = matadors_of(kind, view.hands[seat] | view.laid[seat])
    value, wins = game_value(view.rules, kind, HAND * (stage == FROM_HAND), matadors), 4 * chance(odds)
    features[first] = max(features[first], wins)
    if value >= bid and wins > features[first + 1]:
        features[first + 1], features[first + 2] = wins, wins * value / 100


@inner
def _note_hand(view: SkatState, bid: int, weights: Weights, features: Array) -> None:
    hand = view.hands[view.to_move]
    for kind in range(NULL + 1):
        if is_worth_a_look(view, kind, hand):
            for stage in (BEFORE_PICKUP, FROM_HAND):
                _note(view, kind, stage, log_odds_of(kind, hand, 0, view.to_move, stage, weights), bid, features)


@inner
def _describe_discards(view: SkatState, weights: Weights, move_list: MoveList) -> None:
    cards, twelve = legal_word(view, 0), view.hands[view.to_move] | view.laid[view.to_move]
    while cards:
        after, features = clone(view), move_list.features[add_move(move_list, lowest(cards))]
        after.hands[view.to_move] ^= cards & -cards
        after.laid[view.to_move] |= cards & -cards
        for kind in range(NULL + 1):
            if is_worth_a_look(view, kind, twelve) and (kind > CLUBS or count(twelve & TRUMPS[kind]) > 4):
                _note(view, kind, AFTER_DISCARD, best_discards(after, kind, weights)[1], view.bid, features)
        cards = without_lowest(cards)


@inner
def _describe_games(view: SkatState, default: int, weights: Weights, move_list: MoveList) -> None:
    seat, stage = view.to_move, FROM_HAND if view.phase == CHOOSING else AFTER_DISCARD
    list_candidates(view, default, weights, move_list)
    for place in range(move_list.listed):
        move, features = move_list.moves[place], move_list.features[place]
        if move >= FIRST_DECLARATION:
            kind = min(KIND_DECLARED[move], NULL)
            odds = log_odds_of(kind, view.hands[seat], view.laid[seat], seat, stage, weights)
            _note(view, kind, stage, odds, view.bid, features)
            features[_IS_SENSIBLE], features[_HAS_TERMS] = 1, TERMS_DECLARED[move] & ~HAND != 0
        else:
            _note_hand(view, view.bid, weights, features)


@implements(network_features, SkatState)
@inner
def _network_features(view: SkatState, weights: Weights, move_list: MoveList) -> int:
    if view.phase == PLAYING:
        describe_moves(view, move_list)
        return best_move(move_list, weights)
    default = heuristic_move(view, weights)
    if view.phase <= HOLDING:
        move = stay_in_auction(view)
        _note_hand(
            view, view.bid if move == HOLD else VALUE_BID[move], weights, move_list.features[add_move(move_list, move)]
        )
    elif view.phase == DISCARDING and view.kind != RAMSCH:
        _describe_discards(view, weights, move_list)
    elif view.phase == CHOOSING or view.phase == DECLARING:
        _describe_games(view, default, weights, move_list)
    return default


@implements(is_out_of_distribution, SkatState)
@inner
def _is_out_of_distribution(view: SkatState) -> bool:
    """Detect a jump to a high bid. In self-play only great hands get that far, so a network would hold it with any."""
    return view.phase <= HOLDING and view.bid > _HIGHEST_COMMON_BID and values_skipped(view) > 0


@implements(hide_jumps, SkatState)
@inner
def _hide_jumps(view: SkatState) -> None:
    for word in range(FIRST_BID >> 6, len(view.named)):
        view.named[word] |= view.in_use[word] & span(word, FIRST_BID, FIRST_BID_ABOVE[view.bid])


@implements(caution, SkatState)
@inner
def _caution(view: SkatState, move: int) -> float:
    return 1.0 * (move == PASS or move == PICKUP)


@implements(riskiness, SkatState)
@inner
def _riskiness(view: SkatState, move: int) -> float:
    """Only the auction counts. Leaving the skat lie would cost more than its variance is worth."""
    return -1.0 * (move == PASS)
