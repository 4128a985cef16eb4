"""The command `tricklab bench`."""

import json
from enum import StrEnum
from importlib import import_module
from typing import Annotated

import typer

from .common import Json


class Suite(StrEnum):
    """The benchmarks, each a module of `benchmarks`."""

    SIMULATOR = "simulator"
    ENVS = "envs"
    NETWORK = "network"
    MOVES = "moves"
    SOLVER = "solver"
    EXACT = "exact"
    TRAINING = "training"
    ISMCTS = "ismcts"
    STRANGERS = "strangers"
    WEB = "web"


_TITLES = {
    Suite.SIMULATOR: "Deals or games a second. The baseline is OpenSpiel, or for two cores, one.",
    Suite.ENVS: "Decisions a second on one core. The baseline is OpenSpiel.",
    Suite.NETWORK: "Decisions a second on one core, forced moves left out. The baseline is the heuristic.",
    Suite.MOVES: "Milliseconds for one call of act in a bot's self-play, on one core.",
    Suite.SOLVER: "Milliseconds a position, each from an empty table on one core. A node is a trick.",
    Suite.EXACT: "CFR+ to a NashConv of 0.01 on one core. The baseline is OpenSpiel, and a ratio is of speeds.",
    Suite.TRAINING: "Decisions or deals a second on all cores, beside MaskablePPO or one core, and the time's shares.",
    Suite.ISMCTS: "The lead over OpenSpiel's ISMCTS in points a round of Ascenseur, and milliseconds a move.",
    Suite.STRANGERS: "The leads of net and hard, each alone at a table of the rival, in points a deal.",
    Suite.WEB: "The server on all cores, which its load shares. Each table has one person, who takes a second to move.",
}


def bench(
    suite: Annotated[Suite, typer.Argument(metavar="SUITE", help=f"{', '.join(Suite)}.")], as_json: Json = False
) -> None:
    """Measure speeds, or the strength of hard, beside their baselines in the same run."""
    from ..support.terminal import show, table

    if suite is Suite.TRAINING:
        from ..training.start import require_torch

        require_torch()
    rows = getattr(import_module(f"tricklab.experiments.benchmarks.{suite}"), f"bench_{suite}")()
    if as_json:
        print(json.dumps({"rows": rows}))
        return
    show(table(_TITLES[suite], list(rows[0]), [[_cell(value) for value in row.values()] for row in rows]))


def _cell(value: str | float | None) -> str:
    if value is None or isinstance(value, str):
        return value or ""
    return f"{value:,.0f}" if value >= 1000 or isinstance(value, int) else f"{value:.2f}"
