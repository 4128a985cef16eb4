"""The least-squares fit of ratings to the deals of a ledger, with and without their luck.

A player's score less the mean of the table's is taken to be their rating less the mean of the table's, plus noise. The
errors are cluster-robust, so they assume neither that the noise is alike for all nor that playings of the same cards
are independent.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.sparse import coo_array, csc_array
from scipy.sparse.csgraph import connected_components

from tricklab.simulator.compiled.struct import Array
from tricklab.simulator.core.state import MAX_PLAYERS as MAX_SEATS

from ..tournaments.ratings import margins
from .ledger import CLUSTERS, Ledger
from .model import centred

# A player with fewer deals than this, and than this share of the busiest's, would only blur the zero of the scale.
_REGULAR_DEALS, _REGULAR_SHARE = 30, 0.1
# How much of the luck of the cards, and of the moves, shows in the scores of our bots. A move's value is a noisy one.
_USUAL_FACTORS, _PRIOR_DEALS = np.array([1.0, 0.35]), 100  # the latter is the weight of this belief
_SHUFFLES_EACH, _FREE_SHUFFLES, _SHARE_OF_SHUFFLES = 24, 4096, 0.25


class Estimate(NamedTuple):
    """Ratings by player, with their covariance matrix and the number of observations that each rests on."""

    ratings: Array
    covariance: Array
    observations: Array

    def interval(self, player: int, rival: int | None = None) -> tuple[float, float, float]:
        """Return a rating, or a lead over a rival, with the ends of its interval. Those are NaN without evidence."""
        players, signs = ([player], np.ones(1)) if rival is None else ([player, rival], np.array([1, -1]))
        mean, count = float(signs @ self.ratings[players]), int(self.observations[players].min())
        variance = np.maximum(signs @ self.covariance[np.ix_(players, players)] @ signs, 0)
        margin = float(margins(variance * count, count))
        return mean, mean - margin, mean + margin


def _add_by_pair(matrix: Array, players: Array, values: Array) -> None:
    np.add.at(matrix, (players[:, :, None], players[:, None, :]), values)


class Fit:
    """The `raw` and the `corrected` ratings of a ledger's players.

    Attributes:
        deals: By player.
        groups: By player, a number that is the same for all whom a chain of common deals joins.
        is_regular: By player, whether they count towards the zero, which is their mean in each group.
    """

    def __init__(self, ledger: Ledger) -> None:
        self._ledger, self._players = ledger, len(ledger.names)
        self._survey()
        self._shuffle()
        self._weigh_luck()
        self.raw, self.corrected = self._estimate(is_corrected=False), self._estimate(is_corrected=True)

    def _survey(self) -> None:
        """Count who has sat with whom and in which seats, and invert the normal equations."""
        count, slots = self._players, MAX_SEATS * len(self._ledger.cards.kinds)
        company, self._seats_held = np.zeros((count, count)), csc_array((count, slots))
        has_played, self.deals = np.zeros((CLUSTERS, count), np.bool_), np.zeros(count, np.int64)
        for rows in self._ledger:
            players, seats = rows["players"], rows["players"].shape[1]
            _add_by_pair(company, players, centred(np.eye(seats)))
            has_played[rows["cluster"][:, None], players] = True
            in_order = np.sort(players, axis=1)  # a name may have several seats
            self.deals += np.bincount(in_order[np.diff(in_order, prepend=-1) > 0], minlength=count)
            held = MAX_SEATS * rows["kind"][:, None].astype(np.int64) + np.arange(seats)
            self._seats_held += coo_array((np.ones(players.size), (players.ravel(), held.ravel())), (count, slots))
        self._observations, self.groups = has_played.sum(axis=0), connected_components(csc_array(company))[1]
        self._rank = count - self.groups.max() - 1
        np.maximum.at(busiest := np.zeros(count), self.groups, self.deals)
        self.is_regular = self.deals >= np.minimum(_REGULAR_DEALS, _REGULAR_SHARE * busiest[self.groups])
        self.is_regular |= np.bincount(self.groups, self.is_regular)[self.groups] < 2
        # Ratings are fixed only up to a constant in each group. This term fixes it, and the next line moves the zero.
        company += (self.groups[:, None] == self.groups) / np.bincount(self.groups)[self.groups]
        self._inverse = np.linalg.inv(company)

    def _from_zero(self, by_player: Array) -> Array:
        """Subtract from each row the mean of the rows of its group's regular players."""
        shares = self.is_regular / np.bincount(self.groups, self.is_regular)[self.groups]
        means = csc_array((shares, (self.groups, np.arange(self._players)))) @ by_player
        return by_player - means[self.groups]

    def _imbalance(self, kind: int, seats: int) -> Array:
        """By [player, seat], how much more often than evenly they have sat there in the deals of one kind."""
        return centred(self._seats_held[:, MAX_SEATS * kind : MAX_SEATS * kind + seats].toarray())

    def _shuffle(self) -> None:
        """Deal afresh where players have kept their seats. Where they take turns, an error in an average cancels."""
        cards, ledger = self._ledger.cards, self._ledger
        wanted = [
            max(
                _SHUFFLES_EACH * (self._imbalance(kind.number, seats) ** 2).sum() / (seats - 1) / kind.seen - kind.seen,
                0,
            )
            for kind in cards.kinds.values()
            for seats in [kind.game.seats]
        ]
        share = min((_FREE_SHUFFLES + _SHARE_OF_SHUFFLES * ledger.deals) / max(sum(wanted), 1), 1)
        self._averages = np.zeros((len(wanted), MAX_SEATS))
        for kind, deals in zip(cards.kinds.values(), wanted, strict=True):
            kind.shuffle(int(np.ceil(share * deals)), ledger.key)
            self._averages[kind.number, : kind.game.seats] = kind.averages

    def _luck_in(self, rows: Array) -> Array:
        luck = rows["luck"].astype(np.float64)
        luck[:, 0] -= self._averages[rows["kind"], : luck.shape[2]]
        return luck

    def _weigh_luck(self) -> None:
        """Find how much of each sort of luck shows in these players' scores, by regression.

        A cluster's factors come from the other clusters alone, so that they are independent of its own luck.
        """
        products, squares = np.zeros((2, CLUSTERS, 2))
        for rows in self._ledger:
            luck = self._luck_in(rows)
            np.add.at(products, rows["cluster"], (luck * rows["scores"][:, None]).sum(axis=2))
            np.add.at(squares, rows["cluster"], (luck**2).sum(axis=2))
        products, squares = products.sum(axis=0) - products, squares.sum(axis=0) - squares
        prior = _PRIOR_DEALS * squares / self._ledger.deals + 1e-9
        self._factors = (products + prior * _USUAL_FACTORS) / (squares + prior)

    def scores(self, is_corrected: bool) -> Iterator[tuple[Array, Array]]:
        """Yield the ledger's rows, each time with their centred scores by [deal, seat]."""
        for rows in self._ledger:
            luck = np.einsum("dl,dls->ds", self._factors[rows["cluster"]], self._luck_in(rows)) if is_corrected else 0
            yield rows, centred(rows["scores"].astype(np.float64) - luck)

    def _estimate(self, is_corrected: bool) -> Estimate:
        count, sums = self._players, np.zeros(self._players)
        for rows, scores in self.scores(is_corrected):
            sums += np.bincount(rows["players"].ravel(), scores.ravel(), count)
        ratings, by_cluster, spread = self._inverse @ sums, np.zeros((CLUSTERS, count)), np.zeros((count, count))
        squares, freedom = 0.0, -self._rank
        for rows, scores in self.scores(is_corrected):
            players, centring = rows["players"], centred(np.eye(scores.shape[1]))
            residuals = scores - centred(ratings[players])
            np.add.at(by_cluster, (rows["cluster"][:, None], players), residuals)
            squares, freedom = squares + (residuals**2).sum(), freedom + residuals.size - len(rows)
            _add_by_pair(spread, players, centring @ self._inverse[players[:, :, None], players[:, None, :]] @ centring)
        # The fit has absorbed some noise, and all of a newcomer's. That much of the usual noise is put back.
        spread *= squares / freedom if freedom > 0 else np.nan
        spread += by_cluster.T @ by_cluster
        for kind in self._ledger.cards.kinds.values() if is_corrected else ():
            imbalance = self._imbalance(kind.number, kind.game.seats)
            some = np.flatnonzero(imbalance.any(axis=1))
            spread[np.ix_(some, some)] += imbalance[some] @ kind.doubt @ imbalance[some].T
        solver = self._from_zero(self._inverse)
        return Estimate(self._from_zero(ratings), solver @ spread @ solver.T, self._observations)
