"""How the built-in agents play Skat."""

from . import network_inputs, policy, search  # noqa: F401 (they implement the contract)
from .features import WEIGHTS_FILE

__all__ = ["WEIGHTS_FILE"]
