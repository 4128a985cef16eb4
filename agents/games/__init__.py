"""A folder for each game, with its heuristic and all else that the built-in agents must know of it."""

from . import ascenseur, skat  # noqa: F401 (importing them registers them)
