"""What the search of `hard` adds to `net` against opponents that it has no model of.

Each of the two sits alone at a table of the rival, and plays the same deals from every seat.
"""

import numpy as np

from tricklab.agents import Agent, load_agent
from tricklab.simulator import Ascenseur, DealBatch, Game, Skat
from tricklab.simulator.compiled.struct import Array

from ..support.terminal import progress_bar
from ..tournaments.ratings import RunningMoments
from .timing import Row, scaled

_TABLES = (Skat(scoring="seeger"), None, 1500), (Ascenseur(), 10, 1000)  # the game, its cards and the deals
_RIVALS = "net@1", "dmc@1", "timid@1"
_SEED, _DEALS_AT_ONCE = 1229, 50


def _leads(batch: DealBatch, bot: Agent, rival: Agent, seat: int) -> Array:
    """Play a batch with the bot in one seat. Return for each deal its score less the mean of the others'."""
    own = np.full(len(batch), 1 << seat)
    while not batch.is_over:
        for agent, seats in (bot, own), (rival, ~own):
            rows, views, dice = batch.waiting(seats)
            batch.play(rows, agent.act_codes(views, dice))
    scores = batch.scores
    return np.asarray(scores[:, seat] - np.delete(scores, seat, axis=1).mean(axis=1))


def _rows(game: Game, cards: int | None, deals: int, name: str) -> list[Row]:
    rival, bots = load_agent(name, game), [load_agent(bot, game) for bot in ("net", "hard")]
    leads = RunningMoments(3)
    with progress_bar(f"{game.name}, {name}", deals, True) as advance:
        for first in range(0, deals, _DEALS_AT_ONCE):
            some = range(deals)[first : first + _DEALS_AT_ONCE]
            net, hard = (
                np.mean([_leads(game.batch(some, _SEED, cards), bot, rival, seat) for seat in range(game.seats)], 0)
                for bot in bots
            )
            leads.add(np.column_stack([net, hard, hard - net]))
            advance(len(some))
    return [
        {"name": f"{game.name}-{what}", "rival": name, "value": lead, "low": low, "high": high, "deals": deals}
        for what, (lead, low, high) in zip(("net", "hard", "search-adds"), leads.intervals(), strict=True)
    ]


def bench_strangers(scale: float = 1.0) -> list[Row]:
    """A scale below 1 shortens the run."""
    matches = [(game, cards, scaled(deals, scale), rival) for game, cards, deals in _TABLES for rival in _RIVALS]
    return [row for match in matches for row in _rows(*match)]
