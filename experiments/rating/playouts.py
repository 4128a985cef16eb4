"""Playouts by the heuristic with some noise, so that the same cards are played in several sensible ways."""

import numpy as np

from tricklab.agents.core.contract import describe_moves
from tricklab.agents.core.move_list import MoveList, dot
from tricklab.agents.core.weights import Weights
from tricklab.simulator.compiled.bits import lowest, without_lowest
from tricklab.simulator.compiled.jit import inlined, outlined
from tricklab.simulator.compiled.rng import Rng, random_fraction
from tricklab.simulator.compiled.struct import reserve
from tricklab.simulator.core.contract import apply, legal_word
from tricklab.simulator.core.state import NOBODY, State


@inlined
def noisy_choice(move_list: MoveList, weights: Weights, noise: float, rng: Rng) -> int:
    """Return the listed move with the highest merit, after up to `noise` has been added to each."""
    best, best_merit = 0, -np.inf
    for place in range(move_list.listed):
        merit = dot(move_list.features[place], weights.rows[move_list.row]) + noise * random_fraction(rng)
        best, best_merit = (place if merit > best_merit else best), max(merit, best_merit)
    return move_list.moves[best]


@outlined
def play_cards(state: State, weights: Weights, noise: float, rng: Rng) -> None:
    """Finish a deal in which only cards remain to be played."""
    move_list = reserve(MoveList)
    while state.to_move != NOBODY:
        cards = legal_word(state, 0)
        if without_lowest(cards):
            move_list.listed = 0
            describe_moves(state, move_list)
            apply(state, noisy_choice(move_list, weights, noise, rng))
        else:
            apply(state, lowest(cards))
