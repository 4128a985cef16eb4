"""Turns recorded games into arrays with a row for each move."""

import os
import warnings
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby, islice
from typing import Any, NamedTuple

import numpy as np

from tricklab.simulator import Game, InvalidInput
from tricklab.simulator.compiled.jit import kernel
from tricklab.simulator.compiled.struct import Array, assign, empty_records, join_records
from tricklab.simulator.core.contract import apply
from tricklab.simulator.core.generic import is_legal, take_view
from tricklab.simulator.model.aids import STAND_IN
from tricklab.simulator.support.files import FilePath

from .sources import Recorded, recorded_games

_GAMES_AT_ONCE = 128


class Unrolled(NamedTuple):
    """The moves of some deals of one game. All but the first two have a row for each move."""

    game: Game  # the first deal's rules; the states have their own
    games: Sequence[Recorded]
    owners: Array  # the place among those games
    deals: Array  # the game's number in its source, from 0
    states: Array  # with all cards, before the move
    views: Array  # the mover's
    moves: Array
    is_legal: Array

    @property
    def seats(self) -> Array:
        """The seat that made each move."""
        return self.states["to_move"].astype(np.int64)

    @property
    def players(self) -> Array:
        """The name of whoever made each move, or None. For a bot that played for a person it is STAND_IN."""
        names, firsts = self.of_movers("names", object), np.searchsorted(self.owners, range(len(self.games)))
        for first, found in zip(firsts, self.games, strict=True):
            names[[first + at for at in found.script.by_stand_in]] = STAND_IN
        return names

    def of_movers(self, name: str, dtype: Any) -> Array:
        """Return for each move what its game's `names`, `ratings` or `scores` hold for the mover."""
        by_seat = np.zeros((len(self.games), max(found.game.seats for found in self.games)), dtype)
        for row, found in zip(by_seat, self.games, strict=True):
            row[: found.game.seats] = getattr(found, name)
        return by_seat[self.owners, self.seats]


@kernel
def _play_through(starts: Array, owners: Array, moves: Array, states: Array, views: Array, legal: Array) -> None:
    """The moves have been checked by their reader, which lets through a few that another program allows."""
    for row in range(len(moves)):
        state = starts[owners[row]]
        assign(states[row], state)
        take_view(views[row], state, state.to_move)
        legal[row] = is_legal(state, moves[row])
        apply(state, moves[row])


def unroll(games: Sequence[Recorded], before: int = 0) -> Unrolled:
    """Return the moves of some deals of one game, which follow so many others in their source."""
    starts = join_records([found.script.start for found in games])
    moves = np.concatenate([found.script.moves for found in games])
    owners = np.arange(len(games)).repeat([len(found.script.moves) for found in games])
    states, views = (empty_records(len(moves), starts.dtype) for _ in range(2))
    _play_through(starts, owners, moves, states, views, legal := np.empty(len(moves), np.bool_))
    return Unrolled(games[0].game, games, owners, owners + before, states, views, moves, legal)


def unrolled(source: FilePath, skipped: Counter[str]) -> Iterator[Unrolled]:
    """Yield the moves of a file or a tournament's folder, a few games at a time. Refuse one that has none."""
    before = 0
    for _, run in groupby(recorded_games(source, skipped), lambda found: found.game.name):
        while games := list(islice(run, _GAMES_AT_ONCE)):
            yield unroll(games, before)
            before += len(games)
    if not before:
        raise InvalidInput(f"{os.fspath(source)} holds no games; tricklab replay tells what is wrong with it")


def warn_of_skipped(source: FilePath, skipped: Counter[str]) -> None:
    """Warn once of all that `unrolled` has left out."""
    if skipped:
        left_out = ", ".join(f"{reason}: {count:,}" for reason, count in skipped.items())
        warnings.warn(f"{os.fspath(source)}: left out were {left_out}", stacklevel=3)
