"""Compiles the kernels of exact answers ahead of their use."""

from tricklab.simulator import Ascenseur, Game

from .cfr import solve_game
from .measure import exploitability


def compile_exact(game: Game) -> None:
    """Compile them for a game, or load them from the cache. Only Ascenseur can be small enough."""
    if isinstance(game, Ascenseur):
        tiny = Ascenseur(players=2, suits=1, ranks=3)
        exploitability(tiny, [solve_game(tiny, iterations=1, progress=False), "random"], progress=False)
