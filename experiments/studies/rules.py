"""What rules do to a game, from the tournaments of an experiment file."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import ndtri

from tricklab.simulator import InvalidInput
from tricklab.simulator.support.files import FilePath

from ..tournaments.files import results_of
from ..tournaments.result import TournamentResult
from .estimates import estimate

_SURE = 0.95  # the chance with which the better player is to be ahead


def _seats(result: TournamentResult, label: str) -> pd.DataFrame:
    """The seats of one agent, each with its score less that of the next seat that the other agent has."""
    games, players = result.games, result.game.players
    scores = games[[f"score_{seat}" for seat in range(players)]].to_numpy(float)
    is_own = games[[f"agent_{seat}" for seat in range(players)]].to_numpy() == label
    parts = []
    for seat in range(result.game.seats):
        rival = (seat + np.argmin(np.roll(is_own, -seat, axis=1), axis=1)) % players
        own = {"deal": games["match" if "match" in games else "deal"]}
        own["edge"] = pd.Series(scores[:, seat] - scores[np.arange(len(games)), rival])
        if "declarer" in games:
            declares = games.declarer == seat
            own |= {
                "declares": declares,
                "bid": games.bid.where(declares),
                "wins": games.won.astype(float).where(declares),
            }
        else:
            own |= {"bet": games[f"bet_{seat}"], "wins": games[f"bet_{seat}"] == games[f"tricks_{seat}"]}
        parts.append(pd.DataFrame(own)[is_own[:, seat]])
    return pd.concat(parts, ignore_index=True)


def _measures(result: TournamentResult) -> Iterator[tuple[str, Any]]:
    if len(result.pairs) != 1:
        raise InvalidInput("each tournament must be of two agents, the stronger first")
    (pair,) = result.pairs.to_dict("records")
    seats, leads = _seats(result, pair["a"]), np.array([pair["diff"], pair["low"], pair["high"]])
    seats["square"] = (seats.edge - seats.edge.mean()) ** 2
    found = {name: estimate(seats, name).iloc[0, :3].to_numpy(float) for name in seats.columns.drop(["deal", "edge"])}
    swing = np.sqrt(found.pop("square").clip(0))
    yield from found.items()
    yield from (("swing", swing), ("lead", leads))
    with np.errstate(divide="ignore"):
        yield "deals", (ndtri(_SURE) * swing[0] / leads[[0, 2, 1]].clip(0)) ** 2


def rule_effects(experiment: FilePath, workers: int | None = None) -> pd.DataFrame:
    """Play the tournaments of an experiment file, and measure how each rule set affects the stronger of two agents.

    Args:
        experiment: A TOML file as for `run_experiment`. Each tournament must have two agents, the stronger first.
        workers: The number of threads or processes; by default one for each core.

    Returns:
        A row for each tournament and `measure`, with its `mean` and a 95% interval from `low` to `high`. In Skat,
        "declares" is how often the stronger agent declares, "bid" its mean bid when it does, and "wins" how often it
        then wins. In Ascenseur, "bet" is its mean bet, and "wins" how often it makes the bet. "lead" is its lead in
        points per deal, and "swing" the standard deviation in one deal of its score less a rival's. "deals" is the
        number of deals after which it is ahead of that rival 19 times in 20.
    """
    rows = []
    for result in results_of(experiment, None, workers=workers, progress=False):
        rules = " ".join(name if value is True else f"{name}={value}" for name, value in result.game.options.items())
        rows += [(result.game.name, rules, measure, *values) for measure, values in _measures(result)]
    return pd.DataFrame(rows, columns=["game", "rules", "measure", "mean", "low", "high"])
