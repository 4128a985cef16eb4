"""The search of `hard`: determinized Monte Carlo, with a network as the prior, the belief and the rollout policy.

1. The network proposes its few likeliest moves. Where there are few moves, all enter.
2. Determinizations ("worlds") are drawn by their likelihood, given what the other seats have done: see `beliefs`.
   Near the end every layout is listed instead, and a card that is sure in all of them rules out those that are not.
3. Each move is tried in each world, and the network finishes the deal for every seat, each on its own view.
4. The moves race, as in Maron and Moore's Hoeffding races (1994): after each round of worlds, those that clearly trail
   the best drop out. All meet the same worlds, so most of the luck cancels.

In some worlds the others play as the heuristic does: see `opponent_models`. In the rest they may misjudge close cards,
each world in its own way. And a share of each payoff may be the solver's, who makes no mistakes.
"""

from collections.abc import Iterable, Iterator

import numpy as np

from tricklab.simulator.compiled.jit import kernel
from tricklab.simulator.compiled.struct import Array, copy_records
from tricklab.simulator.core.enumeration import all_worlds
from tricklab.simulator.core.kernels import typical_scores
from tricklab.simulator.model.internals import states_of

from ..core.contract import foolish_moves
from ..core.registry import search_spec_of
from .evaluator import Evaluator
from .inference import NOT_LEARNED
from .opponent_models import Sample, drawn_samples, listed_samples

SEARCH_VERSION = 3
MAX_WORLDS = 10_000
MOST_SEARCHES = 32  # in one call, so that Ctrl-C is soon heard
_MOST_MOVES = 5
_MOST_LAYOUTS = 600  # that are listed, to find the cards that are sure in all
_LEAST_LOGIT = -9.0  # below the likeliest move's; among many moves, one that is less likely is not tried
_PRELIMINARY_WORLDS = 24
_WORLDS_PER_ROUND = 32
_CONFIDENCE_WIDTH = 1.5  # in standard errors: how far a move may trail, and stay in the race
_PRIOR_WEIGHT = 0.2  # in standard errors: what each logit below the likeliest move's counts against a move
_NEGLIGIBLE_LEAD = 0.005  # as a share of a typical score: a lead that is not worth more search
_UNSEEN_SWING = 0.3  # likewise: a difference that may occur in worlds which have not been drawn yet


def search_rows(
    evaluator: Evaluator, views: Array, keys: Array, worlds: int, moves: Array, doubted: Array | None = None
) -> None:
    """Replace the policy's `moves` by those of a search, wherever the game finds that worth its time.

    With `doubted`, search just where that is set, and without trusting the prior.
    """
    spec = search_spec_of(evaluator.game.name)
    scales, wanted = typical_scores(views), spec.is_worth_searching(views) if doubted is None else doubted
    for row in np.flatnonzero(wanted & (moves != NOT_LEARNED)):
        moves[row] = search(evaluator, views[row : row + 1], int(keys[row]), worlds, scales[row], doubted is None)


def search(evaluator: Evaluator, view: Array, key: int, worlds: int, scale: float, trusts_prior: bool = True) -> int:
    """Return the best move for an array of one view, or NOT_LEARNED if the network knows none.

    `key` seeds the draws, `worlds` is the most that are played, and `scale` is the size of a typical score. A
    preliminary race in a few worlds settles most decisions. It may confirm the network's own move but never overrule
    it, so that move always enters the main race. Without `trusts_prior`, as under a scoring that the network has never
    met, moves that it finds unlikely are tried too.
    """
    moves, logits = evaluator.policy(view)
    if len(moves) < 2:
        return moves[0] if len(moves) else NOT_LEARNED
    layouts = all_worlds(view, key, _MOST_LAYOUTS)
    sure = search_spec_of(evaluator.game.name).sure_cards(layouts) if len(layouts) else 0
    moves, logits = _entrants(moves, logits, sure, _foolish_moves(view), trusts_prior)
    left, is_listed = np.arange(len(moves)), 0 < 2 * len(layouts) <= worlds
    if len(left) > 1 and worlds > _PRELIMINARY_WORLDS and not is_listed:
        preliminary = _rounds(evaluator, view, ~key, _PRELIMINARY_WORLDS)
        left = np.union1d(0, _race(evaluator, view, preliminary, moves, logits, scale))
    if len(left) > 1:
        rounds = (
            [listed_samples(evaluator, view, layouts, worlds)] if is_listed else _rounds(evaluator, view, key, worlds)
        )
        left = left[_race(evaluator, view, rounds, moves[left], logits[left], scale)]
    return moves[left[0]]


@kernel
def _foolish_moves(views: Array) -> int:
    return foolish_moves(views[0])


def _entrants(moves: Array, logits: Array, sure: int, foolish: int, trusts_prior: bool) -> tuple[Array, Array]:
    """Return the moves that race, and their logits. `sure` and `foolish` are sets of moves."""
    for wanted in (sure, ~foolish):
        if any(is_kept := [wanted >> move & 1 == 1 for move in moves.tolist()]):
            moves, logits = moves[is_kept], logits[is_kept] - logits[is_kept][0]
    if len(moves) <= _MOST_MOVES or not trusts_prior:
        logits = logits.clip(_LEAST_LOGIT)
    entered = np.flatnonzero(logits >= _LEAST_LOGIT)[:_MOST_MOVES]
    return moves[entered], logits[entered]


def _rounds(evaluator: Evaluator, view: Array, key: int, worlds: int) -> Iterator[list[Sample]]:
    """Draw worlds under each model of the opponents, and deal them out into rounds."""
    samples = drawn_samples(evaluator, view, key, worlds)
    rounds = -(-sum(len(sample.counts) for sample in samples) // _WORLDS_PER_ROUND)
    for first in range(rounds):
        yield [
            Sample(copy_records(drawn[first::rounds]), counts[first::rounds], model) for drawn, counts, model in samples
        ]


def _race(
    evaluator: Evaluator, view: Array, rounds: Iterable[list[Sample]], moves: Array, logits: Array, scale: float
) -> Array:
    """Play rounds until one move is left or the worlds run out. Return the survivors' indices, the best first."""
    left, payoffs, counts = np.arange(len(moves)), np.empty((len(moves), 0)), np.empty(0)
    spec = search_spec_of(evaluator.game.name)
    share, blur = spec.solver_share(view), spec.opponents_blur(view)
    for samples in rounds:
        for sample in samples:
            _, new_payoffs = evaluator.roll_out(sample.worlds, moves[left], sample.heuristic_opponents, blur)
            if share:
                new_payoffs += share * (spec.solved_payoffs(sample.worlds, moves[left]) - new_payoffs)
            payoffs, counts = np.hstack([payoffs, new_payoffs]), np.r_[counts, sample.counts]
        kept = _contenders(payoffs, counts, logits[left], scale)
        left, payoffs = left[kept], payoffs[kept]
        if len(left) == 1:
            break
    return left


def _contenders(payoffs: Array, counts: Array, logits: Array, scale: float) -> Array:
    """Return the index of the best move, and then of those whose upper confidence bound is above it.

    `payoffs` go by [move, world]. The prior counts in proportion to the standard error, so it fades with evidence.
    """
    means, errors = _paired_differences(payoffs, counts, baseline=0)
    best = int(np.argmax(means + _PRIOR_WEIGHT * errors * logits))
    means, errors = _paired_differences(payoffs, counts, baseline=best)
    errors = errors + _UNSEEN_SWING * scale / counts.sum()
    upper_bounds = means + errors * (_CONFIDENCE_WIDTH + _PRIOR_WEIGHT * (logits - logits[best]))
    rivals = [move for move in np.flatnonzero(upper_bounds > _NEGLIGIBLE_LEAD * scale) if move != best]
    return np.array([best, *rivals], np.int64)


def _paired_differences(payoffs: Array, counts: Array, baseline: int) -> tuple[Array, Array]:
    """Return each move's mean lead over the baseline move in the same worlds, and its standard error."""
    leads, shares = payoffs - payoffs[baseline], counts / counts.sum()
    means = leads @ shares
    return means, np.sqrt((leads - means[:, None]) ** 2 @ shares**2)


def compile_search(evaluator: Evaluator) -> None:
    """Run each kernel of a search once."""
    spec, view = search_spec_of(evaluator.game.name), states_of(evaluator.game.batch(1, seed=0).waiting().views)
    worlds = evaluator.worlds(view, 0, 1)
    evaluator.roll_out(worlds, evaluator.policy(view)[0][:1])
    all_worlds(view, 0, 0)
    listed_samples(evaluator, view, worlds, 1)
    _foolish_moves(view)
    typical_scores(view)
    spec.sure_cards(worlds)
    spec.solved_payoffs(worlds[:0], np.empty(0, np.int64))
