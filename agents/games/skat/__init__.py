"""How the built-in agents play Skat."""

from pathlib import Path

from ...core.registry import GameSupport, register_support
from . import blunders, clues, network_inputs, policy, search, timid  # noqa: F401 (they implement the contract)
from .book import FAMILIES
from .features import WEIGHTS_FILE
from .open_cards import open_card_leads
from .pimc import PIMC, FirstPIMC, compile_solver
from .training_spec import SEARCH_SPEC, TRAINING_SPEC

register_support(
    "skat",
    GameSupport(
        lambda: WEIGHTS_FILE.weights,
        TRAINING_SPEC,
        SEARCH_SPEC,
        Path(__file__).with_name("weights-v1.npy"),
        {"pimc": PIMC, "pimc@1": FirstPIMC},
        open_card_leads,
        compile_solver,
        FAMILIES,
    ),
)
