"""Opponents that never change, so that a lead over them means the same in every release.

`dmc@1` and `timid@1` are the strangers. No shipped network is trained against them, and no search models them.
"""

from tricklab.simulator import Game
from tricklab.simulator.compiled.jit import kernel
from tricklab.simulator.compiled.struct import Array
from tricklab.simulator.support.errors import switch

from .core.agent import Agent, CompiledAgent
from .core.contract import timid_move
from .core.registry import AtVersion1
from .heuristic.agents import Heuristic
from .neural.agent import Shipped
from .search.ismcts import ISMCTS
from .search.monte_carlo import MonteCarlo


class FirstHeuristic(AtVersion1, Heuristic):
    """`heuristic@1`."""


class FirstMonteCarlo(AtVersion1, MonteCarlo):
    """`mc@1`."""


class FirstISMCTS(AtVersion1, ISMCTS):
    """`ismcts@1`."""


class FirstNet(Shipped):
    """`net@1`: the network of the first release."""

    _name = "net@1"


class SecondNet(Shipped):
    """`net@2`: the network of the second release. As it did there, it sees a jump in a Skat auction, and is fooled.

    With `sees_jumps=false` it is shown each bid as if that had been reached step by step.
    """

    _name = "net@2"

    def __init__(self, temperature: float = 0.0, sees_jumps: bool = True) -> None:
        super().__init__(temperature)
        self._sees_jumps = switch("sees_jumps", sees_jumps)


class StrangeNet(Shipped):
    """`dmc@1`: a network from Deep Monte Carlo."""

    _name = "dmc@1"


@kernel
def _choose_timidly(views: Array, moves: Array) -> None:
    for row in range(len(views)):
        moves[row] = timid_move(views[row])


class Timid(CompiledAgent):
    """`timid@1`: plays by a beginner's book rules, and bids only on good hands."""

    version = "1"

    def _choose(self, game: Game, views: Array, keys: Array, moves: Array) -> None:
        _choose_timidly(views, moves)


YARDSTICKS: dict[str, type[Agent]] = {
    "heuristic@1": FirstHeuristic,
    "mc@1": FirstMonteCarlo,
    "ismcts@1": FirstISMCTS,
    "net@1": FirstNet,
    "net@2": SecondNet,
    "dmc@1": StrangeNet,
    "timid@1": Timid,
}
