"""The part of a deal's record that all trick games share, and the rule that they share: the trick."""

import numpy as np

from ..compiled.bits import bit, count, has, lowest, without_lowest
from ..compiled.jit import inlined, inner
from ..compiled.struct import Array, Struct, field

MAX_PLAYERS = 7
NOBODY = -1
HIDDEN = -1  # in a view's log, a move that its seat did not see


class State(Struct, abstract=True):
    """A deal at some moment, or a view of one: the same record with all that a seat has not seen blanked.

    A seat is a place in this deal, from the first leader on. A player is a place at the table, for a match.
    """

    # The match. A lone deal is the only deal of its match.
    players: int = field(np.int8)
    seats: int = field(np.int8)  # how many of them play this deal
    player_at: Array = field(np.int8, MAX_PLAYERS)  # by seat, and then those who sit out
    totals: Array = field(np.int32, MAX_PLAYERS)  # by player, before this deal
    number: int = field(np.int16)  # from 0
    length: int = field(np.int16)

    viewer: int = field(np.int8)  # NOBODY in a whole deal
    to_move: int = field(np.int8)  # NOBODY when the deal is over
    phase: int = field(np.int8)
    turn: int = field(np.int16)  # moves made

    hands: Array = field(np.int64, "places")  # by seat; the last place is the skat or the stock
    played: int = field(np.int64)
    played_by: Array = field(np.int64, "seats")
    voids: Array = field(np.int64, "seats")  # cards that a seat has shown it does not hold
    tricks: Array = field(np.int8, "seats")

    trick: int = field(np.int64)  # the cards on the table
    on_table: int = field(np.int8)  # how many they are
    led: int = field(np.int64)  # every card of the suit that was led
    best_card: int = field(np.int8)  # winning the trick so far, or the winner of the last one
    best_seat: int = field(np.int8)
    beaters: int = field(np.int64)  # every card that would take the trick from it

    logged: int = field(np.int8)
    moves: Array = field(np.int16, "log")
    movers: Array = field(np.int8, "log")
    secrets: int = field(np.int64)  # the entries of the log that only their mover saw


@inlined
def log(state: State, move: int) -> None:
    """Append the mover's move to the log."""
    entry = state.logged & 63  # the mask spares numba's test for a negative index
    state.moves[entry] = move
    state.movers[entry] = state.to_move
    state.logged += 1


@inner
def hide_secrets(view: State) -> None:
    """Blank the entries of the log that the viewer did not see."""
    entries = view.secrets
    while entries:
        if view.movers[lowest(entries)] != view.viewer:
            view.moves[lowest(entries)] = HIDDEN
        entries = without_lowest(entries)


@inner
def left_of(state: State, seat: int) -> int:
    """Return the seat that plays after this one."""
    return 0 if seat + 1 == state.seats else seat + 1


@inlined
def following(state: State, hand: int) -> int:
    """Return the cards of a hand that follow the suit led, or all of them if none does."""
    return hand & (state.led | -(hand & state.led == 0))


@inlined
def lay_on_trick(state: State, card: int, suit: int, beaters: int) -> None:
    """Play a card, given the whole suit that it belongs to and all the cards that beat it."""
    seat = state.to_move & 7
    log(state, card)
    state.hands[seat] &= ~bit(card)
    state.played_by[seat] |= bit(card)
    state.played |= bit(card)
    state.trick |= bit(card)
    leads = state.on_table == 0
    led = suit if leads else state.led
    state.led = led
    state.voids[seat] |= led & (has(led, card) - 1)
    # Arithmetic in place of a branch: whether a card wins is a coin toss to the processor.
    wins = has(state.beaters, card) | leads
    state.best_card += wins * (card - state.best_card)
    state.best_seat += wins * (seat - state.best_seat)
    state.beaters ^= -wins & (beaters ^ state.beaters)
    state.on_table += 1
    state.to_move = left_of(state, seat)


@inlined
def gather_trick(state: State) -> None:
    """Credit a full trick to its winner, who leads next."""
    state.tricks[state.best_seat & 7] += 1
    state.to_move = state.best_seat
    state.trick = state.on_table = state.led = state.beaters = 0


@inlined
def take_back_cards(state: State) -> None:
    """Return every played card to its hand, which leaves seat 0 to make the first lead."""
    for seat in range(state.seats):
        state.hands[seat] |= state.played_by[seat]
        state.played_by[seat] = state.voids[seat] = state.tricks[seat] = 0
    state.logged -= count(state.played)
    state.turn -= count(state.played)
    state.played = state.trick = state.on_table = state.led = state.beaters = state.to_move = 0
