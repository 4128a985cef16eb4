"""The search of `hard`: determinized Monte Carlo, with a network as the prior and the rollout policy.

1. The network proposes its few likeliest moves. Where there are few moves, all enter.
2. Determinizations ("worlds") are drawn from a belief about where the unseen cards lie. Near the end every layout is
   listed instead, and a card that is sure in all of them rules out those that are not.
3. Each move is tried in each world. The network finishes the deal for the searcher, and one of the `opponent_models`
   for the others, each seat on its own view. A share of each payoff may come from players who follow a beginner's
   book, and another from the solver, who makes no mistakes.
4. The moves race, as in Maron and Moore's Hoeffding races (1994): after each round of worlds, those that clearly trail
   the best drop out. All meet the same worlds, so most of the luck cancels.
"""

from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from typing import Any

import numpy as np

from tricklab.simulator import Game, InvalidInput
from tricklab.simulator.compiled.fingerprint import digest
from tricklab.simulator.compiled.jit import kernel
from tricklab.simulator.compiled.struct import Array, copy_records
from tricklab.simulator.core.enumeration import all_worlds
from tricklab.simulator.core.kernels import typical_scores
from tricklab.simulator.model.internals import spec_of, states_of
from tricklab.simulator.model.worlds import places_in
from tricklab.simulator.support.errors import quoted

from ..core.agent import Agent
from ..core.contract import foolish_moves
from ..core.names import build
from ..core.registry import search_spec_of
from ..heuristic.agents import Heuristic
from ..search.belief import Belief, generates_worlds
from .evaluator import Evaluator
from .inference import NOT_LEARNED
from .learned_belief import usual_belief
from .opponent_models import Opponents, Sample
from .outlook import Outlook, may_spoil, shunned_moves
from .search_settings import BY_MODELS, OWN, SearchSettings

SEARCH_VERSION = 7  # which also stands for the shipped beliefs
MAX_WORLDS = 10_000
MOST_SEARCHES = 32  # in one call, so that Ctrl-C is soon heard


class Search:
    """A search with its settings, and the belief and the models that those name."""

    def __init__(self, settings: SearchSettings) -> None:
        self.settings = settings
        self._belief = None if settings.belief in (None, BY_MODELS) else build(Belief, settings.belief)
        self._models = [None if model == OWN else build(Agent, model) for model in settings.models]
        self._parts = [part for part in (self._belief, *self._models) if part is not None]

    @classmethod
    def given(cls, settings: SearchSettings | None, changes: Mapping[str, Any]) -> "Search | None":
        """Return the search that an agent's arguments ask for, or None if they leave it as usual."""
        if settings is not None and not isinstance(settings, SearchSettings):
            raise InvalidInput(f"settings must be a SearchSettings, not {quoted(settings)}")
        chosen = (settings or SearchSettings()).changed(**changes)
        return None if chosen == SearchSettings() else cls(chosen)

    @property
    def thread_safe(self) -> bool:
        """Whether several threads may use its belief and its models at once."""
        return all(part.thread_safe for part in self._parts)

    @property
    def version(self) -> str:
        """What results record of its numbers and of its parts' weights."""
        parts = [(type(part).__name__, part.version) for part in self._parts]
        values = [x for value in vars(self.settings).values() for x in (value if isinstance(value, tuple) else [value])]
        return "+settings" + digest([x for x in values if not isinstance(x, Agent | Belief)], parts)[:8]

    def prepare_parts(self, game: Game) -> None:
        """Prepare its belief and its models."""
        for part in self._parts:
            part.prepare(game)

    def prepare(self, evaluator: Evaluator) -> None:
        """Prepare its parts, and run each kernel of a search once. A user's parts are asked nothing."""
        game, spec = evaluator.game, search_spec_of(evaluator.game.name)
        self.prepare_parts(game)
        view, settings = states_of(game.batch(1, seed=0).waiting().views), SearchSettings().for_game(game)
        for belief in dict.fromkeys([None, usual_belief(game)]):
            if belief is not None:
                belief.prepare(game)
            opponents = Opponents(evaluator, view, [None, Heuristic()], belief, settings)
            worlds = (sample := opponents.drawn(0, 1)[0]).worlds
            opponents.listed(worlds, 1)
        opponents.payoffs(sample, evaluator.policy(view)[0][:1], 0)
        all_worlds(view, 0, 0)
        places_in(game, worlds)
        _poor_moves(view, evaluator.outlook)
        typical_scores(view)
        spec.sure_cards(worlds)
        spec.solved_payoffs(worlds[:0], np.empty(0, np.int64))

    def improve(
        self,
        evaluator: Evaluator,
        views: Array,
        keys: Array,
        worlds: int,
        moves: Array,
        doubted: Array | None = None,
        outlooks: Array | None = None,
    ) -> None:
        """Replace the policy's `moves` by those of a search in up to so many worlds, wherever that is worth its time.

        With `doubted`, search just where that is set, and without trusting the prior: under a scoring that the network
        has never met, moves that it finds unlikely are tried too. `outlooks` has one for each view.
        """
        game, settings, scales = evaluator.game, self.settings.for_game(evaluator.game), typical_scores(views)
        belief = usual_belief(game) if settings.belief is None else self._belief
        if self.settings.reading is None and belief is not None and not belief.needs_reading:
            settings = settings.changed(reading=0.0)
        wanted = _is_worth_searching(game, views, settings) if doubted is None else doubted
        for row in np.flatnonzero(wanted & (moves != NOT_LEARNED)):
            view, key = views[row : row + 1], int(keys[row])
            if outlooks is not None:
                evaluator.adopt(outlooks[row])
            race = _Race(
                evaluator, view, Opponents(evaluator, view, self._models, belief, settings), settings, scales[row]
            )
            moves[row] = race.winner(key, worlds, doubted is None, belief is None or not generates_worlds(belief))


def _is_worth_searching(game: Game, views: Array, settings: Any) -> Array:
    held = np.bitwise_count(views["hands"][np.arange(len(views)), views["viewer"]])
    return (views["phase"] != spec_of(game).phases.index("play")) | (held <= settings.most_cards)


@kernel
def _poor_moves(views: Array, outlook: Outlook) -> tuple[int, int, bool]:
    return shunned_moves(views[0], outlook), foolish_moves(views[0]), may_spoil(views[0], outlook)


def _entrants(
    moves: Array, logits: Array, preferred: Iterable[int], trusts_prior: bool, settings: SearchSettings
) -> tuple[Array, Array]:
    """Return the moves that race, and their logits. Each of the `preferred` sets in turn rules out the other moves."""
    for wanted in preferred:
        if any(is_kept := [wanted >> move & 1 == 1 for move in moves.tolist()]):
            moves, logits = moves[is_kept], logits[is_kept] - logits[is_kept][0]
    if len(moves) <= settings.most_moves or not trusts_prior:
        logits = logits.clip(settings.least_logit)
    entered = np.flatnonzero(logits >= settings.least_logit)[: settings.most_moves]
    return moves[entered], logits[entered]


class _Race:
    """The search for one move. `view` is an array of one view, and `scale` is the size of a typical score."""

    def __init__(self, evaluator: Evaluator, view: Array, opponents: Opponents, settings: Any, scale: float) -> None:
        self._evaluator, self._view, self._opponents = evaluator, view, opponents
        self._settings, self._scale, self._spec = settings, scale, search_spec_of(evaluator.game.name)

    def winner(self, key: int, worlds: int, trusts_prior: bool, can_list: bool) -> int:
        """Return the best move, or NOT_LEARNED if the network knows none."""
        moves, logits = self._evaluator.policy(self._view)
        if len(moves) < 2:
            return moves[0] if len(moves) else NOT_LEARNED
        layouts, first_worlds = (
            all_worlds(self._view, key, self._settings.most_layouts),
            self._settings.preliminary_worlds,
        )
        risky, foolish, can_gamble = _poor_moves(self._view, self._evaluator.outlook)
        sure = self._spec.sure_cards(layouts) if len(layouts) and not can_gamble else 0
        moves, logits = _entrants(moves, logits, (sure, ~risky, ~foolish), trusts_prior, self._settings)
        left, is_listed = np.arange(len(moves)), can_list and 0 < 2 * len(layouts) <= worlds
        if len(left) > 1 and worlds > first_worlds and not is_listed:
            left = np.union1d(0, self._survivors(self._rounds(~key, first_worlds), moves, logits, ~key))
        if len(left) > 1:
            rounds = [self._opponents.listed(layouts, worlds)] if is_listed else self._rounds(key, worlds)
            left = left[self._survivors(rounds, moves[left], logits[left], key)]
        return moves[left[0]]

    def _rounds(self, key: int, worlds: int) -> Iterator[list[Sample]]:
        """Draw worlds under each model of the opponents, and deal them out into rounds."""
        samples = self._opponents.drawn(key, worlds)
        rounds = -(-sum(len(sample.counts) for sample in samples) // self._settings.worlds_per_round)
        for at in range(rounds):
            yield [
                Sample(copy_records(drawn[at::rounds]), counts[at::rounds], model) for drawn, counts, model in samples
            ]

    def _survivors(self, rounds: Iterable[list[Sample]], moves: Array, logits: Array, key: int) -> Array:
        """Play rounds until one move is left or the worlds run out. Return the survivors' indices, the best first."""
        left, payoffs, counts = np.arange(len(moves)), np.empty((len(moves), 0)), np.empty(0)
        is_late = self._view["tricks"].sum() + 1 >= self._settings.solver_from_trick
        share = self._settings.solver_share if is_late and self._spec.are_solvable(self._view)[0] else 0
        for samples in rounds:
            for sample in samples:
                new_payoffs = self._opponents.payoffs(sample, moves[left], key ^ len(counts))
                if share:
                    new_payoffs += share * (self._spec.solved_payoffs(sample.worlds, moves[left]) - new_payoffs)
                payoffs, counts = np.hstack([payoffs, new_payoffs]), np.r_[counts, sample.counts]
            kept = self._contenders(payoffs, counts, logits[left])
            left, payoffs = left[kept], payoffs[kept]
            if len(left) == 1:
                break
        return left

    def _contenders(self, payoffs: Array, counts: Array, logits: Array) -> Array:
        """Return the index of the best move, and then of those whose upper confidence bound is above it.

        `payoffs` go by [move, world]. The prior counts in proportion to the standard error, so it fades with evidence.
        """
        settings = self._settings
        means, errors = _paired_differences(payoffs, counts, baseline=0)
        best = int(np.argmax(means + settings.prior_weight * errors * logits))
        means, errors = _paired_differences(payoffs, counts, baseline=best)
        errors = errors + settings.unseen_swing * self._scale / counts.sum()
        upper_bounds = means + errors * (settings.confidence_width + settings.prior_weight * (logits - logits[best]))
        rivals = [
            move for move in np.flatnonzero(upper_bounds > settings.negligible_lead * self._scale) if move != best
        ]
        return np.array([best, *rivals], np.int64)


def _paired_differences(payoffs: Array, counts: Array, baseline: int) -> tuple[Array, Array]:
    """Return each move's mean lead over the baseline move in the same worlds, and its standard error."""
    leads, shares = payoffs - payoffs[baseline], counts / counts.sum()
    means = leads @ shares
    return means, np.sqrt((leads - means[:, None]) ** 2 @ shares**2)


@cache
def usual_search() -> Search:
    """Return the search with the default settings."""
    return Search(SearchSettings())
