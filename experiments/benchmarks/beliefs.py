"""How well the built-in beliefs place the hidden cards, in games of the validation families."""

from tricklab.agents import families, play_on
from tricklab.simulator import Deal, Game

from ..analysis.belief_scores import score_beliefs
from .strangers import DEALS_AT_ONCE, members_for
from .strength import TABLES, blocks_of
from .timing import Row, scaled

_BELIEFS = ["net", "uniform", "auction", "heuristic", "policy"]
_DEALS, _WORLDS, _SEED = 6 * DEALS_AT_ONCE, 1024, 1231
_SHOWN = "log_likelihood", "low", "high", "gain", "gain_low", "gain_high"


def _games(game: Game, deals: int) -> list[Deal]:
    found: list[Deal] = []
    for number, family in enumerate(families(game, "validation")):
        for block in blocks_of(deals, DEALS_AT_ONCE, number * deals):
            play_on(batch := game.batch(block, _SEED, TABLES[game]), members_for(game, family, block), _SEED)
            found += batch
    return found


def bench_beliefs(scale: float = 1.0) -> list[Row]:
    """A scale below 1 shortens the run. It scores one position of each deal."""
    return [
        {"name": f"{game.name}-{row['belief']}"} | {name: row[name] for name in _SHOWN}
        for game in TABLES
        for row in score_beliefs(
            _games(game, scaled(_DEALS, scale)), _BELIEFS, None, 1, scaled(_WORLDS, scale), _SEED, True
        ).rows()
    ]
