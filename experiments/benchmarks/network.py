"""What a decision of the shipped networks costs, with and without search, on one core."""

from collections.abc import Sequence

import numpy as np

from tricklab.agents import load_agent
from tricklab.simulator import DiceBatch, View, ViewBatch

from .timing import SETTINGS, Row, Setting, Work, scaled, timed_row

_SEARCHED_SHARE = 100  # `hard` takes one in so many of the views


def _real_decisions(setting: Setting, deals: int) -> list[View]:
    """Those with more than one legal move in the heuristic's self-play, each from another deal than the last."""
    batch, agent = setting.game.batch(deals, 0, setting.cards), load_agent("heuristic", setting.game)
    found: list[View] = []
    while not batch.is_over:
        rows, views, dice = batch.waiting()
        found += [views[row] for row in np.flatnonzero(views.masks().sum(axis=1) > 1).tolist()]
        batch.play(rows, agent.act_codes(views, dice))
    return found


def _deciding(name: str, views: Sequence[View]) -> Work:
    agent, batch, keys = load_agent(name, views[0].game), ViewBatch.of(views), DiceBatch(np.arange(len(views)))
    return lambda: len(agent.act_codes(batch, keys))


def bench_network(scale: float = 1.0) -> list[Row]:
    """A scale below 1 shortens the run."""
    rows = []
    for setting in SETTINGS:
        views, name = _real_decisions(setting, scaled(500, scale)), setting.game.name
        rows.append(timed_row(f"{name}-network-decisions", _deciding("net", views), _deciding("heuristic", views)))
        rows.append(timed_row(f"{name}-hard-decisions", _deciding("hard", views[::_SEARCHED_SHARE])))
    return [row | {"microseconds": 1e6 / row["value"]} for row in rows]
