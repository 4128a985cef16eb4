"""An Ascenseur view as a row of small numbers."""

import numpy as np

from ...compiled.jit import implements, inner
from ...compiled.struct import Array, field, overlay
from ...core.contract import observe
from ...core.observation import Observation, mark, observe_common
from ...core.state import MAX_PLAYERS
from .state import MOST_MOVES, AscenseurState


class AscenseurObservation(Observation, cards=52, seats=MAX_PLAYERS, log=MOST_MOVES):
    """The layout of Ascenseur's full observation. docs/reference/observations.md explains each part."""

    deck: Array = field(np.int16, 52)
    trumps: Array = field(np.int16, 52)
    turned: int = field(np.int16)  # plus 1
    cards: int = field(np.int16)
    bets: Array = field(np.int16, MAX_PLAYERS)  # plus 1
    hooked: int = field(np.int16)
    indian: int = field(np.int16)
    per_trick: int = field(np.int16)
    miss_penalty: int = field(np.int16)
    must_trump: int = field(np.int16)


@implements(observe, AscenseurState)
@inner
def _observe(view: AscenseurState, row: Array) -> None:
    seen = overlay(AscenseurObservation, row)
    observe_common(view, seen)
    mark(seen.deck, view.deck, 1)
    mark(seen.trumps, view.trumps, 1)
    for seat in range(view.seats):
        seen.bets[seat] = view.bets[seat] + 1
    seen.turned, seen.cards, seen.hooked, seen.indian = view.turned + 1, view.cards, view.hooked, view.indian
    seen.per_trick, seen.miss_penalty = view.rules.per_trick, view.rules.miss_penalty
    seen.must_trump = view.rules.must_trump
