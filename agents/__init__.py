"""Who plays: the `Agent` contract, and the built-in agents by name."""

from .base import Agent, AgentError
from .loading import load_agent
from .policy import PolicyAgent

__all__ = ["Agent", "AgentError", "PolicyAgent", "load_agent"]
