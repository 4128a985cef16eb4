"""What the benchmarks share."""

import statistics
import sys
import time
from collections.abc import Callable
from importlib.util import find_spec
from typing import Any, NamedTuple

from tricklab.simulator import Ascenseur, Game, Skat

Work = Callable[[], int]
"""Does a piece of work, and tells how many things it finished."""

Row = dict[str, Any]

_TURNS = 5


class Setting(NamedTuple):
    """A game, and OpenSpiel's nearest one."""

    game: Game
    cards: int | None
    peer: str
    parameters: dict[str, int]


SETTINGS = (
    Setting(Skat(), None, "skat", {}),
    Setting(Ascenseur(players=4), 10, "oh_hell", {"players": 4, "num_tricks_fixed": 10}),
)


def has_open_spiel() -> bool:
    """Tell whether the baseline is installed, and say so if it is not."""
    if find_spec("pyspiel") is None:
        print("tricklab: without OpenSpiel some rows have no baseline (pip install open-spiel)", file=sys.stderr)
    return find_spec("pyspiel") is not None


def scaled(amount: int, scale: float) -> int:
    """Return an amount of work for a shortened run."""
    return max(round(amount * scale), 2)


def timed_row(name: str, ours: Work, baseline: Work | None = None) -> Row:
    """The median rates of several turns, after one that compiles and warms up."""
    print(f"timing {name}", file=sys.stderr)
    rates: dict[Work, list[float]] = {work: [] for work in (ours, baseline) if work}
    for _ in range(_TURNS + 1):
        for work, found in rates.items():
            start = time.perf_counter()
            found.append(work() / (time.perf_counter() - start))
    value, theirs = (statistics.median(rates[work][1:]) if work else None for work in (ours, baseline))
    return {"name": name, "value": value, "baseline": theirs, "ratio": value / theirs if value and theirs else None}
