"""What the learner is paid for each deal.

In a match, a deal can matter for what it does to the standings, many deals before any reward. So the trainer learns
what a place in the standings is worth, and pays each deal its change in that worth, as Suphx does (Li and others,
2020). Over a match those payments add up to the reward, less a constant.
"""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
from scipy.special import expit

from tricklab.envs.rewards import CALLED, LEAD, SCORE, WIN, Reward, is_by_matches, reward_code
from tricklab.simulator import Game
from tricklab.simulator.compiled.struct import Array
from tricklab.simulator.core.kernels import typical_scores
from tricklab.simulator.model.internals import spec_of

from .tables import LEARNER

_SHARPNESSES = 1, 2, 4, -2  # of the softmax over the totals; the last tells who is coming last
_FEATURES = 2 * (len(_SHARPNESSES) + 4)
_WORTH_MEMORY, _UNIT_MEMORY = 100_000, 10_000  # in deals
_RIDGE = 0.1


def needs_standings(reward: Reward, episode: str) -> bool:
    """Tell whether the best play can depend on the standings. The lead or the score of a match is a plain sum."""
    return is_by_matches(episode) and reward_code(reward) in (WIN, CALLED)


class Objective:
    """Turns the results of deals into payments of about the size of 1."""

    def __init__(self, game: Game, reward: Reward = "lead", episode: str = "deal") -> None:
        self.kind, self.by_matches = reward_code(reward), is_by_matches(episode)
        self.function = reward if callable(reward) else None
        self._game, self.has_worth = game, needs_standings(reward, episode)
        self._typical = float(typical_scores(spec_of(game).lone_templates(None)).mean())
        # The equations of least-squares temporal differences (Bradtke and Barto, 1996), and their solution.
        self._matrix, self._vector = np.zeros((_FEATURES, _FEATURES)), np.zeros(_FEATURES)
        self._weights: Array = np.zeros(_FEATURES)
        self._squares = np.zeros(2)  # the payments' sum of squares, and their number

    def payments(self, results: Array, shaping: float) -> Array:
        """Return the payments by [deal, player]. `shaping` is the weight of the game's `margin` beside a lead."""
        if self.kind in (LEAD, SCORE):
            shaped = shaping * results["margins"] * (self.kind == LEAD)
            return (results["payout"]["rewards"] + shaped) / results["typical"][:, None]
        paid = self._unscaled(results)
        squares, number = self._squares if self._squares[0] else self._squares_of(paid, results)
        return paid / (math.sqrt(squares / number) if squares else 1)

    def learn(self, results: Array) -> None:
        """Bring the worth of the standings and the unit of the payments up to date with some more deals."""
        if self.has_worth:
            is_own = (results["occupants"] == LEARNER)[:, : self._game.players]
            before, after = (features[is_own] for features in self._around(results))
            kept = math.exp(-len(results) / _WORTH_MEMORY)
            self._matrix = kept * self._matrix + before.T @ (before - after)
            self._vector = kept * self._vector + results["payout"]["rewards"][:, : self._game.players][is_own] @ before
            self._solve()
        if self.kind not in (LEAD, SCORE):
            kept = math.exp(-len(results) / _UNIT_MEMORY)
            self._squares = kept * self._squares + self._squares_of(self._unscaled(results), results)

    def worth(self, totals: Array, deals: Array) -> Array:
        """Return by [row, player] the reward that is expected from some totals, with so many deals to be played."""
        return self._features(totals, deals) @ self._weights

    def state(self) -> dict[str, Any]:
        """Return what it has learned, for a checkpoint."""
        return {"matrix": self._matrix.tolist(), "vector": self._vector.tolist(), "squares": self._squares.tolist()}

    def restore(self, state: Mapping[str, Any]) -> None:
        """Load what `state` returned."""
        self._matrix, self._vector, self._squares = (np.array(state[x]) for x in ("matrix", "vector", "squares"))
        self._solve()

    def _solve(self) -> None:
        self._weights = np.linalg.solve(self._matrix + _RIDGE * np.eye(_FEATURES), self._vector)

    def _unscaled(self, results: Array) -> Array:
        paid = results["payout"]["rewards"].copy()
        if self.has_worth:
            before, after = self._around(results)
            paid[:, : self._game.players] += (after - before) @ self._weights
        return paid

    def _squares_of(self, paid: Array, results: Array) -> Array:
        own = paid[results["occupants"] == LEARNER]
        return np.array([own @ own, len(own)])

    def _around(self, results: Array) -> tuple[Array, Array]:
        """Return the features of the standings before some deals, and after them."""
        players, left = self._game.players, results["deals_left"]
        totals, scores = results["totals"][:, :players], results["payout"]["scores"][:, :players]
        return self._features(totals, left + 1), self._features(totals + scores, left)

    def _features(self, totals: Array, deals: Array) -> Array:
        """Describe the standings by [row, player, feature]. Once a match is over they are all 0, and worth nothing."""
        to_come = np.maximum(deals, 1)[:, None]
        leads = (totals - totals.mean(axis=1, keepdims=True)) / self._typical
        gaps = (leads / np.sqrt(to_come)).clip(-50, 50)  # luck grows with the root of the deals to come
        odds = [np.exp(sharpness * gaps) for sharpness in _SHARPNESSES]
        columns = [own / own.sum(axis=1, keepdims=True) for own in odds]
        columns += [expit(2 * (gaps[:, :, None] - gaps[:, None, :])).mean(axis=2), np.ones_like(gaps)]
        columns += [
            leads / self._game.match_length**0.5,
            np.broadcast_to(to_come / self._game.match_length, gaps.shape),
        ]
        features = np.stack(columns, axis=2)
        return np.concatenate([features, features / to_come[:, :, None]], axis=2) * (deals > 0)[:, None, None]
