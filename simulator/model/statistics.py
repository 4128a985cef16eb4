"""What tournaments and archives record and count of a game's finished deals."""

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

import numpy as np

from ..compiled.struct import Array
from .internals import narrator_of

Facts = Mapping[str, Array]
"""Columns with a row for each finished deal."""


class Statistics:
    """Describes many finished deals of one rule set at once. By default it tells only the seats apart."""

    fact_labels: ClassVar[Mapping[str, Sequence[str]]] = {}
    """For the `facts` that hold codes: the word for each code."""

    def __init__(self, game: Any) -> None:
        self.game = game

    def facts(self, states: Array) -> dict[str, Array]:
        """Return a few columns that describe finished deals, such as the contract or the bets."""
        return {}

    def dealt_piles(self, states: Array) -> dict[str, Array]:
        """Return the cards of finished deals as they were dealt: `hand_0` and so on, and `deal`'s other keywords."""
        return {f"hand_{seat}": states["played_by"][:, seat] for seat in range(self.game.seats)}

    def tally(self, facts: Facts) -> dict[str, Array]:
        """Return the events to count for each agent, as bools by [seat, deal], or by deal if all seats share them."""
        return {}

    def style(self, counts: Mapping[str, int]) -> dict[str, tuple[int, int]]:
        """Return the shares that describe an agent's style, as (part, whole), from "deals" and the sums of `tally`."""
        return {}

    @property
    def group_names(self) -> Mapping[str, Sequence[str]]:
        """The ways of breaking results down, each with the names of its groups."""
        return {"seat": [narrator_of(self.game).seat_name(seat) for seat in range(self.game.seats)]}

    def groups(self, facts: Facts) -> dict[str, Array]:
        """Return, for each way in `group_names`, the group by [seat, deal]."""
        return {"seat": np.arange(self.game.seats)[:, None]}

    @property
    def situations(self) -> Mapping[int, Mapping[str, Sequence[str]]]:
        """For each value of the contract's `situation`: the words by which an environment's filters ask for it."""
        return {0: {}}

    @property
    def role_names(self) -> Sequence[str]:
        """The parts that a seat can have in mid-deal."""
        return [narrator_of(self.game).seat_name(seat) for seat in range(self.game.seats)]

    def roles(self, views: Array) -> Array:
        """Return the viewer's place in `role_names`, for each of some views."""
        return views["viewer"]
