"""How the built-in agents play Skat."""

from ...core.registry import GameSupport, register_support
from . import network_inputs, policy, search  # noqa: F401 (they implement the contract)
from .features import WEIGHTS_FILE
from .pimc import PIMC, compile_solver, open_card_leads
from .training_spec import TRAINING_SPEC

register_support(
    "skat", GameSupport(lambda: WEIGHTS_FILE.weights, TRAINING_SPEC, {"pimc": PIMC}, open_card_leads, compile_solver)
)
