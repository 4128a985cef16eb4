"""The points of a learning curve."""

from pathlib import Path
from typing import Any

from tricklab.agents.core.agent import Agent
from tricklab.agents.neural.agent import Learned

from ..exact.measure import measured
from ..exact.policies import Asked
from ..exact.tree import Tree
from ..tournaments.run import lead_of
from .config import RunConfig
from .opponents import takes_all_other_seats

HELD_OUT = 2**63  # added to the seed of the evaluations; the tables' seeds lie below it


class Evaluation:
    """Measures a run's networks, on deals that it never trains on."""

    def __init__(self, config: RunConfig) -> None:
        self._config, is_exact = config, config.settings.nash_conv
        self._tree = Tree(config.game, None, str(config.reward), is_symmetric=False) if is_exact else None

    def of(self, file: Path) -> dict[str, dict[str, float]]:
        """Return the figures of the network in a file, by rival."""
        exact = {} if self._tree is None else {"nash_conv": _nash_conv(self._tree, file)}
        return {rival: found | exact for rival, found in _leads(Learned(file), self._config).items()}


def _nash_conv(tree: Tree, file: Path) -> float:
    """Return the exact NashConv of a network that draws its moves, as it does under PPO."""
    return measured(tree, [Asked(Learned(file, temperature=1), tree.game, seed=0)] * tree.game.seats).nash_conv


def in_words(rival: str, found: dict[str, float]) -> str:
    """Return the figures against one rival as a run prints them."""
    words = f"{found['lead']:+z.2f} over {rival} ({found['low']:+z.2f} to {found['high']:+z.2f})"
    words += f", {found['match_wins']:.1%} of matches won" if "match_wins" in found else ""
    return words + (f", NashConv {found['nash_conv']:.3f}" if "nash_conv" in found else "")


def _leads(agent: Agent, config: RunConfig) -> dict[str, dict[str, float]]:
    """Play an agent against each rival. One that trains alone among opponents also meets those, and sits alone."""
    game, settings, is_alone = config.game, config.settings, takes_all_other_seats(config.opponents, config.game)
    rivals: dict[str, Any] = {
        name if x.league else x.name: x.agents[name] for x in config.opponents if is_alone for name in x.agents
    }
    rivals |= {rival: rival for rival in settings.rivals if rival not in rivals}
    match: dict[str, Any] = {"seed": HELD_OUT + config.seed % HELD_OUT, "workers": config.threads, "progress": False}
    if config.episode == "match":
        match["matches"] = max(settings.evaluation_deals // game.match_length, 2)
    else:
        match["deals"] = settings.evaluation_deals
    return {
        name: lead_of(agent, rival, game=game, is_alone=is_alone, **match)
        for name, rival in (rivals or {"heuristic": "heuristic"}).items()
    }
