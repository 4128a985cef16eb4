"""What the encoding `standings` adds to the extended one: where the viewer stands in the match, in any game."""

import math

from ..compiled.flags import FlagBits, places_in, put, put_row, spread, thermometer
from ..compiled.jit import inlined, outlined
from ..compiled.struct import Array, Struct, scratch
from .compact import flags, steps_left
from .contract import typical_score
from .state import MAX_PLAYERS, State

_DEALS_LEFT = 1, 2, 3, 4, 6, 8, 11, 15, 20, 27, 36, 50  # a flag is on from each of these
_FINE, _COARSE = 24, 8  # flags for a gap, in steps of an eighth and of a quarter


class StandingFlags(Struct):
    """The layout of those flags. docs/reference/observations.md explains each part."""

    deals_to_come: Array = flags(len(_DEALS_LEFT))
    ahead_of_all: Array = flags(_FINE)
    behind_leader: Array = flags(_FINE)
    ahead_of: Array = flags(MAX_PLAYERS - 1, _COARSE)
    behind: Array = flags(MAX_PLAYERS - 1, _COARSE)
    players_above: Array = flags(MAX_PLAYERS - 1)


_AT, _LENGTH = places_in(StandingFlags), StandingFlags.dtype.itemsize


@inlined
def _steps(gap: float, per_unit: int) -> int:
    return thermometer(math.ceil(min(max(per_unit * gap, 0.0), _FINE)))


@outlined
def observe_standings(view: State, row: Array) -> None:
    """Write the flags over the end of a row.

    Luck grows with the square root of the deals to come. Gaps are divided by that, so a gap's flags say how safe it is.
    """
    seen, left, own = scratch(FlagBits), view.length - view.number - 1, view.totals[view.player_at[view.viewer]]
    unit, least, above, level = typical_score(view) * math.sqrt(left + 1), math.inf, 0, 0
    for seat in range(view.players):
        if seat != view.viewer:
            gap = (own - view.totals[view.player_at[seat]]) / unit
            step = steps_left(view.seats, view.viewer, seat) if seat < view.seats else seat
            put_row(seen, _AT.ahead_of, step - 1, _steps(gap, 4))
            put_row(seen, _AT.behind, step - 1, _steps(-gap, 4))
            least, above = min(least, gap), above + (gap < 0)
    for deals in _DEALS_LEFT:
        level += left >= deals
    put(seen, _AT.deals_to_come, thermometer(level))
    put(seen, _AT.ahead_of_all, _steps(least, 8))
    put(seen, _AT.behind_leader, _steps(-least, 8))
    put(seen, _AT.players_above, thermometer(above))
    spread(seen, _LENGTH, row[len(row) - _LENGTH :])
