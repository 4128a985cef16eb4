"""Compiles the trainer's kernels ahead of their use."""

from contextlib import closing

import numpy as np
import torch

from tricklab.agents.core.registry import heuristic_weights
from tricklab.agents.heuristic.agents import Heuristic
from tricklab.simulator import Game
from tricklab.simulator.model.encoding import Encoding

from .config import Settings
from .crew import Crew
from .demonstrations import FromAgent
from .interface import Interface
from .model import ActorCritic
from .objective import Objective
from .policy import Policy
from .ppo import PPO
from .roster import Roster
from .sources import Play
from .sparse import compile_layers


def compile_kernels(game: Game) -> None:
    """Compile the trainer's kernels for a game, or load them from the cache."""
    interface = Interface(game, Encoding(type(game), "compact"), heuristic_weights(game.name), has_features=False)
    settings, rng = Settings(width=8, depth=1, num_envs=1), np.random.default_rng(0)
    with torch.random.fork_rng(devices=[]), closing(Crew(1)) as crew:
        model = ActorCritic(Policy(interface, settings), None, torch.device("cpu"))
        Play(PPO(settings), interface, Objective(game), Roster([]), crew, rng).compile(model)
        FromAgent(interface, settings, Heuristic(), rng).compile(model)
    compile_layers()
