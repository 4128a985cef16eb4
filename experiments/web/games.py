"""The games that have pages."""

from .ascenseur import AscenseurFace
from .face import GameFace
from .skat import SkatFace

FACES: dict[str, GameFace] = {face.kind.name: face for face in (SkatFace(), AscenseurFace())}
