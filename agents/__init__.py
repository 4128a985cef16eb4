"""Who plays: the `Agent` contract, the built-in agents by name, and the exact tools that they stand on."""

from . import solver
from .adapters.exporting import OnnxInputs, export_onnx, onnx_inputs
from .adapters.policy import PolicyAgent
from .core.agent import Agent, AgentError
from .games.ascenseur.odds import one_card_odds
from .games.skat.pimc import PIMC
from .loading import load_agent
from .neural.agent import Learned
from .programs.external import External
from .search.ismcts import ISMCTS
from .tabular import TabularAgent

__all__ = [
    "ISMCTS",
    "PIMC",
    "Agent",
    "AgentError",
    "External",
    "Learned",
    "OnnxInputs",
    "PolicyAgent",
    "TabularAgent",
    "export_onnx",
    "load_agent",
    "one_card_odds",
    "onnx_inputs",
    "solver",
]
