"""The auction: middlehand against forehand, rearhand against the survivor, then forehand alone."""

from ...compiled.bits import bit, count, has, span
from ...compiled.jit import implements, inlined, inner, kernel
from ...compiled.struct import Array, clone
from ...core.contract import unlogged_moves
from ...core.state import NOBODY
from .cards import RAMSCH
from .moves import FIRST_BID, FIRST_BID_ABOVE, HOLD, MOVE_COUNT, PASS, VALUE_BID
from .state import (
    BIDDING,
    CHOOSING,
    FOREHAND,
    HOLDING,
    MIDDLEHAND,
    NOT_PASSED,
    OVER,
    PLAYING,
    REARHAND,
    SkatState,
)


@inner
def open_auction(state: SkatState) -> None:
    """Set a state to the start of the auction."""
    state.phase, state.bid = BIDDING, 0
    state.to_move = state.caller = MIDDLEHAND
    state.listener = FOREHAND
    for seat in range(3):
        state.passed_at[seat] = NOT_PASSED


@inlined
def legal_calls(state: SkatState, word: int) -> int:
    """Return `legal_word` during the auction."""
    if word == 0:
        return bit(PASS) | bit(HOLD) if state.phase == HOLDING else bit(PASS)
    if state.phase == HOLDING:
        return 0
    stop = FIRST_BID + 1 if state.listener == NOBODY else MOVE_COUNT
    return state.in_use[word] & span(word, FIRST_BID_ABOVE[state.bid], stop)


@inner
def next_above(bids: Array, value: int) -> int:
    """The first move in a set of bids that is above `value`, or PASS."""
    for move in range(FIRST_BID_ABOVE[value], MOVE_COUNT):
        if has(bids[move >> 6], move & 63):
            return move
    return PASS


@inner
def values_skipped(state: SkatState) -> int:
    """Return how many values below the bid nobody has named: 0 unless somebody has jumped."""
    skipped = 0
    for word in range(FIRST_BID >> 6, len(state.named)):
        skipped += count(state.in_use[word] & ~state.named[word] & span(word, FIRST_BID, FIRST_BID_ABOVE[state.bid]))
    return skipped


@inlined
def _win_auction(state: SkatState, seat: int) -> None:
    state.phase = CHOOSING
    state.to_move = state.declarer = seat


@inlined
def name_value(state: SkatState, value: int) -> None:
    """Let the caller name a value, which need not be on the ladder."""
    state.bid = state.said[state.caller] = value
    if state.listener == NOBODY:
        _win_auction(state, state.caller)
    else:
        state.phase, state.to_move = HOLDING, state.listener


@inlined
def _pass(state: SkatState) -> None:
    state.passed_at[state.to_move] = state.bid
    survivor = state.caller if state.phase == HOLDING else state.listener
    state.phase = BIDDING
    if state.caller == MIDDLEHAND:
        state.to_move = state.caller = REARHAND
        state.listener = survivor
    elif state.bid > 0:
        _win_auction(state, survivor)
    elif state.caller == REARHAND:
        state.to_move = state.caller = FOREHAND
        state.listener = NOBODY
    elif state.rules.ramsch:
        state.phase, state.kind = PLAYING, RAMSCH
    else:
        state.phase, state.to_move = OVER, NOBODY


@inner
def call(state: SkatState, move: int) -> None:
    """Make a legal move of the auction: a bid, a hold or a pass."""
    if move == PASS:
        _pass(state)
    elif move == HOLD:
        state.said[state.listener] = state.bid
        state.phase, state.to_move = BIDDING, state.caller
    else:
        state.named[move >> 6] |= bit(move & 63)
        name_value(state, VALUE_BID[move])


@kernel
def name_any_bid(states: Array, move: int) -> None:
    """Make a bid in the first state, whether or not the rules allow it."""
    states[0].turn += 1
    call(states[0], move)


@implements(unlogged_moves, SkatState)
@inner
def _retell_auction(state: SkatState, moves: Array, movers: Array) -> int:
    """No seat is asked twice at one value, so the bids and the values at which seats passed tell it all."""
    again = clone(state)
    open_auction(again)
    length = state.turn - state.logged
    for turn in range(length):
        if state.passed_at[again.to_move] == again.bid:
            move = PASS
        else:
            move = HOLD if again.phase == HOLDING else next_above(state.named, again.bid)
        moves[turn], movers[turn] = move, again.to_move
        call(again, move)
    return length
