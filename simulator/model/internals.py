"""The library's own access to what lies behind its public classes.

A name without an underscore on a public class would be released for good. So those classes keep their compiled state
and their `GameSpec` private, and other modules reach them through these functions alone.
"""

from __future__ import annotations

import copy
from collections.abc import Sequence
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING, Any, TypeVar

from ..compiled.struct import Array

if TYPE_CHECKING:
    from ..drawing.scene import SheetRow
    from .batch import DealBatch, ViewBatch
    from .game import Game
    from .match import Match
    from .narrator import Narrator
    from .position import Deal, Position
    from .sheet import ScoreSheet
    from .spec import GameSpec
    from .statistics import Statistics

Holder = TypeVar("Holder", bound="Position | DealBatch | ViewBatch")


def spec_type_of(kind: type[Game]) -> type[GameSpec]:
    """Return the `GameSpec` class of a game's class."""
    return kind._spec_type


def spec_of(game: Game) -> GameSpec:
    """Return what the library needs to know of a rule set, beyond its options."""
    return game._spec


def narrator_of(game: Game) -> Narrator:
    """Return the object that puts a game's positions into words."""
    return spec_of(game).narrator


def statistics_of(game: Game) -> Statistics:
    """Return the object that describes a game's finished deals in columns."""
    return spec_of(game).statistics


def states_of(holder: Position | DealBatch | ViewBatch) -> Array:
    """Return the array of `State` records behind a batch, as kernels take it. A position's has one. It is no copy."""
    return holder._states


def state_of(position: Position) -> Any:
    """Return the `State` record behind a deal or a view. It is no copy."""
    return states_of(position)[0]


def batch_of(game: Game, states: Array, key: int) -> DealBatch:
    """Return the batch that holds some states themselves. `key` seeds the random numbers of its agents."""
    return game._batch_type._holding(game, states, key)


def with_states(holder: Holder, states: Array) -> Holder:
    """Return a position or a batch like this one, which holds other states of the same number."""
    twin = copy.copy(holder)
    twin._states = states
    return twin


def lock_of(batch: DealBatch) -> AbstractContextManager[Any]:
    """Return what keeps other threads from a batch while its states are read or changed."""
    return batch._lock


def addresses_of(batch: DealBatch) -> tuple[int, Array]:
    """Return what seeds the agents in a batch: the root key of their random numbers, and each row's deal index."""
    return batch._addresses


def lines_of(sheet: ScoreSheet) -> Sequence[SheetRow]:
    """Return a sheet's own rows, which `ScoreSheet.rows` spells out."""
    return sheet._rows


def deals_of(match: Match) -> list[Deal]:
    """Return a match's own list of its deals so far, which may end with an unfinished one."""
    return match._deals
