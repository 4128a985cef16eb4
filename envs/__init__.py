"""Gymnasium environments, and a batch for self-play. Importing this package registers the environments' ids.

The adapters for other libraries are `tricklab.envs.pettingzoo`, `tricklab.envs.sb3` and `tricklab.envs.openspiel`.
"""

import gymnasium

from .self_play import SelfPlay, SelfPlayStep
from .single import TrickEnv
from .vector import TrickVectorEnv

__all__ = ["SelfPlay", "SelfPlayStep", "TrickEnv", "TrickVectorEnv"]

_ENVIRONMENTS = {
    "Skat-v0": ("skat", "all"),
    "SkatBidding-v0": ("skat", "bids"),
    "SkatPlay-v0": ("skat", "cards"),
    "Ascenseur-v0": ("ascenseur", "all"),
    "AscenseurBetting-v0": ("ascenseur", "bids"),
    "AscenseurPlay-v0": ("ascenseur", "cards"),
}

for _name, (_game, _decides) in _ENVIRONMENTS.items():
    gymnasium.register(
        f"tricklab/{_name}",
        entry_point="tricklab.envs:TrickEnv",
        vector_entry_point="tricklab.envs:TrickVectorEnv",
        kwargs={"game": _game, "decides": _decides},
    )
