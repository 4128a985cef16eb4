"""Our CFR beside OpenSpiel's CFR+ in C++, on its own `oh_hell` for three with two suits of four and one trick."""

import statistics
import time
from functools import partial
from typing import Any

from tricklab.simulator import Ascenseur

from ..exact.cfr import solve_game
from .timing import Row, has_open_spiel

_NASH_CONV, _TURNS, _TIMED_ITERATIONS = 0.01, 5, 1000


def _nodes(state: Any) -> int:
    return 1 + sum(_nodes(state.child(action)) for action in state.legal_actions())


def _theirs(ranks: int) -> dict[str, float]:
    """Its measurements of NashConv are not timed, though ours are."""
    import pyspiel

    parameters = {"players": 3, "num_suits": 2, "num_cards_per_suit": ranks, "num_tricks_fixed": 1}
    began, game = time.perf_counter(), pyspiel.load_game("oh_hell", parameters)
    solver, iterations, iterating = pyspiel.CFRPlusSolver(game), 0, 0.0
    building = time.perf_counter() - began
    while not iterations or pyspiel.nash_conv(game, solver.average_policy()) > _NASH_CONV:
        began = time.perf_counter()
        solver.evaluate_and_update_policy()
        iterations, iterating = iterations + 1, iterating + time.perf_counter() - began
    return _figures(building + iterating, iterations, _nodes(game.new_initial_state()), iterating / iterations)


def _figures(seconds: float, iterations: int, nodes: int, per_iteration: float) -> dict[str, float]:
    return {
        "milliseconds": 1e3 * seconds,
        "iterations": iterations,
        "nodes": nodes,
        "nodes-a-second": nodes / per_iteration,
    }


def _ours(ranks: int) -> dict[str, float]:
    game = Ascenseur(players=3, suits=2, ranks=ranks, per_trick_on_miss=1)  # which scores as theirs does
    solve, times = partial(solve_game, game, 1, algorithm="cfr+", reward="score", progress=False), []
    for _ in range(_TURNS + 1):  # the first compiles
        began, solution = time.perf_counter(), solve(nash_conv=_NASH_CONV)
        times.append(time.perf_counter() - began)
    seconds = solve(iterations=_TIMED_ITERATIONS + 1).curve.seconds
    per_iteration = (seconds.iloc[-1] - seconds.iloc[0]) / _TIMED_ITERATIONS
    return _figures(statistics.median(times[1:]), solution.iterations, solution.nodes, per_iteration)


def bench_exact(ranks: int = 4) -> list[Row]:
    """Both run CFR+ until they reach the NashConv. Ours needs too few iterations to time one, so it then runs more."""
    ours, theirs = _ours(ranks), _theirs(ranks) if has_open_spiel() else {}
    rows = [{"name": name, "value": value, "baseline": theirs.get(name), "ratio": None} for name, value in ours.items()]
    if theirs:
        rows[0]["ratio"] = theirs["milliseconds"] / ours["milliseconds"]
        rows[-1]["ratio"] = ours["nodes-a-second"] / theirs["nodes-a-second"]
    return rows
