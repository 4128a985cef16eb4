"""What search and advice ask of a policy: its moves, the likelihoods of sampled worlds, and rollouts.

All of that follows from one method, `Evaluator.logits`. The code here moves many deals on in step, and calls it once
for each step.
"""

from abc import ABC, abstractmethod

import numpy as np

from tricklab.simulator import Game
from tricklab.simulator.compiled.bits import lowest
from tricklab.simulator.compiled.jit import inlined, kernel
from tricklab.simulator.compiled.rng import Rng
from tricklab.simulator.compiled.struct import Array, clone, copy_records, empty_records, reserve, scratch
from tricklab.simulator.core.contract import apply, legal_word, outcome, rewind
from tricklab.simulator.core.generic import lead_over_table, take_view
from tricklab.simulator.core.kernels import draw_worlds
from tricklab.simulator.core.sampling import Sampler, new_sampler
from tricklab.simulator.core.state import NOBODY, State

from ..core.contract import final_value, heuristic_move, payoff
from ..core.registry import training_spec_of
from ..core.weights import Weights
from ..search.beliefs import resample_worlds
from .choices import MAX_CHOICES, Choices
from .inference import NOT_LEARNED, Manner, choice_in_manner, forced_move, misremember, rollout_choice

# Opponents are modelled as the policy at a higher temperature, with a share epsilon of uniformly random moves.
_INVERSE_TEMPERATURE, _EPSILON = 0.5, 0.1
_NO_MOVE_YET = -2


@inlined
def move_probability(move: int, choices: Choices) -> float:
    """Return a move's probability under the softened policy by which opponents are modelled."""
    top, total, own = -np.inf, 0.0, 0.0
    for place in range(choices.listed):
        top = max(top, choices.logits[place])
    for place in range(choices.listed):
        odds = np.exp(_INVERSE_TEMPERATURE * (choices.logits[place] - top))
        total += odds
        own += odds * (choices.moves[place] == move)
    return (1 - _EPSILON) * own / total + _EPSILON / choices.listed if choices.listed else 1.0


@kernel
def _write_results(ends: Array, seat: int, values: Array, successes: Array) -> None:
    for row in range(len(ends)):
        values[row], successes[row] = final_value(ends[row], seat), outcome(ends[row], seat) > 0


def results_of(ends: Array, seat: int) -> tuple[Array, Array]:
    """Return what some finished deals are worth to a seat, and whether it has won each."""
    values, successes = np.empty((2, len(ends)))
    _write_results(ends, seat, values, successes)
    return values, successes


def distinct(worlds: Array) -> tuple[Array, Array]:
    """Return the worlds that differ, in their order, and how often each occurs."""
    hands = np.ascontiguousarray(worlds["hands"])
    _, firsts, counts = np.unique(hands.view(f"V{hands[0].nbytes}"), return_index=True, return_counts=True)
    order = np.argsort(firsts)
    return worlds.take(firsts[order]), counts[order]


@inlined
def passive_move(state: State) -> int:
    """Return what a rollout does in a kind of decision that its policy has never met: it passes."""
    return lowest(legal_word(state, 0))


@inlined
def search_payoff(end: State, world: State) -> float:
    """Return what a finished deal is worth to the seat that was to move in `world`: its lead, and any tie-break."""
    return lead_over_table(end, world.to_move) + (payoff(end, world) - final_value(end, world.to_move))


@inlined
def _read_choices(logits: Array, outputs: int, choices: Choices) -> None:
    place = 0
    for move in range(len(logits)):
        if logits[move] > -np.inf and place < MAX_CHOICES:
            choices.moves[place], choices.logits[place] = move, logits[move]
            choices.outputs[place] = min(move, outputs - 1)
            place += 1
    choices.listed = place


@kernel
def _forget(views: Array, keys: Array, blur: float, sampler: Sampler) -> None:
    for row in range(len(views)):
        rng = scratch(Rng)
        rng.key = keys[row]
        misremember(views[row], sampler, blur, rng)


@kernel
def _pick(views: Array, logits: Array, keys: Array, outputs: int, manner: Manner, moves: Array) -> None:
    choices = reserve(Choices)
    for row in range(len(views)):
        rng, moves[row] = scratch(Rng), forced_move(views[row])
        if moves[row] < 0:
            rng.key = ~keys[row]
            _read_choices(logits[row], outputs, choices)
            moves[row] = choice_in_manner(views[row], choices, manner, rng)


@kernel
def _pick_in_rollouts(views: Array, logits: Array, blurs: Array, moves: Array) -> None:
    choices = reserve(Choices)
    for row in range(len(views)):
        _read_choices(logits[row], logits.shape[1], choices)
        moves[row] = rollout_choice(views[row], choices, blurs[row])


@kernel
def _list_past_decisions(pool: Array, seat: int, views: Array, owners: Array, moves: Array) -> int:
    """Write a seat's view before each of its bets and cards in each world, and return how many there are."""
    found = 0
    for place in range(len(pool)):
        world, state = pool[place], clone(pool[place])
        rewind(state)
        for entry in range(state.logged, world.logged):
            if state.to_move == seat and forced_move(state) < 0:
                take_view(views[found], state, seat)
                owners[found], moves[found] = place, world.moves[entry]
                found += 1
            apply(state, world.moves[entry])
    return found


@kernel
def _multiply_odds(logits: Array, owners: Array, moves: Array, odds: Array) -> None:
    choices = reserve(Choices)
    for row in range(len(logits)):
        _read_choices(logits[row], logits.shape[1], choices)
        odds[owners[row]] *= move_probability(moves[row], choices)


@kernel
def _play_on(
    ends: Array, worlds: Array, rows: Array, moves: Array, heuristic_opponents: bool, weights: Weights, views: Array
) -> int:
    """Make a move in each of some rows, and go on to the policy's next decision. Return how many rows have one.

    Those move to the front of `rows`, and their views are written.
    """
    waiting = 0
    for place in range(len(rows)):
        row = rows[place]
        state, move = ends[row], moves[place]
        if move != _NO_MOVE_YET:
            apply(state, passive_move(state) if move == NOT_LEARNED else move)
        while state.to_move != NOBODY:
            is_heuristics = heuristic_opponents and state.to_move != worlds[row % len(worlds)].to_move
            move = heuristic_move(state, weights) if is_heuristics else forced_move(state)
            if move < 0:
                take_view(views[waiting], state, state.to_move)
                rows[waiting], waiting = row, waiting + 1
                break
            apply(state, move)
    return waiting


@kernel
def _write_payoffs(ends: Array, worlds: Array, payoffs: Array) -> None:
    for row in range(len(ends)):
        payoffs[row] = search_payoff(ends[row], worlds[row % len(worlds)])


class Evaluator(ABC):
    """A policy as search and advice use it. A `view` is an array of one state.

    `heuristic` is the second model of the opponents.
    """

    def __init__(self, game: Game, heuristic: Weights) -> None:
        self.game, self.heuristic = game, heuristic

    @abstractmethod
    def logits(self, views: Array) -> Array:
        """Return float64 by [view, move], with -inf for each move that the policy doesn't choose among."""

    def policy(self, view: Array) -> tuple[Array, Array]:
        """Return the moves that the policy chooses among, likeliest first, and their logits less the first's."""
        (logits,) = self.logits(view)
        moves = np.flatnonzero(logits > -np.inf)
        moves = moves[np.argsort(-logits[moves], kind="stable")]
        return moves, logits[moves] - logits[moves[:1]]

    def choose(self, views: Array, keys: Array, manner: Manner) -> Array:
        """Return the policy's move for each view, or NOT_LEARNED. `keys` seed all that is random in its manner."""
        remembered, moves = copy_records(views), np.empty(len(views), np.int64)
        if manner.blur > 0:
            _forget(remembered, keys, manner.blur, new_sampler())
        outputs = training_spec_of(self.game.name).shared_output(self.game) + 1
        _pick(views, self.logits(remembered), keys, outputs, manner, moves)
        return moves

    def worlds(self, view: Array, key: int, wanted: int, reads_moves: bool = True) -> Array:
        """Draw determinizations by their likelihood if the others follow the policy, or else uniformly."""
        if not reads_moves:
            worlds = empty_records(wanted, view.dtype)
            draw_worlds(view, new_sampler(), key, worlds)
            return worlds
        return resample_worlds(self.weigh, self.heuristic, self.game, view, key, wanted)

    def weigh(self, pool: Array, seat: int, odds: Array) -> None:
        """Multiply each world's odds by the likelihood of a seat's bets and cards in it."""
        most = len(pool) * int(pool["logged"].max())
        views, (owners, moves) = empty_records(most, pool.dtype), np.empty((2, most), np.int64)
        found = _list_past_decisions(pool, seat, views, owners, moves)
        _multiply_odds(self.logits(views[:found]), owners, moves, odds)

    def roll_out(
        self, worlds: Array, moves: Array, heuristic_opponents: bool = False, blur: float = 0.0
    ) -> tuple[Array, Array]:
        """Make each move in each world, and let the policy finish the deal. A move of -1 is its own choice.

        Return the finished deals, move by move, and the mover's payoffs by [move, world]. With `heuristic_opponents`
        the heuristic plays the other seats, and otherwise the policy, misjudging by `blur`.
        """
        rows = np.arange(len(moves) * len(worlds))
        ends, views = worlds.take(rows % max(len(worlds), 1)), empty_records(len(rows), worlds.dtype)
        due = np.where(moves < 0, _NO_MOVE_YET, moves).repeat(len(worlds))
        movers = ends["to_move"].copy()
        while waiting := _play_on(ends, worlds, rows, due, heuristic_opponents, self.heuristic, views):
            rows, due, seen = rows[:waiting], due[:waiting], views[:waiting]
            _pick_in_rollouts(seen, self.logits(seen), float(blur) * (seen["viewer"] != movers[rows]), due)
        _write_payoffs(ends, worlds, payoffs := np.empty(len(ends)))
        return ends, payoffs.reshape(len(moves), len(worlds))
