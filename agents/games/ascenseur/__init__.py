"""How the built-in agents play Ascenseur."""

from pathlib import Path

from ...core.registry import GameSupport, register_support
from . import blunders, certainties, clues, policy, timid  # noqa: F401 (they implement the contract)
from .book import FAMILIES
from .features import WEIGHTS_FILE
from .training_spec import SEARCH_SPEC, TRAINING_SPEC

register_support(
    "ascenseur",
    GameSupport(
        lambda: WEIGHTS_FILE.weights,
        TRAINING_SPEC,
        SEARCH_SPEC,
        Path(__file__).with_name("weights-v1.npy"),
        families=FAMILIES,
    ),
)
