"""What moves are worth, by the network's playings in worlds that fit a view."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from tricklab.agents.neural.agent import network_named
from tricklab.agents.neural.evaluator import NetworkEvaluator, distinct, results_of
from tricklab.simulator import Game, View
from tricklab.simulator.compiled.rng import root_key
from tricklab.simulator.compiled.struct import Array
from tricklab.simulator.model.internals import states_of
from tricklab.simulator.support.errors import whole_number
from tricklab.simulator.support.files import FilePath

from ..tournaments.ratings import margins

MIN_WORLDS, MAX_WORLDS = 64, 100_000
_BATCH, _FEWEST_BATCHES = 128, 4
_MOVES_KEPT, _HOPELESS = 6, 2.0  # beyond so many moves, one is dropped that trails by so many margins


def checked_worlds(worlds: int) -> int:
    """Check a user's number of sampled deals."""
    return whole_number("worlds", worlds, MIN_WORLDS, MAX_WORLDS)


def evaluator_for(game: Game, network: FilePath | None) -> NetworkEvaluator:
    """Return an evaluator of a user's network, or for None of `net`."""
    return NetworkEvaluator(game, network_named("net" if network is None else Path(network), game))


def interval(by_batch: Array) -> tuple[float, float, float]:
    """The mean and its interval. The worlds of a batch come from one pool, so only batches are independent."""
    known = by_batch[~np.isnan(by_batch)]
    mean, margin = float(known.mean()), float(margins(known.var(ddof=1), len(known)))
    return mean, mean - margin, mean + margin


def batches(
    evaluator: NetworkEvaluator, view: View, worlds: int, seed: int, reads_moves: bool = True
) -> Iterator[Array]:
    """Yield about `worlds` determinizations of a view, in independent batches."""
    number = max(worlds // _BATCH, _FEWEST_BATCHES)
    for batch in range(number):
        key = root_key(seed, f"batch {batch} of move {len(view.moves)}")
        yield evaluator.worlds(states_of(view), key, worlds // number, reads_moves)


def outcomes(evaluator: NetworkEvaluator, worlds: Array, moves: Array) -> Array:
    """Return each move's mean value, success and payoff in some worlds, by [kind, move]. The payoff breaks ties."""
    drawn, counts = distinct(worlds)
    ends, payoffs = evaluator.roll_out(drawn, moves)
    values, successes = (part.reshape(payoffs.shape) for part in results_of(ends, int(worlds[0]["to_move"])))
    return np.stack([values, successes, payoffs]) @ (counts / counts.sum())


def try_moves(evaluator: NetworkEvaluator, drawn: list[Array], moves: Array) -> Array:
    """`outcomes` for each batch, by [kind, move, batch]. NaN where a move had been dropped."""
    found, live = np.full((3, len(moves), len(drawn)), np.nan), np.arange(len(moves))
    for batch, worlds in enumerate(drawn):
        found[:, live, batch] = outcomes(evaluator, worlds, moves[live])
        if batch + 1 >= _FEWEST_BATCHES and len(live) > _MOVES_KEPT:
            values = found[0, live, : batch + 1]
            order = np.argsort(-values.mean(axis=1), kind="stable")
            deficits = values[order[0]] - values
            has_hope = deficits.mean(axis=1) < _HOPELESS * margins(deficits.var(axis=1, ddof=1), batch + 1)
            has_hope[order[:_MOVES_KEPT]] = True
            live = live[has_hope]
    return found
