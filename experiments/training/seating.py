"""Who plays each seat of a trainer's tables: the learner, the heuristic, or an earlier network."""

import numpy as np

from tricklab.simulator.compiled.struct import Array

from .config import Settings

LEARNER, HEURISTIC, PAST, _ODD = range(4)
_MOST_TIMIDITY = 24.0  # in logits, either way


class Seating:
    """The occupants of some tables, drawn anew for each deal.

    An odd seat is an earlier network that bids timidly or wildly. It never jumps: a jump that has nothing to do with
    the hand would teach the learner to hold any jump. Without `has_opponents` the learner takes every seat that it is
    asked about.
    """

    def __init__(self, settings: Settings, shape: tuple[int, ...], rng: np.random.Generator, has_opponents: bool):
        self._settings, self._rng, self._has_opponents = settings, rng, has_opponents
        self._occupants = np.zeros(shape, np.int8)  # by [env, player]
        self._timidity = np.zeros(shape, np.float32)
        self._heuristic_bids = np.zeros(shape[0], np.bool_)
        self.draw(np.arange(shape[0]))

    def draw(self, rows: Array) -> None:
        """Draw who plays the next deal at some tables.

        A table gets one kind of opponent or none, and then each seat is that opponent's by the toss of a coin. So the
        learner meets them in every mixture, while they take only their shares of all the seats.
        """
        settings, rng, shape = self._settings, self._rng, (len(rows), self._occupants.shape[1])
        self._heuristic_bids[rows] = rng.random(len(rows)) < settings.taught_contracts
        if not self._has_opponents:
            return
        shares = np.cumsum([settings.heuristic_share, settings.past_share, settings.odd_share])
        per_seat = max(shares[-1], 0.5)
        kinds = np.array([HEURISTIC, PAST, _ODD, LEARNER])[np.searchsorted(shares / per_seat, rng.random(len(rows)))]
        occupants = kinds[:, None] * (rng.random(shape) < per_seat)
        is_odd = occupants == _ODD
        self._occupants[rows] = np.where(is_odd, PAST, occupants)
        self._timidity[rows] = is_odd * rng.triangular(-_MOST_TIMIDITY, 0, _MOST_TIMIDITY, shape)

    def movers(self, players: Array, is_contract: Array) -> Array:
        """Return for each table who makes the decision that is due: LEARNER, HEURISTIC or PAST."""
        return np.where(
            self._heuristic_bids & is_contract, HEURISTIC, self._occupants[np.arange(len(players)), players]
        )

    def timidity(self, rows: Array, players: Array) -> Array:
        """Return how much of the game's `caution` the movers at some tables add to their logits."""
        return self._timidity[rows, players[rows]]
