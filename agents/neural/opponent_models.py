"""A search's models of the other seats, and the determinizations ("worlds") that go with each.

A search with one model counts on mistakes that nobody else makes. So each model plays the others in its own share of
the worlds. The model that better explains their moves in this deal gets more of them: this is Bayesian model averaging,
tempered because a stranger follows none of the models. In a match, the searcher's impressions of the players shift
those shares beforehand.
"""

from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from tricklab.simulator import ViewBatch
from tricklab.simulator.compiled.struct import Array
from tricklab.simulator.model.internals import spec_of

from ..core.agent import Agent
from ..heuristic.agents import HEURISTIC, inline_policy_of
from ..search.belief import Belief, believed_odds, worlds_and_weights
from ..search.pools import (
    Pool,
    Weigh,
    contract_odds,
    distinct,
    reweighted_pool,
    weigh_by_heuristic,
    weighed,
    weighted_pool,
)
from .evaluator import Evaluator
from .likelihood import Softening
from .outlook import CARD_GAP, CARDS, Outlook
from .policies import evaluator_of_agent, movers_for
from .rollouts import BY_BOOK, Mover


class Sample(NamedTuple):
    """Distinct worlds, all with one model of the opponents."""

    worlds: Array
    counts: Array  # how often each was drawn, or would be
    model: Agent | None  # None for the searcher's own policy


class _Likelihood:
    """A `Weigh` raised to a power. `log_evidence` adds up the log of its marginal likelihood, before that power."""

    def __init__(self, weigh: Weigh, exponent: float) -> None:
        self._weigh, self._exponent, self.log_evidence = weigh, exponent, 0.0

    def __call__(self, pool: Array, seat: int, odds: Array) -> None:
        before = odds.copy()
        self._weigh(pool, seat, odds)
        self.log_evidence += np.log(odds.sum() / before.sum())
        odds[:] = odds**self._exponent * before ** (1 - self._exponent)


def _counts(shares: Array, worlds: int) -> list[int]:
    """Round some shares of the worlds so that each gets one at least."""
    spare = max(worlds - len(shares), 0)
    beyond_one = (np.rint(worlds * shares.cumsum()) - np.arange(1, len(shares) + 1)).clip(0, spare)
    return (np.diff(np.maximum.accumulate(beyond_one), prepend=0) + 1).astype(int).tolist()


def _strangeness(view: Any, outlook: Outlook, seats: int, settings: Any) -> Array:
    """Return for each seat how far its player's cards have been from the policy's, where an unknown player has 1."""
    sums, usual = outlook.impressions[view["player_at"][:seats]], settings.usual_gap * settings.usual_gap_cards
    gaps = (sums[:, CARD_GAP] + usual) / (sums[:, CARDS] + settings.usual_gap_cards)
    return np.where(sums[:, CARDS] > 0, np.minimum(gaps / settings.usual_gap, settings.most_strangeness), 1)


class Opponents:
    """The other seats as one search sees them.

    Args:
        evaluator: The searcher's policy.
        view: An array of the searcher's view.
        models: Prepared agents, and None for that policy.
        belief: Where the cards lie. With None each model reads that from the moves by itself.
        settings: `SearchSettings` with the game's defaults filled in.
    """

    def __init__(
        self, evaluator: Evaluator, view: Array, models: Sequence[Agent | None], belief: Belief | None, settings: Any
    ) -> None:
        self._evaluator, self._view, self._models, self._belief = evaluator, view, models, belief
        self._settings, self._reading = settings, 1.0 if belief is None else settings.reading
        self._pools = [settings.own_pool if model is None else settings.other_pool for model in models]
        self._known_shares: Array | None = None
        self._are_playing = spec_of(evaluator.game).phases[view["phase"].item()] == "play"
        self._strangeness = _strangeness(view[0], evaluator.outlook, evaluator.game.seats, settings)

    def drawn(self, key: int, worlds: int) -> list[Sample]:
        """Draw so many worlds, model by model. Each model gets one at least."""
        parts = self._by_models(key, worlds) if self._belief is None else self._by_belief(self._belief, key, worlds)
        return [Sample(*distinct(part), model) for part, model in zip(parts, self._models, strict=True)]

    def listed(self, layouts: Array, worlds: int) -> list[Sample]:
        """Like `drawn`, from a list of all the layouts. They are counted as so many drawn worlds would be."""
        likelihoods, samples, prior = self._likelihoods(self._reading), [], self._contract_odds(layouts)
        if self._belief is not None:
            prior *= believed_odds(self._belief, ViewBatch(self._evaluator.game, self._view)[0], layouts)
        all_odds = [weighed(likelihood, self._view, layouts, prior) for likelihood in likelihoods]
        for model, odds, share in zip(self._models, all_odds, self._shares(likelihoods), strict=True):
            likely = np.flatnonzero((odds >= self._settings.least_odds * odds.max()) & (odds > 0))
            samples.append(Sample(layouts.take(likely), odds[likely] / odds.sum() * (share * worlds), model))
        return samples

    def payoffs(self, sample: Sample, moves: Array, key: int) -> Array:
        """Return the searcher's payoff for each move in a sample, by [move, world]."""
        game, model = self._evaluator.game, sample.model
        others = None if model is None else movers_for(model, game, type(model).__name__)
        # Others who misjudged their bids would make any pass look wise, so they blur their cards alone.
        blur = np.minimum(self._settings.opponents_blur * self._strangeness * self._are_playing, 1)
        payoffs = self._evaluator.roll_out(sample.worlds, moves, others, blur, key)[1]
        if self._settings.book_share and model is not None and inline_policy_of(model) == HEURISTIC:
            by_book = self._evaluator.roll_out(sample.worlds, moves, [Mover(BY_BOOK)] * game.seats, key=key)[1]
            payoffs += self._settings.book_share * (by_book - payoffs)
        return payoffs

    def _by_models(self, key: int, worlds: int) -> list[Array]:
        """Each model weighs uniform draws of its own, which also gives its evidence."""
        likelihoods, given = self._likelihoods(1.0), (self._evaluator.heuristic, self._view, key)
        sizes = (max(int(pool * worlds), 1) for pool in self._pools)
        pools = [weighted_pool(likelihood, *given, size) for likelihood, size in zip(likelihoods, sizes, strict=True)]
        return [pool.draw(count) for pool, count in zip(pools, _counts(self._shares(likelihoods), worlds), strict=True)]

    def _by_belief(self, belief: Belief, key: int, worlds: int) -> list[Array]:
        """A few worlds settle the models' shares first, so that each model then weighs only what it needs."""
        pools, view = self._pools if self._reading else [1.0] * len(self._models), self._view
        most = max(int(max(pools) * worlds) + 2 * len(pools) * int(max(pools) + 1), self._settings.evidence_worlds)
        drawn, weights = worlds_and_weights(belief, ViewBatch(self._evaluator.game, view)[0], key, most)
        if self._known_shares is None:
            self._known_shares = self._shares_by(drawn[: self._settings.evidence_worlds])
        counts = _counts(self._known_shares, worlds)
        sizes = [max(int(pool * count), 1) for pool, count in zip(pools, counts, strict=True)]
        parts = np.split(drawn, np.cumsum(sizes))[:-1]
        if not self._reading:
            return parts
        return [
            reweighted_pool(likelihood, view, Pool.of(part, self._contract_odds(part), ~key), weights).draw(count)
            for likelihood, part, count in zip(self._likelihoods(self._reading), parts, counts, strict=True)
        ]

    def _shares_by(self, worlds: Array) -> Array:
        """Return the models' shares, by their evidence in some worlds."""
        if len(self._models) == 1:
            return np.ones(1)
        likelihoods = self._likelihoods(0.0)
        for likelihood in likelihoods:
            weighed(likelihood, self._view, worlds, np.ones(len(worlds)))
        return self._shares(likelihoods)

    def _contract_odds(self, worlds: Array) -> Array:
        return contract_odds(self._evaluator.heuristic, self._view, worlds) ** self._reading

    def _likelihoods(self, power: float) -> list[_Likelihood]:
        settings, own = self._settings, self._evaluator
        roulette = settings.roulette * (self._belief is None)  # which is fair only to a likelihood that counts in full
        softening = Softening(settings.model_temperature, settings.model_epsilon, roulette)

        def likelihood(model: Agent | None) -> _Likelihood:
            if model is None:
                return _Likelihood(own.as_model(softening), power)
            weigh: Weigh = partial(weigh_by_heuristic, own.heuristic)
            if inline_policy_of(model) != HEURISTIC:
                weigh = evaluator_of_agent(model, own.game).as_model(softening._replace(roulette=0.0))
            return _Likelihood(weigh, settings.other_exponent * power)

        return [likelihood(model) for model in self._models]

    def _shares(self, likelihoods: Sequence[_Likelihood]) -> Array:
        settings, is_own = self._settings, np.array([model is None for model in self._models])
        own = settings.own_share if self._are_playing else settings.own_share_in_bidding
        others = (1 - own) * np.delete(self._strangeness, self._view["viewer"]).mean() ** settings.gap_weight
        prior = np.where(is_own, own / max(is_own.sum(), 1), others / max((~is_own).sum(), 1))
        evidence = settings.evidence_weight * np.array([likelihood.log_evidence for likelihood in likelihoods])
        odds = prior * np.exp(evidence - evidence.max())
        shares = odds / odds.sum()
        least = min(settings.least_share, 1 / len(shares))
        above = (shares - least).clip(1e-12)
        return least + above / above.sum() * (1 - least * len(shares))
