"""How the built-in agents play Ascenseur."""

from . import policy  # noqa: F401 (it implements the contract)
from .features import WEIGHTS_FILE

__all__ = ["WEIGHTS_FILE"]
