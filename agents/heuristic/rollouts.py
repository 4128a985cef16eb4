"""Rollouts, with the heuristic as the default policy."""

from tricklab.simulator.compiled.jit import inlined
from tricklab.simulator.core.contract import apply
from tricklab.simulator.core.state import NOBODY, State

from ..core.contract import heuristic_move, is_settled
from ..core.weights import Weights


@inlined
def play_out(state: State, move: int, weights: Weights) -> None:
    """Make a move, and let the heuristic make the rest, until the mover's payoff is known."""
    seat = state.to_move
    while True:
        apply(state, move)
        if state.to_move == NOBODY or is_settled(state, seat):
            return
        move = heuristic_move(state, weights)
