"""What a search with a network needs to know of a game, beyond the compiled contract."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from tricklab.simulator.compiled.struct import Array


@dataclass(frozen=True)
class SearchSpec:
    """A game's side of the search of `hard`."""

    worlds: int = 192
    """How many determinizations `calibrate` gives to `hard`, unless it is told otherwise."""
    defaults: dict[str, Any] = field(default_factory=dict)
    """Its own values for those of the `SearchSettings` that go by game."""
    sure_cards: Callable[[Array], int] = lambda layouts: 0
    """Takes every layout that fits a view. Returns the set of the cards that succeed in all, against any play."""
    are_solvable: Callable[[Array], Array] = lambda views: np.zeros(len(views), np.bool_)
    """Tells for each of some views whether `solved_payoffs` can be asked."""
    solved_payoffs: Callable[[Array, Array], Array] = lambda worlds, cards: np.zeros((len(cards), len(worlds)))
    """Takes worlds and cards. Returns the mover's lead by [card, world], under perfect play with open cards."""
