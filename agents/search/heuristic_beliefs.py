"""The beliefs that read the others' moves by Bayes' rule, with the heuristic as the model of how they move."""

from functools import partial

import numpy as np

from tricklab.simulator import DealBatch, Game, InvalidInput, View
from tricklab.simulator.compiled.struct import Array
from tricklab.simulator.model.internals import states_of

from ..core.registry import heuristic_weights
from ..core.weights import Weights
from .belief import Belief, are_worlds_of, checked_view
from .pools import Pool, Weigh, contract_odds, contract_pool, weigh_by_heuristic, weighed, weighted_pool


class ReadingBelief(Belief):
    """A belief with a model of how the others bet and play. An auction and a discard are read by the heuristic."""

    thread_safe = True
    _heuristic: Weights | None = None  # in place of the current weights

    def _weights_for(self, game: Game) -> Weights:
        return heuristic_weights(game.name) if self._heuristic is None else self._heuristic

    def _weigh_for(self, game: Game, is_exact: bool) -> Weigh | None:
        """Return the model, or None if bets and cards are not read. Unless it `is_exact`, it may drop worlds."""
        return None

    def prepare(self, game: Game) -> None:
        """Compile the belief's code for a game."""
        view = game.batch(1, seed=0).waiting().views[0]
        self.log_likelihood(view, self.sample(view, 1, 0))

    def log_likelihood(self, view: View, worlds: DealBatch) -> Array:
        """Return the log of the chance that the other seats would have moved in each world as they did."""
        if not are_worlds_of(checked_view(view), worlds):
            raise InvalidInput("worlds must be a DealBatch of deals that fit the view, as from view.sample_batch")
        odds = contract_odds(self._weights_for(view.game), states_of(view), states_of(worlds))
        if weigh := self._weigh_for(view.game, is_exact=True):
            odds = weighed(weigh, states_of(view), states_of(worlds), odds)
        return np.log(odds)

    def _pool(self, view: View, key: int, size: int) -> Pool:
        """Weighing a seat at a time wastes fewer worlds. A subclass with a say of its own takes the general way."""
        if type(self).weights is not Belief.weights or type(self).log_likelihood is not ReadingBelief.log_likelihood:
            return super()._pool(view, key, size)
        given = self._weights_for(view.game), states_of(view), key, size
        weigh = self._weigh_for(view.game, is_exact=False)
        return weighted_pool(weigh, *given) if weigh else contract_pool(*given)


class AuctionBelief(ReadingBelief):
    """The belief of `mc`: it reads Skat's auction and discard, and no card or bet."""

    draws_per_world = 1  # each is already the pick of several


class HeuristicBelief(ReadingBelief):
    """The belief of `pimc` and `ismcts`: it also reads every bet and card."""

    def _weigh_for(self, game: Game, is_exact: bool) -> Weigh:
        return partial(weigh_by_heuristic, self._weights_for(game))


def reading_with(weights: Weights) -> Belief:
    """Return the heuristic's belief for weights that need not be the current ones."""
    belief = HeuristicBelief()
    belief._heuristic = weights  # noqa: SLF001
    return belief
