"""The open-card solver's times, on deals that three heuristics have bid."""

import json
import sys
from statistics import mean, median
from typing import Any

import numpy as np

from tricklab.agents import load_agent
from tricklab.agents.solver.positions import read_position
from tricklab.simulator import DealBatch, Skat
from tricklab.simulator.games.skat.cards import GRAND, NULL
from tricklab.simulator.games.skat.position import SkatDeal
from tricklab.simulator.games.skat.state import PLAYING

from ..analysis.solving import solve_timed, warm_up
from .timing import Row, scaled


def contracts(wanted: int, seed: int, *, nulls: bool = False) -> DealBatch:
    """Suit and grand games, or else nulls, before the first lead."""
    batch, agent = Skat().batch(wanted * (50 if nulls else 2) + 200, seed), load_agent("heuristic", Skat())
    while True:
        rows, views, dice = batch.waiting()
        is_early = views._states["phase"] != PLAYING
        if not is_early.any():
            break
        batch.play(rows[is_early], agent.act_codes(views, dice)[is_early])
    kinds = batch._states["kind"]
    rows = np.flatnonzero(kinds == NULL if nulls else (kinds >= 0) & (kinds <= GRAND))[:wanted]
    batch._states, batch._indices = batch._states[rows], batch._indices[rows]
    return batch


def bench_solver(scale: float = 1.0) -> list[Row]:
    """A scale below 1 shortens the run."""
    warm_up()
    games, nulls = contracts(scaled(1000, scale), 0), contracts(scaled(200, scale), 0, nulls=True)
    rows = []
    for name, batch, wins_only in (("wins", games, True), ("points", games, False), ("null", nulls, True)):
        print(f"timing {name}", file=sys.stderr)
        found = [solve_timed(_bid_at_18(deal), wins_only) for deal in batch]
        times, nodes = ([float(one[column]) for one in found] for column in ("ms", "nodes"))
        row = {"name": name, "positions": len(found), "mean_ms": mean(times), "median_ms": median(times)}
        rows.append(row | {"worst_ms": max(times), "nodes": mean(nodes)})
    return rows


def _bid_at_18(deal: Any) -> SkatDeal:
    """Without announcements and overbids, which would change the question."""
    cards = {"hands": deal.hands, "skat": deal.skat}
    return read_position(json.dumps({"game": deal.kind, "declarer": deal.declarer, **cards}))
