"""Playing a deal out, and judging the end."""

from tricklab.simulator.compiled.jit import inlined, inner
from tricklab.simulator.contract import apply, score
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


@inner
def lead_over_table(state: State, seat: int) -> float:
    """A seat's score less the mean of the others'. A Skat defender's own classic score is always 0."""
    lead = 0.0
    for other in range(state.players):
        lead += score(state, other) * (1.0 if other == seat else -1.0 / (state.players - 1))
    return lead
