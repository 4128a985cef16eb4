"""Playing a deal out."""

from tricklab.simulator.compiled.jit import inlined
from tricklab.simulator.contract import apply
from tricklab.simulator.state import NOBODY, State

from .contract import heuristic_move
from .weights import Weights


@inlined
def play_out(state: State, move: int, weights: Weights) -> None:
    """Make a move, and let the heuristic make all the rest."""
    while True:
        apply(state, move)
        if state.to_move == NOBODY:
            return
        move = heuristic_move(state, weights)
