"""The part of an observation that all games share. Every field is int16, so the record is also a flat row."""

import numpy as np

from ..compiled.bits import lowest, without_lowest
from ..compiled.jit import inner
from ..compiled.struct import Array, Struct, field
from .state import HIDDEN, MAX_PLAYERS, State

_LIMIT = np.iinfo(np.int16).max


class Observation(Struct, abstract=True):
    """Where a seat, a card or a move may be missing, it is stored plus 1, and 0 is none."""

    hand: Array = field(np.int16, "cards")
    holder: Array = field(np.int16, "cards")  # the place where a card is seen to be, plus 1
    played_by: Array = field(np.int16, "cards")  # the seat, plus 1
    trick: Array = field(np.int16, "cards")
    moves: Array = field(np.int16, "log")  # plus 1; -1 for a card laid down unseen
    movers: Array = field(np.int16, "log")  # plus 1
    tricks: Array = field(np.int16, "seats")
    seat: int = field(np.int16)
    seat_to_move: int = field(np.int16)  # plus 1
    phase: int = field(np.int16)
    players: int = field(np.int16)
    standings: Array = field(np.int16, MAX_PLAYERS)
    deal_number: int = field(np.int16)
    deals_left: int = field(np.int16)


@inner
def mark(row: Array, members: int, value: int) -> None:
    """Write a value at each member of a set."""
    while members:
        row[lowest(members)] = value
        members = without_lowest(members)


@inner
def observe_common(view: State, seen: Observation) -> None:
    """Write the fields of `Observation` for a view."""
    mark(seen.hand, view.hands[view.viewer], 1)
    mark(seen.trick, view.trick, 1)
    for place in range(len(view.hands)):
        mark(seen.holder, view.hands[place], place + 1)
    for seat in range(view.seats):
        mark(seen.played_by, view.played_by[seat], seat + 1)
        seen.tricks[seat] = view.tricks[seat]
    for entry in range(view.logged):
        seen.moves[entry] = HIDDEN if view.moves[entry] == HIDDEN else view.moves[entry] + 1
        seen.movers[entry] = view.movers[entry] + 1
    for seat in range(view.players):
        seen.standings[seat] = max(-_LIMIT, min(view.totals[view.player_at[seat]], _LIMIT))
    seen.seat, seen.seat_to_move, seen.phase, seen.players = view.viewer, view.to_move + 1, view.phase, view.players
    seen.deal_number, seen.deals_left = view.number + 1, view.length - view.number - 1
