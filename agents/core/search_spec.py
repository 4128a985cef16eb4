"""What a search with a network needs to know of a game, beyond the compiled contract."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from tricklab.simulator.compiled.struct import Array


@dataclass(frozen=True)
class SearchSpec:
    """A game's side of the search of `hard`."""

    worlds: int = 192
    """How many determinizations `hard` searches in, which takes it up to 20 ms a move."""
    is_worth_searching: Callable[[Array], Array] = lambda views: np.ones(len(views), np.bool_)
    """Tells for each of some views whether a search is worth its time."""
    sure_cards: Callable[[Array], int] = lambda layouts: 0
    """Takes every layout that fits a view. Returns the set of the cards that succeed in all, against any play."""
    network_share: Callable[[Array], float] = lambda view: 0.5
    """Takes an array of one view. Returns the prior share of the worlds in which the network plays the others."""
    opponents_blur: Callable[[Array], float] = lambda view: 0.0
    """Takes an array of one view. Returns how much the network misjudges where it plays the others in a search."""
    solver_share: Callable[[Array], float] = lambda view: 0.0
    """Takes an array of one view. Returns how much of a move's payoff in a search is the solver's."""
    solved_payoffs: Callable[[Array, Array], Array] = lambda worlds, cards: np.zeros((len(cards), len(worlds)))
    """Takes worlds and cards. Returns the mover's lead by [card, world], under perfect play with open cards."""
