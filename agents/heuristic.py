"""The club player."""

from tricklab.simulator import Game
from tricklab.simulator.compiled.jit import kernel
from tricklab.simulator.compiled.struct import Array

from . import ascenseur, skat
from .base import CompiledAgent
from .contract import heuristic_move
from .weights import Weights

WEIGHTS_FILES = {"skat": skat.WEIGHTS_FILE, "ascenseur": ascenseur.WEIGHTS_FILE}


@kernel
def _choose_by_rule(views: Array, weights: Weights, moves: Array) -> None:
    for row in range(len(views)):
        moves[row] = heuristic_move(views[row], weights)


class Heuristic(CompiledAgent):
    """Plays by a club player's rules of thumb, without looking ahead and without dice."""

    def _choose(self, game: Game, views: Array, keys: Array, moves: Array) -> None:
        _choose_by_rule(views, WEIGHTS_FILES[game.name].weights, moves)
