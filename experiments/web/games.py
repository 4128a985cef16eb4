"""The games that have pages."""

from functools import lru_cache

from tricklab.simulator import Game

from .ascenseur import AscenseurFace
from .face import GameFace, Json
from .skat import SkatFace

FACES: dict[str, GameFace] = {face.kind.name: face for face in (SkatFace(), AscenseurFace())}


@lru_cache(maxsize=256)
def guide_to(game: Game) -> Json:
    """Return the figures of the rules page for a rule set. Every move at a table asks for them."""
    return FACES[game.name].guide(game)
