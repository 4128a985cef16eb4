"""What moves are worth, by the network's playings in worlds that fit a view."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from tricklab.agents.core.agent import Agent
from tricklab.agents.core.goal import MATCH, POINTS
from tricklab.agents.loading import load_agent, load_belief
from tricklab.agents.neural.agent import network_named
from tricklab.agents.neural.evaluator import Evaluator
from tricklab.agents.neural.kinds import evaluator_of
from tricklab.agents.neural.learned_belief import usual_belief
from tricklab.agents.neural.policies import evaluator_of_agent
from tricklab.agents.neural.policy_belief import EvaluatorBelief
from tricklab.agents.neural.rollouts import FINAL_VALUE, MATCH_VALUE, results_of
from tricklab.agents.search.belief import Belief, believed_worlds
from tricklab.agents.search.pools import distinct
from tricklab.simulator import Game, InvalidInput, View
from tricklab.simulator.compiled.rng import root_key
from tricklab.simulator.compiled.struct import Array, copy_records
from tricklab.simulator.core import kernels
from tricklab.simulator.model.internals import states_of
from tricklab.simulator.support.errors import whole_number
from tricklab.simulator.support.files import FilePath, as_path

from ..tournaments.ratings import CONFIDENCE, margins

MIN_WORLDS, MAX_WORLDS = 64, 100_000
_BATCH, _FEWEST_BATCHES = 128, 4
_MOVES_KEPT, _HOPELESS = 6, 2.0  # beyond so many moves, one is dropped that trails by so many margins


def checked_worlds(worlds: int) -> int:
    """Check a user's number of sampled deals."""
    return whole_number("worlds", worlds, MIN_WORLDS, MAX_WORLDS)


class Judge:
    """What judges moves: a policy that plays them out, and a belief from which the worlds come."""

    def __init__(self, evaluator: Evaluator, belief: Belief) -> None:
        self._evaluator, self._belief = evaluator, belief
        self.game, self.policy, self.roll_out = evaluator.game, evaluator.policy, evaluator.roll_out

    @property
    def goal(self) -> str:
        """What the viewer plays for."""
        return MATCH if self._evaluator.outlook.for_match else POINTS

    def results_of(self, ends: Array, seat: int) -> tuple[Array, Array]:
        """Return what some finished deals are worth to a seat for its goal, and whether it has won each."""
        return results_of(ends, seat, MATCH_VALUE if self.goal == MATCH else FINAL_VALUE)

    def play_for_match(self, view: View) -> None:
        """Let the viewer play for first place from now on, among others who play for points."""
        self._evaluator.outlook.for_match = 1 << view.players[view.seat]

    def worlds(self, view: View, key: int, wanted: int) -> Array:
        """Draw so many determinizations."""
        return believed_worlds(self._belief, view, key, wanted)


def _evaluator_for(game: Game, network: FilePath | Agent | None) -> Evaluator:
    if not isinstance(network, Agent):
        evaluator = evaluator_of(game, network_named("net" if network is None else as_path(network), game))
        evaluator.outlook.is_careful = network is None
        return evaluator
    if not hasattr(network, "logits"):
        raise InvalidInput(f"{type(network).__name__} has no method logits, so it can't judge moves")
    return evaluator_of_agent(load_agent(network, game), game)


def judge_for(game: Game, network: FilePath | Agent | None = None, belief: str | Belief | None = None) -> Judge:
    """Return a judge for one thread: by a user's network, by an agent that gives logits, or for None by `net`.

    Without a belief it takes the one that comes with the game, or else reads the others' moves by that network.
    """
    (evaluator := _evaluator_for(game, network)).outlook.for_match = 0
    return Judge(
        evaluator, usual_belief(game) or EvaluatorBelief(evaluator) if belief is None else load_belief(belief, game)
    )


def unseen_reach(view: View, worlds: int) -> float:
    """Return how far a mean may be off for a kind of deal so rare that none of the worlds was one.

    By the rule of three its chance is under 3 in `worlds`. It might turn a typical win into a loss.
    """
    return 3 / worlds * 2 * float(kernels.typical_scores(states_of(view))[0])


def interval(by_batch: Array, reach: float, confidence: float = CONFIDENCE) -> tuple[float, float, float]:
    """Return the mean and its interval, which is never narrower than `unseen_reach`.

    The worlds of a batch come from one pool, so only batches are independent.
    """
    known = by_batch[~np.isnan(by_batch)]
    mean, margin = float(known.mean()), float(np.hypot(margins(known.var(ddof=1), len(known), confidence), reach))
    return mean, mean - margin, mean + margin


def batches(judge: Judge, view: View, worlds: int, seed: int) -> Iterator[Array]:
    """Yield about `worlds` determinizations of a view, in independent batches."""
    number = max(worlds // _BATCH, _FEWEST_BATCHES)
    for batch in range(number):
        key = root_key(seed, f"batch {batch} of move {len(view.moves)}")
        yield judge.worlds(view, key, worlds // number)


def outcomes(judge: Judge, worlds: Array, moves: Array) -> Array:
    """Return each move's mean value, success and payoff in some worlds, by [kind, move]. The payoff breaks ties."""
    drawn, counts = distinct(worlds)
    ends, payoffs = judge.roll_out(drawn, moves)
    values, successes = (part.reshape(payoffs.shape) for part in judge.results_of(ends, int(worlds[0]["to_move"])))
    return np.stack([values, successes, payoffs]) @ (counts / counts.sum())


def plan_outcomes(judge: Judge, worlds: Array, plan: Sequence[int]) -> Array:
    """Return the `outcomes` of several moves that one seat makes in a row, by kind."""
    worlds = copy_records(worlds)
    for move in plan[:-1]:
        kernels.play(worlds, np.arange(len(worlds)), np.full(len(worlds), move))
    return outcomes(judge, worlds, np.array(plan[-1:]))[:, 0]


def try_moves(judge: Judge, drawn: list[Array], moves: Array) -> Array:
    """Return `outcomes` for each batch, by [kind, move, batch]. NaN where a move had been dropped.

    `moves` may also have a row of moves for each plan.
    """
    found, live = np.full((3, len(moves), len(drawn)), np.nan), np.arange(len(moves))
    for batch, worlds in enumerate(drawn):
        if moves.ndim == 1:
            found[:, live, batch] = outcomes(judge, worlds, moves[live])
        else:
            found[:, live, batch] = np.stack([plan_outcomes(judge, worlds, plan) for plan in moves[live]], axis=1)
        if batch + 1 >= _FEWEST_BATCHES and len(live) > _MOVES_KEPT:
            values = found[0, live, : batch + 1]
            order = np.argsort(-values.mean(axis=1), kind="stable")
            deficits = values[order[0]] - values
            has_hope = deficits.mean(axis=1) < _HOPELESS * margins(deficits.var(axis=1, ddof=1), batch + 1)
            has_hope[order[:_MOVES_KEPT]] = True
            live = live[has_hope]
    return found


def best_first(found: Array) -> list[int]:
    """Return the places of the moves that `try_moves` has tried, by their values and then by their payoffs."""
    return np.lexsort((-np.nanmean(found[2], axis=1), -np.nanmean(found[0], axis=1).round(9))).tolist()


def is_clearly_better(found: Array, place: int, other: int, reach: float, rivals: int) -> bool:
    """Tell whether one move leads another by more than the luckiest of so many `rivals` would (Bonferroni)."""
    return interval(found[0, place] - found[0, other], reach, 1 - (1 - CONFIDENCE) / rivals)[1] > 0


def advised_first(found: Array, order: Sequence[int], own: int, reach: float) -> list[int]:
    """Return an order of moves that begins with the network's `own`, unless one before it is clearly better.

    The highest of several noisy values is often only the luckiest, and then the network's judgement is worth more.
    """
    better = (at for at in order[: order.index(own)] if is_clearly_better(found, at, own, reach, len(order) - 1))
    first = next(better, own)
    return [first, *(at for at in order if at != first)]


def figures(found: Array, order: Sequence[int], reach: float) -> list[dict[str, Any]]:
    """Return for some of those moves the value, the chance of success, and the gap to the first of them."""
    values, successes, _ = found
    gaps = (interval(values[place] - values[order[0]], reach * (place != order[0])) for place in order)
    return [
        dict(zip(("value", "low", "high"), interval(values[place], reach), strict=True))
        | {"success": float(np.nanmean(successes[place]))}
        | dict(zip(("gap", "gap_low", "gap_high"), gap, strict=True))
        for place, gap in zip(order, gaps, strict=True)
    ]
