"""The open-card solver's times, on deals that three heuristics have bid."""

import json
import sys
from statistics import mean, median
from typing import Any

from tricklab.agents import load_agent
from tricklab.agents.solver.api import warm_up
from tricklab.agents.solver.positions import read_position
from tricklab.simulator import Skat
from tricklab.simulator.compiled.struct import Array
from tricklab.simulator.games.skat.cards import GRAND, NULL
from tricklab.simulator.games.skat.position import SkatDeal
from tricklab.simulator.games.skat.state import PLAYING
from tricklab.simulator.model.batch import deal_at
from tricklab.simulator.model.internals import states_of

from ..analysis.skat_solving import solve_timed
from .timing import Row, scaled


def contracts(wanted: int, seed: int, *, nulls: bool = False) -> Array:
    """Return the states of suit and grand games, or else of nulls, before the first lead."""
    batch, agent = Skat().batch(wanted * (50 if nulls else 2) + 200, seed), load_agent("heuristic", Skat())
    while True:
        rows, views, dice = batch.waiting()
        is_early = states_of(views)["phase"] != PLAYING
        if not is_early.any():
            break
        batch.play(rows[is_early], agent.act_codes(views, dice)[is_early])
    kinds = states_of(batch)["kind"]
    return states_of(batch)[kinds == NULL if nulls else (kinds >= 0) & (kinds <= GRAND)][:wanted]


def bench_solver(scale: float = 1.0) -> list[Row]:
    """A scale below 1 shortens the run."""
    warm_up()
    games, nulls = contracts(scaled(1000, scale), 0), contracts(scaled(200, scale), 0, nulls=True)
    rows = []
    for name, states, wins_only in (("wins", games, True), ("points", games, False), ("null", nulls, True)):
        print(f"timing {name}", file=sys.stderr)
        found = [solve_timed(_bid_at_18(deal_at(Skat(), states, row)), wins_only) for row in range(len(states))]
        times, nodes = ([float(one[column]) for one in found] for column in ("ms", "nodes"))
        row = {"name": name, "positions": len(found), "mean_ms": mean(times), "median_ms": median(times)}
        rows.append(row | {"worst_ms": max(times), "nodes": mean(nodes)})
    return rows


def _bid_at_18(deal: Any) -> SkatDeal:
    """Without announcements and overbids, which would change the question."""
    cards = {"hands": deal.hands, "skat": deal.skat}
    return read_position(json.dumps({"game": deal.kind, "declarer": deal.declarer, **cards}))
