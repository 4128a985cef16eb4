"""Plays many deals on, with a policy for each seat. This one loop serves search, advice and the public `play_out`.

The heuristic, the random agents, a player by the book and one network of ours move inside the kernel. Any other policy
is asked from Python: each deal runs on to that policy's next turn, and all of them are then answered in one call.
"""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from tricklab.simulator.compiled.bits import lowest
from tricklab.simulator.compiled.jit import inlined, inner, kernel
from tricklab.simulator.compiled.rng import Rng
from tricklab.simulator.compiled.struct import Array, clone, empty_records, reserve, scratch
from tricklab.simulator.core.contract import apply, hide, legal_word, outcome
from tricklab.simulator.core.generic import lead_over_table, rng_key_at, take_view
from tricklab.simulator.core.state import NOBODY, State

from ..core.contract import book_move, final_value, heuristic_move, is_settled, payoff
from ..core.families import COMMON_FAMILIES
from ..core.goal import match_value
from ..core.weights import Weights
from ..heuristic.agents import HEURISTIC, inline_move
from .choices import Choices
from .forward import Layers, Workspace
from .inference import NOT_LEARNED, compute_logits, forced_move, rollout_choice

# These follow the inline policies. The second is asked at every turn, and the third only where there is a choice.
STOPS, ASKED, CHOOSES, BY_BOOK, _NETWORK = range(HEURISTIC + 1, HEURISTIC + 6)
_BOOK_HABITS = COMMON_FAMILIES["counter"].habits_of("counter", 0)
NO_MOVE_YET = -2
FINAL_VALUE, LEAD, MATCH_VALUE = range(3)  # the measures of what a deal is worth

Compiled = tuple[Layers, Workspace]
NO_NETWORK: Any = None, None  # in its place: the kernels are then compiled without the code that runs one


class Mover(NamedTuple):
    """Who moves for a seat."""

    policy: int
    ask: Callable[[Array, Array, Array], Array] | None = None
    """Takes views, the keys of their random numbers, and their rows. Returns legal moves, or NOT_LEARNED."""
    network: Compiled | None = None
    """Makes the same moves as `ask`, inside the kernel."""
    blur: float = 0.0


@inlined
def _make(state: State, move: int) -> None:
    """In a kind of decision that its policy has never met, a rollout passes."""
    apply(state, lowest(legal_word(state, 0)) if move == NOT_LEARNED else move)


@inner
def _move_by_book(state: State, key: int, weights: Weights) -> int:
    view, rng = clone(state), scratch(Rng)
    hide(view, state.to_move)
    rng.key, move = key, forced_move(state)
    return move if move >= 0 else book_move(view, _BOOK_HABITS, rng, weights)


@kernel
def _play_on(
    states: Array,
    rows: Array,
    due: Array,
    policies: Array,
    blurs: Array,
    settling: int,
    key: int,
    indices: Array,
    weights: Weights,
    layers: Layers | None,
    workspace: Workspace,
    views: Array,
    keys: Array,
) -> int:
    """Make the move that is due in each of some rows, and go on. Return how many rows then wait for Python.

    Those move to the front of `rows`, and their views and keys are written.
    """
    choices, waiting = reserve(Choices), 0
    for place in range(len(rows)):
        row, move = rows[place], due[place]
        state = states[row]
        while True:
            if move != NO_MOVE_YET:
                _make(state, move)
            if state.to_move == NOBODY or (settling != NOBODY and is_settled(state, settling)):
                break
            policy = policies[state.to_move & 7]
            if policy == HEURISTIC:
                move = heuristic_move(state, weights)
            elif policy < HEURISTIC:
                move = inline_move(state, policy, rng_key_at(state, key, indices[row]), weights)
            elif policy == BY_BOOK:
                move = _move_by_book(state, rng_key_at(state, key, indices[row]), weights)
            elif policy == STOPS:
                break
            elif policy == ASKED or (policy == CHOOSES and forced_move(state) < 0):
                take_view(views[waiting], state, state.to_move)
                rows[waiting], keys[waiting], waiting = row, rng_key_at(state, key, indices[row]), waiting + 1
                break
            else:
                move = forced_move(state)
                if layers is not None:  # noqa: SIM102 (numba leaves the branch out only if this is its whole test)
                    if move < 0:
                        view = clone(state)
                        hide(view, state.to_move)
                        compute_logits(view, layers, workspace, choices)
                        move = rollout_choice(view, choices, blurs[state.to_move & 7])
    return waiting


def play_on(
    states: Array,
    movers: Sequence[Mover],
    weights: Weights,
    *,
    rows: Array | None = None,
    due: Array | None = None,
    key: int = 0,
    indices: Array | None = None,
    settling: int = NOBODY,
) -> None:
    """Play some deals on in place, until each is over or waits for a seat that STOPS.

    Args:
        states: Whole deals.
        movers: By seat.
        weights: The heuristic's.
        rows: The order in which to take the deals. A network is quicker on a deal that is like the one before.
        due: For each of those, a first move or NO_MOVE_YET.
        key: Seeds the movers, together with a row's entry in `indices`, which by default is its number.
        indices: Rows with the same entry meet the same random numbers.
        settling: A seat. A deal stops as soon as its payoff is known.
    """
    indices = np.arange(len(states)) if indices is None else indices
    rows = np.arange(len(states)) if rows is None else rows
    due = np.full(len(rows), NO_MOVE_YET) if due is None else due
    network = next((mover.network for mover in movers if mover.network), None)
    policies = np.array([_NETWORK if network and mover.network is network else mover.policy for mover in movers])
    asked = [seat for seat, policy in enumerate(policies.tolist()) if policy in (ASKED, CHOOSES)]
    views, keys = empty_records(len(rows) if asked else 0, states.dtype), np.empty(len(rows) if asked else 0, np.int64)
    how = policies, np.array([mover.blur for mover in movers], float), settling, key, indices, weights
    layers, workspace = network or NO_NETWORK
    while waiting := _play_on(states, rows, due, *how, layers, workspace, views, keys):
        rows, due, seats = rows[:waiting], due[:waiting], views["viewer"][:waiting]
        for ask in dict.fromkeys(movers[seat].ask for seat in asked):
            assert ask is not None
            if len(own := np.flatnonzero(np.array([mover.ask is ask for mover in movers])[seats])):
                due[own] = ask(views.take(own), keys[own], rows[own])


@inlined
def _value(end: State, seat: int, measure: int) -> float:
    if measure == MATCH_VALUE:
        return match_value(end, seat)
    return lead_over_table(end, seat) if measure == LEAD else final_value(end, seat)


@kernel
def _write_payoffs(ends: Array, starts: Array, measure: int, payoffs: Array) -> None:
    for row in range(len(ends)):
        end, start = ends[row], starts[0]
        payoffs[row] = payoff(end, start)
        if measure != FINAL_VALUE:
            payoffs[row] = _value(end, start.to_move, measure) + (payoffs[row] - final_value(end, start.to_move))


def payoffs_of(ends: Array, start: Array, measure: int = FINAL_VALUE) -> Array:
    """Return the game's `payoff` of some deals for the mover in `start`, an array that begins with an earlier state.

    Another `measure` takes the place of the final value in it, and leaves the tie-break.
    """
    _write_payoffs(ends, start, measure, payoffs := np.empty(len(ends)))
    return payoffs


@kernel
def _write_results(ends: Array, seat: int, measure: int, values: Array, successes: Array) -> None:
    for row in range(len(ends)):
        values[row], successes[row] = _value(ends[row], seat, measure), outcome(ends[row], seat) > 0


def results_of(ends: Array, seat: int, measure: int = FINAL_VALUE) -> tuple[Array, Array]:
    """Return what some finished deals are worth to a seat, and whether it has won each."""
    values, successes = np.empty((2, len(ends)))
    _write_results(ends, seat, measure, values, successes)
    return values, successes
