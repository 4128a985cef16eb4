"""Who plays: the `Agent` contract, the built-in agents by name, and the parts of which a search is made."""

from . import solver
from .adapters.exporting import OnnxInputs, export_onnx, onnx_inputs
from .adapters.policy import PolicyAgent
from .core.agent import Agent, AgentError
from .games.ascenseur.odds import one_card_odds
from .games.skat.pimc import PIMC
from .loading import load_agent, load_belief
from .neural.agent import Learned
from .neural.learned_belief import LearnedBelief
from .neural.policy_belief import PolicyBelief
from .neural.search_settings import SearchSettings
from .playouts import play_on, play_out, playout_payoffs
from .programs.external import External
from .search.belief import Belief
from .search.candidates import candidate_moves
from .search.ismcts import ISMCTS
from .strangers import families
from .tabular import TabularAgent

__all__ = [
    "ISMCTS",
    "PIMC",
    "Agent",
    "AgentError",
    "Belief",
    "External",
    "Learned",
    "LearnedBelief",
    "OnnxInputs",
    "PolicyAgent",
    "PolicyBelief",
    "SearchSettings",
    "TabularAgent",
    "candidate_moves",
    "export_onnx",
    "families",
    "load_agent",
    "load_belief",
    "one_card_odds",
    "onnx_inputs",
    "play_on",
    "play_out",
    "playout_payoffs",
    "solver",
]
