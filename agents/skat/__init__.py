"""How the built-in agents play Skat."""

from . import hints, policy, search  # noqa: F401 (they implement the contract)
from .rows import WEIGHTS_FILE

__all__ = ["WEIGHTS_FILE"]
