"""The one table of what each game adds to analysis."""

from tricklab.simulator import Game

from .adviser import Adviser
from .skat_adviser import SkatAdviser

ADVISERS: dict[str, Adviser] = {"skat": SkatAdviser()}


def adviser_for(game: Game) -> Adviser:
    """Return a game's adviser, or the plain one."""
    return ADVISERS.get(game.name, Adviser())
