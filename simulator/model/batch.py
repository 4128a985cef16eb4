"""Thousands of deals in one array, moved in lockstep. Moves are numbers here."""

from __future__ import annotations

import threading
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, overload

import numpy as np

from ..compiled.rng import root_key
from ..compiled.struct import Array, copy_records, empty_records, join_records
from ..core import kernels
from ..core.state import NOBODY
from ..support.errors import InvalidInput, whole_number, whole_numbers
from .encoding import Encoding
from .internals import spec_of, states_of
from .moves import legal_masks, refusal
from .position import Deal, View

if TYPE_CHECKING:
    from .game import Game

MAX_BATCH = 2_000_000


def deal_at(game: Game, states: Array, row: int) -> Deal:
    """Return a copy of one of some states, as a deal."""
    return spec_of(game).deal_type(game, copy_records(states[row : row + 1]))


def play_rows(game: Game, states: Array, rows: Array, moves: Array) -> None:
    """Make one move in each of some rising rows. If one is illegal, make none and raise IllegalMove."""
    rows, moves = whole_numbers("rows", rows), whole_numbers("moves", moves)
    if len(moves) != len(rows):
        raise InvalidInput(f"expected {len(rows)} moves, one for each deal, not {len(moves)}")
    refused = kernels.play(states, rows, moves)
    if refused == kernels.BAD_ROWS:
        raise InvalidInput(f"rows must rise, and lie from 0 to {len(states) - 1}")
    if refused != kernels.ALL_LEGAL:
        raise refusal(deal_at(game, states, int(rows[refused])), int(moves[refused]))


def _are_states_of(game: Game, states: Array) -> bool:
    dtype = spec_of(game).state_type.dtype if hasattr(game, "move_words") else None
    return states.ndim == 1 and (states.dtype is dtype or (dtype is not None and states.dtype == dtype))


class ViewBatch(Sequence[View]):
    """A sequence of views, each of the seat that is to move in one of many deals.

    It comes from `DealBatch.waiting` or `ViewBatch.of`.
    """

    def __init__(self, game: Game, states: Array = None) -> None:  # type: ignore[assignment]
        if not isinstance(states, np.ndarray) or not _are_states_of(game, states):
            raise InvalidInput("a ViewBatch comes from ViewBatch.of(views) or from a DealBatch's waiting()")
        self.game = game
        self._states = states

    @classmethod
    def of(cls, views: Sequence[View]) -> ViewBatch:
        """Gather one or more views of one game into a batch.

        Raises:
            InvalidInput: They are of different rule sets, or one is not of the seat to move.
        """
        if isinstance(views, ViewBatch):
            return views
        if not views or not all(isinstance(view, View) and view.game == views[0].game for view in views):
            raise InvalidInput("expected views of one game, as from deal.view(deal.seat_to_move)")
        for view in views:
            if view.seat != view.seat_to_move:
                why = "the deal is over" if view.is_over else f"seat {view.seat_to_move} is to move"
                raise InvalidInput(f"seat {view.seat} has no move to make: {why}")
        return cls(views[0].game, join_records([states_of(view) for view in views]))

    def __len__(self) -> int:
        return len(self._states)

    @overload
    def __getitem__(self, row: int) -> View: ...
    @overload
    def __getitem__(self, row: slice) -> ViewBatch: ...
    def __getitem__(self, row: int | slice) -> View | ViewBatch:
        if isinstance(row, slice):
            return ViewBatch(self.game, copy_records(self._states[row]))
        row = range(len(self))[row]
        return spec_of(self.game).view_type(self.game, copy_records(self._states[row : row + 1]))

    def masks(self) -> Array:
        """Return a row of int8 for each view, with 1 at the codes of its legal moves."""
        return legal_masks(self.game, self._states)

    def observations(self, encoding: str = "full") -> Array:
        """Return a row for each view: its `observation` in an encoding."""
        return Encoding(type(self.game), encoding).encode(self._states).observations


class DiceBatch(Sequence[np.random.Generator]):
    """A sequence of random generators, one for each view of a batch.

    Args:
        keys: An int64 seed for each. Compiled agents use these directly.
    """

    def __init__(self, keys: Array) -> None:
        self.keys = whole_numbers("the keys", keys)

    def __len__(self) -> int:
        return len(self.keys)

    @overload
    def __getitem__(self, row: int) -> np.random.Generator: ...
    @overload
    def __getitem__(self, row: slice) -> DiceBatch: ...
    def __getitem__(self, row: int | slice) -> np.random.Generator | DiceBatch:
        if isinstance(row, slice):
            return DiceBatch(self.keys[row].copy())
        return np.random.default_rng(int(self.keys[row]) % 2**64)


class Waiting(NamedTuple):
    """The deals of a batch that wait for a move: their `rows`, the movers' `views`, and their generators, `dice`."""

    rows: Array
    views: ViewBatch
    dice: DiceBatch


class DealBatch:
    """Many deals that move in lockstep, from `Game.batch` or `Game.match_batch`. Moves are codes here.

    Threads may share one: each call sees it whole.

    Example:
        >>> from tricklab.simulator import Skat
        >>> batch = Skat().batch(100, seed=1)
        >>> while not batch.is_over:
        ...     rows, views, dice = batch.waiting()
        ...     batch.play(rows, views.masks().argmax(axis=1))
        >>> batch.scores.shape
        (100, 3)
    """

    def __init__(self, game: Game, templates: Array | None, deals: int | Iterable[int], seed: int, length: int):
        self.game, self._lock = game, threading.RLock()
        if isinstance(deals, Iterable):
            if isinstance(deals, Sequence):
                whole_number("the size of a batch", len(deals), 0, MAX_BATCH)
            self._indices = whole_numbers("the deals' indices", deals).copy()
            if (self._indices < 0).any():
                raise InvalidInput("the deals' indices must not be negative")
        else:
            self._indices = np.arange(whole_number("the size of a batch", deals, 0, MAX_BATCH))
        self._card_key, self._addresses = root_key(seed, "cards"), (root_key(seed, "dice"), self._indices)
        self._number, self._length = 0, length
        self._states = self._dealt(spec_of(game).template(0, length) if templates is None else templates)

    def __getstate__(self) -> dict[str, Any]:
        """Copies and pickles get deals of their own, and a new lock."""
        with self._lock:
            return vars(self) | {"_states": copy_records(self._states), "_lock": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _lock=threading.RLock())

    def _dealt(self, templates: Array) -> Array:
        states = empty_records(len(self._indices), templates.dtype)
        kernels.deal(states, templates, self._card_key, self._indices, self._number)
        return states

    def __len__(self) -> int:
        return len(self._states)

    def __getitem__(self, row: int) -> Deal:
        """A copy of one deal."""
        with self._lock:
            return deal_at(self.game, self._states, range(len(self))[row])

    def __iter__(self) -> Iterator[Deal]:
        return (self[row] for row in range(len(self)))

    @property
    def is_over(self) -> bool:
        """Whether every deal of the batch is over."""
        return bool((self._states["to_move"] == NOBODY).all())

    @property
    def scores(self) -> Array:
        """The scores of a batch that is over, by [row, player]. In a lone deal with all playing, a player is a seat."""
        by_seat = np.empty((len(self), self.game.players), np.int64)
        with self._lock:
            self._check_over()
            kernels.write_scores(self._states, by_seat)
            return by_seat[:, np.argsort(self.players)]

    @property
    def players(self) -> Array:
        """The player at each seat, and then those who sit out. The same in every row."""
        return self._states["player_at"][:1, : self.game.players].ravel().astype(np.int64)

    def waiting(self, players: Array | None = None) -> Waiting:
        """Return the deals that are not over, with their movers' views.

        Args:
            players: For each row, a bit for each player whose turns are wanted. By default all are.
        """
        wanted = np.full(len(self), -1) if players is None else whole_numbers("players", players)
        if len(wanted) != len(self):
            raise InvalidInput(f"players must have an entry for each of the {len(self)} deals")
        rows, keys = np.empty(len(wanted), np.int64), np.empty(len(wanted), np.int64)
        views = empty_records(len(wanted), self._states.dtype)
        with self._lock:
            found = kernels.gather_views(self._states, wanted, *self._addresses, rows, views, keys)
        return Waiting(rows[:found], ViewBatch(self.game, views[:found]), DiceBatch(keys[:found]))

    def play(self, rows: Array, moves: Array) -> None:
        """Make one move in each of some rows.

        Args:
            rows: In rising order.
            moves: The code of a move for each.

        Raises:
            IllegalMove: One of the moves is. None is made then.
        """
        with self._lock:
            play_rows(self.game, self._states, rows, moves)

    def next_deals(self) -> bool:
        """Deal the next deal of every match and return True, or return False if the last has been played.

        Raises:
            InvalidInput: Some deals are not over yet.
        """
        with self._lock:
            self._check_over()
            if self._number + 1 == self._length:
                return False
            self._number += 1
            previous, self._states = self._states, self._dealt(spec_of(self.game).template(self._number, self._length))
            kernels.continue_matches(self._states, previous)
            return True

    def _check_over(self) -> None:
        if not self.is_over:
            raise InvalidInput("some deals of this batch are not over yet")
