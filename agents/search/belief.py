"""What a belief is: a model of where the cards lie that a seat has not seen."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from tricklab.simulator import DealBatch, Game, InvalidInput, View
from tricklab.simulator.compiled.rng import key_from
from tricklab.simulator.compiled.struct import Array, copy_records
from tricklab.simulator.core.weighted_sampling import checked_weights
from tricklab.simulator.model.internals import batch_of, states_of
from tricklab.simulator.model.worlds import NO_LAYOUT, drawn_worlds, exact_chances, places_in, weights_shape
from tricklab.simulator.support.errors import quoted, whole_number

from ..core.runner import place_of
from .pools import Pool

MAX_SAMPLE = 100_000
DEFAULT_WORLDS = 2048


class Belief:
    """A model of where the unseen cards lie. Override `weights`, `log_likelihood`, or both.

    A *world* is a whole deal that fits a view. Its probability is proportional to the product of its unseen cards'
    weights, times the exponential of its log-likelihood. Sampling by weights is exact and quick. A log-likelihood can
    express more, such as that two cards lie together, and is applied by importance resampling. A belief is given a view
    and sampled worlds, and never the real deal.

    Example:
        >>> from tricklab.simulator import Skat
        >>> class NoJackInTheSkat(Belief):
        ...     def weights(self, view):
        ...         weights = np.ones((4, 32))
        ...         weights[3, 28:] = 0
        ...         return weights
        >>> worlds = NoJackInTheSkat().sample(Skat().deal(seed=1).view(0), 1000, rng=1)
        >>> bool((worlds.places[:, 28:] == 3).any())
        False
    """

    label: str | None = None
    """The belief's name in results. If it is None, the name that it was loaded by or its class name is used."""

    version: str | None = None
    """Text that results add to the version of an agent that uses this belief, such as a hash of its weights."""

    thread_safe: bool = False
    """Set this if several threads may use the belief at once. Otherwise they take turns."""

    needs_reading: bool = False
    """Set this if `hard` should also weight the worlds by how well they explain the others' moves.

    It does that for a learned belief. `SearchSettings.reading` says how strongly.
    """

    draws_per_world: int = 3
    """If the belief has a `log_likelihood`, this many worlds are drawn and weighed for each that `sample` returns."""

    def prepare(self, game: Game) -> None:
        """Get ready for a rule set. Raise ValueError for a game that the belief doesn't fit."""

    def weights(self, view: View) -> Any:
        """Return weights by [place, card] as `View.sample` takes them, or None if all are equal.

        The places are the seats, and then the skat or the stock.
        """
        return None

    def log_likelihood(self, view: View, worlds: DealBatch) -> Any:
        """Return the log-likelihood of each of some worlds that fit the view, or None if all are equally likely.

        Only the differences between the numbers matter. A value of -inf rules a world out.
        """
        return None

    def sample(self, view: View, worlds: int, rng: np.random.Generator | int | None = None) -> DealBatch:
        """Draw `worlds` whole deals that fit a view, up to 100,000, from this belief. `rng` is a generator or a seed.

        Override it for a belief that generates whole worlds itself. Searches and `rate_beliefs` then use only this
        method.

        Raises:
            InvalidInput: The weights or log-likelihoods have the wrong shape or invalid values, or rule out every
                world.
        """
        wanted, key = whole_number("the number of worlds", worlds, 1, MAX_SAMPLE), key_from(rng)
        return batch_of(checked_view(view).game, self._drawn(view, key, wanted), key)

    def chances(self, view: View, worlds: int = DEFAULT_WORLDS, rng: np.random.Generator | int | None = 0) -> Array:
        """Return each unseen card's probability of lying in each place, by [place, card]. A seen card has zeros.

        For a belief that has only `weights` they are exact. Otherwise they are estimated from `worlds` samples. The
        exact probabilities under the weights then count as one more sample, so that a small sample rules no place out.
        """
        wanted = whole_number("the number of worlds", worlds, 1, MAX_SAMPLE)
        if generates_worlds(self):
            drawn, odds, weights = _own_worlds(self, view, key_from(rng), wanted), np.ones(wanted), None
        elif self._has_likelihood:
            (drawn, odds, _), weights = self._pool(checked_view(view), key_from(rng), wanted), self.weights(view)
        else:
            return exact_chances(checked_view(view), self.weights(view))
        prior, effective = exact_chances(view, weights), odds.sum() ** 2 / (odds**2).sum()
        return (effective * shares_of_places(view, drawn, odds) * prior.any(axis=0) + prior) / (effective + 1)

    @property
    def _has_likelihood(self) -> bool:
        return type(self).log_likelihood is not Belief.log_likelihood

    def _drawn(self, view: View, key: int, wanted: int) -> Array:
        if not self._has_likelihood:
            return drawn_worlds(view, self.weights(view), key, wanted)
        size = whole_number("draws_per_world", self.draws_per_world, 1, max(1_000_000 // wanted, 1)) * wanted
        return self._pool(view, key, size).draw(wanted)

    def _pool(self, view: View, key: int, size: int) -> Pool:
        worlds = drawn_worlds(view, self.weights(view), key, size)
        return Pool.of(worlds, _relative(_log_likelihoods(self, view, worlds, key)), ~key)


class UniformBelief(Belief):
    """Every layout that the rules allow is equally likely."""

    thread_safe = True

    def weights(self, view: View) -> None:
        return None


@contextmanager
def blamed(belief: Belief) -> Iterator[None]:
    """Turn what goes wrong in a user's belief into one InvalidInput that names it, as is done for an agent."""
    try:
        yield
    except Exception as error:
        if type(belief).__module__.startswith("tricklab."):
            raise
        what = (
            f": {error}"
            if isinstance(error, InvalidInput)
            else f" raised {type(error).__name__}: {error}{place_of(error)}"
        )
        raise InvalidInput(f"belief {belief.label or type(belief).__name__}{what}") from error


def prepare_belief(belief: Belief, game: Game) -> Belief:
    """Call a belief's `prepare`, and return it."""
    with blamed(belief):
        belief.prepare(game)
    return belief


def checked_view(view: View) -> View:
    """Return a user's view, or raise InvalidInput. Above all it refuses a whole deal."""
    if not isinstance(view, View):
        raise InvalidInput(f"expected a view, such as deal.view(seat), not {quoted(view)}")
    return view


def are_worlds_of(view: View, worlds: object) -> bool:
    """Tell whether something is a batch of deals that all fit a view."""
    if not isinstance(worlds, DealBatch) or worlds.game != view.game:
        return False
    return bool((worlds.keys(view.seat) == view.key).all())


def shares_of_places(view: View, worlds: Array, odds: Array) -> Array:
    """Return the weighted share of some worlds in which each card lies in each place, by [place, card]."""
    places = places_in(view.game, worlds)
    return np.stack([odds @ (places == place) for place in range(view.game.seats + 1)]) / odds.sum()


def _log_likelihoods(belief: Belief, view: View, worlds: Array, key: int) -> Array:
    """Ask a belief, and check its answer. It gets copies, which it may play on."""
    if (answer := belief.log_likelihood(view, batch_of(view.game, copy_records(worlds), key))) is None:
        return np.zeros(len(worlds))
    found = np.asarray(answer)
    if found.shape != (len(worlds),) or found.dtype.kind not in "fiu":
        told = f"{found.dtype} of shape {found.shape}"
        raise InvalidInput(f"log_likelihood must return a number for each of the {len(worlds)} worlds, not {told}")
    if not (found < np.inf).all():
        raise InvalidInput("log_likelihood returned NaN or +inf; only -inf is allowed, to rule a world out")
    return found.astype(np.float64)


def _relative(logs: Array) -> Array:
    """Return odds from their logarithms, with the likeliest at 1."""
    if logs.max() == -np.inf:
        remedy = "put what is certain into weights, or raise draws_per_world"
        raise InvalidInput(f"the belief gives probability 0 to all {len(logs):,} worlds that it was shown: {remedy}")
    return np.exp(logs - logs.max())


def generates_worlds(belief: Belief) -> bool:
    """Tell whether a belief has a `sample` of its own, so that nothing else can be asked of it."""
    return type(belief).sample is not Belief.sample


def _own_worlds(belief: Belief, view: View, key: int, wanted: int) -> Array:
    worlds = belief.sample(view, wanted, np.random.default_rng(int(key) % 2**64))
    if not are_worlds_of(view, worlds) or len(worlds) != wanted:
        raise InvalidInput(f"sample must return a DealBatch of {wanted} deals that fit the view")
    return copy_records(states_of(worlds))


def believed_worlds(belief: Belief, view: View, key: int, wanted: int) -> Array:
    """Return the states of `wanted` worlds from any belief, for a search. They are known to fit the view."""
    with blamed(belief):
        if generates_worlds(belief):
            return _own_worlds(belief, view, key, wanted)
        return belief._drawn(view, key, wanted)  # noqa: SLF001


def worlds_and_weights(belief: Belief, view: View, key: int, wanted: int) -> tuple[Array, Array | None]:
    """Return `believed_worlds`, and the checked weights that they were drawn by, if the belief has only those."""
    if generates_worlds(belief) or belief._has_likelihood:  # noqa: SLF001
        return believed_worlds(belief, view, key, wanted), None
    with blamed(belief):
        shape, weights = weights_shape(view.game), belief.weights(view)
        checked = np.ones(shape) if weights is None else checked_weights(weights, view.game.seats, shape[1])
        return drawn_worlds(view, weights, key, wanted), checked


def believed_odds(belief: Belief, view: View, layouts: Array) -> Array:
    """Return the odds of each of all the layouts that fit a view, under a belief that doesn't generate worlds."""
    with blamed(belief):
        logs = _log_likelihoods(belief, view, layouts, 0)
        if (weights := belief.weights(view)) is not None:
            checked = checked_weights(weights, view.game.seats, weights_shape(view.game)[1])
            places = places_in(view.game, layouts)
            (unseen,) = np.nonzero((places[0] >= 0) & (places_in(view.game, states_of(view))[0] < 0))
            with np.errstate(divide="ignore"):
                if (products := np.log(checked)[places[:, unseen], unseen].sum(axis=1)).max() == -np.inf:
                    raise InvalidInput(NO_LAYOUT)
            logs = logs + products
        return _relative(logs)


def believed_chances(belief: Belief, view: View, worlds: int, seed: int, unseen: Array) -> Array:
    """Return a belief's `chances` for the cards that a mask marks as unseen. They are known to be probabilities."""
    with blamed(belief):
        chances = np.asarray(belief.chances(view, worlds, seed), float)
        is_shaped = chances.shape == weights_shape(view.game)
        if not is_shaped or not chances.min() >= 0 or not abs(chances[:, unseen].sum(axis=0) - 1).max() < 1e-6:
            raise InvalidInput("chances must go by [place, card], and add up to 1 for each unseen card")
        return chances[:, unseen]
