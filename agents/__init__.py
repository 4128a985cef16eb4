"""Who plays: the `Agent` contract, and the built-in agents by name."""

from .base import Agent, AgentError
from .loading import load_agent

__all__ = ["Agent", "AgentError", "load_agent"]
