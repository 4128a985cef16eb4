"""How the built-in agents play Ascenseur."""

from ...core.registry import GameSupport, register_support
from . import blunders, policy, timid  # noqa: F401 (they implement the contract)
from .features import WEIGHTS_FILE
from .training_spec import TRAINING_SPEC

register_support("ascenseur", GameSupport(lambda: WEIGHTS_FILE.weights, TRAINING_SPEC))
