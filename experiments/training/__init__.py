"""Training. Most names here are for writing a method of your own, and need torch: see docs/how-to/own-networks.md.

Read `ppo` first, and then `dmc` and `imitation`: each is a loss on a `minibatch`. `learner` optimises it on what
`sources` or `demonstrations` collect, and `loop` runs that. `tables` is where the games are played.
"""

from typing import TYPE_CHECKING

from ..support.lazy import lazy_names

if TYPE_CHECKING:
    from .algorithm import Algorithm, Schedule
    from .dmc import DMC
    from .imitation import Imitation
    from .league import League
    from .minibatch import Minibatch
    from .ppo import PPO

__all__ = ["DMC", "PPO", "Algorithm", "Imitation", "League", "Minibatch", "Schedule"]

__getattr__ = lazy_names(
    __name__,
    {
        ".algorithm": "Algorithm Schedule",
        ".dmc": "DMC",
        ".imitation": "Imitation",
        ".league": "League",
        ".minibatch": "Minibatch",
        ".ppo": "PPO",
    },
)
