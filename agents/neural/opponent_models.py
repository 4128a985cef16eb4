"""A search's two models of the other seats, and the determinizations ("worlds") that go with each.

A search with one model counts on mistakes that nobody else makes. So in some worlds the others play as the network
does, and in the rest as the heuristic does, in the past as in the rollout. The model that better explains their moves
in this deal gets more of the worlds: this is Bayesian model averaging, tempered because a stranger follows neither.
"""

from functools import partial
from typing import NamedTuple

import numpy as np

from tricklab.simulator.compiled.struct import Array

from ..core.registry import search_spec_of
from ..search.beliefs import Weigh, odds_of_layouts, weigh_by_heuristic, weighted_pool
from .evaluator import Evaluator, distinct

_EVIDENCE_WEIGHT = 0.3  # of the log of the Bayes factor
_LEAST_SHARE = 0.15  # of the worlds, for either model
# The heuristic stands in for all who don't play as the network, so a move that it would not make says less.
_HEURISTIC_EXPONENT = 0.6
_NETWORK_POOL, _HEURISTIC_POOL = 1.5, 3.0  # draws for each world of a search; the heuristic's are cheap to weigh
_LEAST_ODDS = 0.002  # as a share of the likeliest layout's; a less likely one is not played out


class Sample(NamedTuple):
    """Distinct worlds, all with one model of the opponents."""

    worlds: Array
    counts: Array  # how often each was drawn, or would be
    heuristic_opponents: bool


class _Likelihood:
    """A `Weigh` raised to a power. `log_evidence` adds up the log of its marginal likelihood, before that power."""

    def __init__(self, weigh: Weigh, exponent: float) -> None:
        self._weigh, self._exponent, self.log_evidence = weigh, exponent, 0.0

    def __call__(self, pool: Array, seat: int, odds: Array) -> None:
        before = odds.copy()
        self._weigh(pool, seat, odds)
        self.log_evidence += np.log(odds.sum() / before.sum())
        odds[:] = odds**self._exponent * before ** (1 - self._exponent)


def _likelihoods(evaluator: Evaluator) -> tuple[_Likelihood, _Likelihood]:
    by_heuristic = partial(weigh_by_heuristic, evaluator.heuristic)
    return _Likelihood(evaluator.weigh, 1.0), _Likelihood(by_heuristic, _HEURISTIC_EXPONENT)


def _network_share(evaluator: Evaluator, view: Array, network: _Likelihood, heuristic: _Likelihood) -> float:
    prior = search_spec_of(evaluator.game.name).network_share(view)
    odds = prior / (1 - prior) * np.exp(_EVIDENCE_WEIGHT * (network.log_evidence - heuristic.log_evidence))
    return float(np.clip(odds / (1 + odds), _LEAST_SHARE, 1 - _LEAST_SHARE))


def drawn_samples(evaluator: Evaluator, view: Array, key: int, worlds: int) -> list[Sample]:
    """Draw so many worlds for an array of one view: the network's, and then the heuristic's. Each gets one at least."""
    models = _likelihoods(evaluator)
    network, heuristic = (
        weighted_pool(model, evaluator.heuristic, evaluator.game, view, key, int(draws * worlds))
        for model, draws in zip(models, (_NETWORK_POOL, _HEURISTIC_POOL), strict=True)
    )
    networks = max(round(worlds * _network_share(evaluator, view, *models)), 1)
    return [
        Sample(*distinct(network.draw(networks)), heuristic_opponents=False),
        Sample(*distinct(heuristic.draw(max(worlds - networks, 1))), heuristic_opponents=True),
    ]


def listed_samples(evaluator: Evaluator, view: Array, layouts: Array, worlds: int) -> list[Sample]:
    """Like `drawn_samples`, from a list of all the layouts. They are counted as so many drawn worlds would be."""
    models, samples = _likelihoods(evaluator), []
    all_odds = [odds_of_layouts(model, evaluator.heuristic, view, layouts) for model in models]
    share = _network_share(evaluator, view, *models)
    for is_heuristic, odds, count in zip((False, True), all_odds, (share * worlds, (1 - share) * worlds), strict=True):
        likely = np.flatnonzero(odds >= _LEAST_ODDS * odds.max())
        samples.append(Sample(layouts.take(likely), odds[likely] / odds.sum() * count, is_heuristic))
    return samples
