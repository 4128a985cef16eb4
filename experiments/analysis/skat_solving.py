"""Open-card positions, solved and timed."""

import time
from typing import Any

from tricklab.agents import solver
from tricklab.agents.solver.api import forget, own_search
from tricklab.simulator.games.skat.cards import is_null
from tricklab.simulator.games.skat.position import SkatDeal
from tricklab.simulator.games.skat.values import POINTS_TO_WIN
from tricklab.simulator.model.internals import state_of


def solve_timed(deal: SkatDeal, wins_only: bool) -> dict[str, Any]:
    """Solve a game that 61 points win from an empty table, and add the nodes and this thread's milliseconds."""
    forget()
    start = time.thread_time()
    if wins_only or is_null(state_of(deal).kind):
        found: dict[str, Any] = {"wins": solver.wins(deal)}
    else:
        points = solver.points(deal)
        found = {"wins": points >= POINTS_TO_WIN, "points": points}
    return found | {"ms": round(1e3 * (time.thread_time() - start), 4), "nodes": int(own_search().nodes)}
