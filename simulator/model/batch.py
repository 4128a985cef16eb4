"""Thousands of deals in one array, moved in lockstep. Moves are numbers here."""

from __future__ import annotations

import threading
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import TYPE_CHECKING, Any, NamedTuple, overload

import numpy as np

from ..compiled.rng import root_key
from ..compiled.struct import Array, copy_records, empty_records, join_records
from ..core import kernels
from ..core.state import NOBODY
from ..support.errors import InvalidInput, quoted, whole_number, whole_numbers
from .encoding import Encoding
from .internals import spec_of, states_of
from .moves import legal_masks, refusal
from .position import MAX_BATCH, Deal, View
from .worlds import keys_of, places_in

if TYPE_CHECKING:
    from .game import Game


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
        raise InvalidInput(f"rows must be in ascending order, and lie from 0 to {len(states) - 1}")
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
        """Return the action masks as int8, by [view, move code], with 1 for each legal move and 0 for the others."""
        return legal_masks(self.game, self._states)

    def keys(self) -> Array:
        """Return each view's `key`, as int64."""
        return keys_of(self._states, NOBODY)

    def observations(self, encoding: str = "full") -> Array:
        """Return a row for each view: its `observation` in an encoding."""
        return Encoding(type(self.game), encoding).encode(self._states).observations


class DiceBatch(Sequence[np.random.Generator]):
    """A sequence of random generators, one for each view of a batch.

    Args:
        keys: An int64 seed for each generator. Compiled agents use these seeds directly, which is quicker.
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
    """Many deals in one array, which are played together. Moves are given as codes: see `Game.move_code`.

    A batch comes from `Game.batch`, `Game.match_batch`, `View.sample_batch` or `DealBatch.of`. Each deal is a *row*.
    Indexing with a number gives a copy of one deal, and indexing with a slice, an array of rows or a mask gives a new
    batch. Several threads may share a batch, and no call sees another's moves half made.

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

    @classmethod
    def of(cls, deals: Iterable[Deal]) -> DealBatch:
        """Gather copies of one or more deals into a batch. Each stays at the point that it has reached.

        Raises:
            InvalidInput: They are not all deals of one rule set.
        """
        listed = list(islice(deals, MAX_BATCH + 1)) if isinstance(deals, Iterable) else []
        if not listed or not all(isinstance(deal, Deal) and deal.game == listed[0].game for deal in listed):
            raise InvalidInput(f"expected one or more deals of one rule set, not {quoted(deals)}")
        whole_number("the size of a batch", len(listed), 1, MAX_BATCH)
        return cls._holding(listed[0].game, join_records([states_of(deal) for deal in listed]), 0)

    @classmethod
    def _holding(cls, game: Game, states: Array, key: int) -> DealBatch:
        """Its deals are the last of their matches, so it has no cards to deal."""
        batch, indices = cls.__new__(cls), np.arange(len(states))
        own = {"_states": states, "_indices": indices, "_addresses": (root_key(key, "dice"), indices)}
        batch.__setstate__(own | {"game": game, "_card_key": 0, "_number": 0, "_length": 1})
        return batch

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

    @overload
    def __getitem__(self, row: int) -> Deal: ...
    @overload
    def __getitem__(self, row: slice | Sequence[int] | Array) -> DealBatch: ...
    def __getitem__(self, row: Any) -> Deal | DealBatch:
        if isinstance(row, slice) or np.ndim(row) == 1:
            return self._taken(np.arange(len(self))[row if isinstance(row, slice) or len(row) else slice(0)])
        with self._lock:
            return deal_at(self.game, self._states, range(len(self))[row])

    def _taken(self, rows: Array) -> DealBatch:
        """The copies keep their deals' indices, and so meet the same random numbers."""
        whole_number("the size of a batch", len(rows), 0, MAX_BATCH)
        twin, indices = type(self).__new__(type(self)), self._indices[rows]
        with self._lock:
            own = {"_states": self._states.take(rows), "_indices": indices, "_addresses": (self._addresses[0], indices)}
            twin.__setstate__(vars(self) | own)
        return twin

    def copy(self) -> DealBatch:
        """Return a batch that can be played on without changing this one."""
        return self[:]

    def repeat(self, times: int) -> DealBatch:
        """Return a batch with `times` copies of each deal, next to each other as `numpy.repeat` puts them."""
        times = whole_number("times", times, 0, MAX_BATCH // max(len(self), 1))
        return self._taken(np.arange(len(self)).repeat(times))

    def __iter__(self) -> Iterator[Deal]:
        return (self[row] for row in range(len(self)))

    @property
    def is_over(self) -> bool:
        """Whether every deal of the batch is over."""
        return bool((self._states["to_move"] == NOBODY).all())

    @property
    def scores(self) -> Array:
        """The scores of a batch that is over, by [row, player].

        In deals that are not part of a match, and in which nobody sits out, a player's number is their seat.
        """
        by_seat = np.empty((len(self), self.game.players), np.int64)
        with self._lock:
            self._check_over()
            kernels.write_scores(self._states, by_seat)
            np.put_along_axis(by_player := np.empty_like(by_seat), self._seating, by_seat, axis=1)
            return by_player

    @property
    def _seating(self) -> Array:
        return self._states["player_at"][:, : self.game.players]

    @property
    def players(self) -> Array:
        """The number of the player at each seat, followed by those of the players who sit out.

        Raises:
            InvalidInput: They differ between the rows, as they can in a batch that was gathered from a match's deals.
        """
        if (self._seating != self._seating[:1]).any():
            raise InvalidInput("the deals of this batch seat their players differently: ask each deal for its players")
        return self._seating[:1].ravel().astype(np.int64)

    @property
    def seats_to_move(self) -> Array:
        """For each deal, the seat whose turn it is, or -1 if it is over."""
        return self._states["to_move"].astype(np.int64)

    @property
    def places(self) -> Array:
        """Where each card lies now, as int8 by [row, card's code].

        The value is the seat that holds the card, or `game.seats` for Skat's skat and Ascenseur's stock. It is -1 for a
        card that has been played, is turned up, or is not in the deck.
        """
        with self._lock:
            return places_in(self.game, self._states)

    def masks(self) -> Array:
        """Return the action masks as int8, by [row, move code], with 1 for each legal move and 0 for the others."""
        with self._lock:
            return legal_masks(self.game, self._states)

    def keys(self, seat: int | None = None) -> Array:
        """Return the `View.key` of one seat's view of each deal.

        Without `seat`, it is the view of the seat to move, and the key is 0 for a deal that is over.
        """
        viewer = NOBODY if seat is None else whole_number("seat", seat, 0, self.game.seats - 1)
        with self._lock:
            return keys_of(self._states, viewer)

    def waiting(self, players: Array | None = None) -> Waiting:
        """Return the deals that wait for a move, with all that an agent needs to choose it.

        Args:
            players: A bit mask for each row, in which bit p stands for player p. A deal is returned only if the bit of
                its player to move is set. By default all players count.

        Returns:
            A named tuple of the `rows` of those deals, the `views` of their seats to move, and `dice`, which has a
            random generator for each view.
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
        """Make one move in each of the given rows, and leave the other deals as they are.

        Args:
            rows: The indices of the deals, in ascending order.
            moves: The code of a move for each of those rows.

        Raises:
            IllegalMove: One of the moves is illegal. No move is made then.
        """
        with self._lock:
            play_rows(self.game, self._states, rows, moves)

    def step(self, moves: str | Sequence[int] | Array) -> None:
        """Make one move in every deal.

        Args:
            moves: A code for each deal, with -1 where it is to stay as it is. Or one move for all, in words.

        Raises:
            IllegalMove: One of the moves is illegal. No move is made then.
        """
        codes = whole_numbers("moves", [self.game.move_code(moves)] * len(self) if isinstance(moves, str) else moves)
        if len(codes) != len(self):
            raise InvalidInput(f"expected {len(self)} moves, one for each deal, not {len(codes)}")
        self.play(rows := np.flatnonzero(codes != -1), codes[rows])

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
