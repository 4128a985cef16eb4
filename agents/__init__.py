"""Who plays: the `Agent` contract, the built-in agents by name, and the exact tools that they stand on."""

from . import solver
from .ascenseur.odds import one_card_odds
from .base import Agent, AgentError
from .external import External
from .ismcts import ISMCTS
from .learned.agent import Learned
from .loading import load_agent
from .policy import PolicyAgent
from .skat.pimc import PIMC

__all__ = [
    "ISMCTS",
    "PIMC",
    "Agent",
    "AgentError",
    "External",
    "Learned",
    "PolicyAgent",
    "load_agent",
    "one_card_odds",
    "solver",
]
