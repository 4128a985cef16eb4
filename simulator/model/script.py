"""A recorded deal as compiled code takes it."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from ..compiled.struct import Array
from ..core import kernels
from .aids import stand_in_moves
from .internals import spec_of, state_of, states_of
from .position import Deal


class Script(NamedTuple):
    """A deal before its first move, and the codes of its moves. A move that no deal can hold is -1."""

    start: Array  # of one state
    moves: Array
    by_stand_in: Collection[int] = ()  # the indices of the moves that a bot made for a person


def script_of(deal: Deal, start: Array | None = None) -> Script:
    """Return a deal's script. Give its `start` if that is at hand."""
    spec = spec_of(deal.game)
    moves, movers = np.empty((2, state_of(deal)["turn"]), np.int64)
    kernels.write_history(states_of(deal), moves, movers)
    if start is None:
        start = states_of(spec.build_deal(spec.dealt_cards(deal), spec.match_entry(deal)))
    return Script(start, moves, stand_in_moves(deal.aids, movers.tolist()) if deal.aids else ())
