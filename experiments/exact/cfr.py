"""Counterfactual regret minimisation with alternating updates: CFR+ (Tammelin, 2014), and discounted CFR (Brown and
Sandholm, 2019).
"""

from __future__ import annotations

import time
from collections.abc import Iterator
from functools import cached_property
from itertools import count
from typing import TYPE_CHECKING

import numpy as np

from tricklab.agents import TabularAgent
from tricklab.simulator import Game
from tricklab.simulator.compiled.struct import Array
from tricklab.simulator.support.errors import one_of, real_number, whole_number

from ..support.terminal import status_line
from .passes import match_regrets, write_reaches, write_strategy
from .policies import policy_table
from .tree import MAX_ENDINGS, Tree

if TYPE_CHECKING:
    import pandas as pd

ALGORITHMS = "dcfr", "cfr+"
_GROWTH = 1.1  # of the iterations between two measurements


class Solution(TabularAgent):
    """The agent that `solve_game` returns. It plays the average strategy of counterfactual regret minimisation.

    Attributes:
        nash_conv: Its distance from an equilibrium: the sum of what each seat could gain by a best response, in reward
            per deal.
        values: Each seat's expected reward if all seats play this strategy.
        iterations: How many iterations were run.
        nodes: The number of decision nodes and terminal nodes in the game's tree.
    """

    label = "solution"

    def __init__(self, tree: Tree, strategy: Array, course: list[tuple[int, float, float]], limit: int) -> None:
        super().__init__(*tree.table_of(strategy))
        self.iterations, _, self.nash_conv = course[-1]
        self.values: list[float] = tree.values(strategy).own.tolist()
        self.nodes, self._course, self._limit, self._asked_cards = tree.nodes, course, limit, tree.asked_cards

    @property
    def curve(self) -> pd.DataFrame:
        """The convergence, as the `nash_conv` after more and more `iterations`, with the `seconds` since the start."""
        import pandas as pd

        return pd.DataFrame(self._course, columns=["iterations", "seconds", "nash_conv"])

    @cached_property
    def table(self) -> pd.DataFrame:
        """Its probability for every move, as `policy_table` gives them."""
        return policy_table(self.game, self, cards=self._asked_cards, max_endings=self._limit)

    def __getstate__(self) -> dict[str, object]:
        """Its timings and its table have no bearing on its moves, and so none on its identity in a tournament."""
        return {name: value for name, value in vars(self).items() if name != "table"} | {"_course": []}

    def __repr__(self) -> str:
        return f"<Solution of {self.game!r} for hands of {self.cards}: NashConv {self.nash_conv:.3g}>"


def _iterations(tree: Tree, algorithm: str) -> Iterator[Array]:
    """Yield after each iteration the weighted sum of the strategies so far, as their sequences' reaches."""
    regrets, values, sums, strategy = np.zeros((4, len(tree.sequences)))
    write_strategy(tree.sets, regrets, strategy)
    reaches = tree.reaches(strategy)
    for done in count(1):
        kept, power = ((1.0, 0.0), 1) if algorithm == "cfr+" else ((done**1.5 / (done**1.5 + 1), 0.5), 2)
        for seat in range(tree.game.seats):
            tree.write_values(reaches, seat, values)
            match_regrets(tree.sets, seat, values, kept[0], kept[1], regrets, strategy)
            write_reaches(tree.sets, strategy, seat, reaches)
        sums += done**power * reaches
        yield sums


def solve_game(
    game: Game,
    cards: int | None = None,
    *,
    iterations: int = 1000,
    nash_conv: float = 0.0,
    algorithm: str = "dcfr",
    reward: str = "lead",
    max_endings: int = MAX_ENDINGS,
    progress: bool = True,
) -> Solution:
    """Solve a small game by counterfactual regret minimisation (CFR), and return the average strategy as an agent.

    CFR is sure to converge to an equilibrium only for two players and the reward "lead", so check the result's
    `nash_conv`. docs/how-to/exact.md says which games are small enough.

    Args:
        game: The rule set.
        cards: The size of the hands; by default it is the largest round of the schedule.
        iterations: The most iterations to run.
        nash_conv: Stop early once the strategy's NashConv is at or below this. With 0, all iterations are run.
        algorithm: "dcfr" for discounted CFR, or "cfr+".
        reward: "lead", "score" or "win", as in the environments.
        max_endings: The most terminal nodes that the game's tree may have; 50 million by default. Each takes 8 bytes
            for each seat.
        progress: Whether to show the progress in a terminal or a notebook.

    Raises:
        InvalidInput: The game is too large.

    Example:
        >>> from tricklab.simulator import Ascenseur
        >>> solve_game(Ascenseur(players=2, suits=2, ranks=3), cards=2).nash_conv < 0.01
        True
    """
    iterations, wanted = whole_number("iterations", iterations, 1, 10**9), real_number("nash_conv", nash_conv, 0, 10**6)
    algorithm, began = one_of("algorithm", algorithm, ALGORITHMS), time.perf_counter()
    tree = Tree(game, cards, reward, is_symmetric=True, progress=progress, limit=max_endings)
    average, course = np.ones(len(tree.sequences)), list[tuple[int, float, float]]()
    with status_line(progress) as show:
        for done, sums in enumerate(_iterations(tree, algorithm), 1):
            if done == iterations or not course or done >= _GROWTH * course[-1][0]:
                write_strategy(tree.sets, sums, average)
                own, best, _ = tree.values(average)
                course.append((done, time.perf_counter() - began, reached := float((best - own).clip(min=0).sum())))
                show(done / iterations, f"{done:,} iterations, NashConv {reached:.3g}")
                if done == iterations or (wanted and reached <= wanted):
                    break
    return Solution(tree, average, course, max_endings)
