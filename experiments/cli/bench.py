"""The command `tricklab bench`."""

import json
import sys
from enum import StrEnum
from importlib import import_module
from typing import Annotated

import typer

from .common import Json, Workers


class Suite(StrEnum):
    """The benchmarks, each a module of `benchmarks`."""

    SIMULATOR = "simulator"
    ENVS = "envs"
    NETWORK = "network"
    MOVES = "moves"
    SEARCH = "search"
    BELIEFS = "beliefs"
    SOLVER = "solver"
    EXACT = "exact"
    TRAINING = "training"
    ISMCTS = "ismcts"
    STRANGERS = "strangers"
    MATCHES = "matches"
    CHANGES = "changes"
    WEB = "web"


_TITLES = {
    Suite.SIMULATOR: "Deals or games a second. The baseline is OpenSpiel, or for two cores, one.",
    Suite.ENVS: "Decisions a second on one core. The baseline is OpenSpiel.",
    Suite.NETWORK: "Decisions a second on one core, forced moves left out. The baseline is the heuristic.",
    Suite.MOVES: "Milliseconds for one call of act in a bot's self-play, on one core.",
    Suite.SEARCH: "Rollouts or decisions a second on one core. The baseline is OpenSpiel, or the built-in way.",
    Suite.BELIEFS: "The log-likelihood for a hidden card, and its gain over the first belief's, with 95% intervals.",
    Suite.SOLVER: "Milliseconds a position, each from an empty table on one core. A node is a trick.",
    Suite.EXACT: "CFR+ to a NashConv of 0.01 on one core. The baseline is OpenSpiel, and a ratio is of speeds.",
    Suite.TRAINING: "Decisions or deals a second on all cores, beside MaskablePPO or one core, and the time's shares.",
    Suite.ISMCTS: "The lead over OpenSpiel's ISMCTS in points a round of Ascenseur, and milliseconds a move.",
    Suite.STRANGERS: "The leads of agents, each alone at a table of the rival, in points a deal, with 95% intervals.",
    Suite.MATCHES: "Alone among copies that play for points; and a change of style, in points a deal. 95% intervals.",
    Suite.CHANGES: "What one rule gains against an agent's copies, in points a deal, with 95% intervals.",
    Suite.WEB: "The server on all cores, which its load shares. Each table has one person, who takes a second to move.",
}


def bench(
    suite: Annotated[
        Suite, typer.Argument(metavar="SUITE", help=f"Run this benchmark, which is one of {', '.join(Suite)}.")
    ],
    which: Annotated[
        str | None,
        typer.Option(
            "--set",
            metavar="NAME",
            help="For the suite strangers, play against this set of opponents: training, validation, test or "
            "yardsticks.  [default: validation]",
        ),
    ] = None,
    agents: Annotated[
        list[str] | None,
        typer.Option(
            "--agent",
            metavar="AGENT",
            help="For the suites strangers, matches and changes, measure this agent. Repeat the flag to compare "
            "several.  [default: net, and for strangers hard too]",
        ),
    ] = None,
    game: Annotated[
        str | None, typer.Option(metavar="NAME", help="For those three suites, play only this game.")
    ] = None,
    deals: Annotated[
        int | None,
        typer.Option(
            metavar="N",
            help="For those three suites, play this many deals against each family, or for each figure.  [default: "
            "1000 for strangers, and otherwise 100000]",
        ),
    ] = None,
    seed: Annotated[int | None, typer.Option(metavar="S", help="For those three suites, seed the cards.")] = None,
    in_matches: Annotated[
        bool,
        typer.Option(
            "--in-matches",
            help="For the suite strangers, play matches of 36 deals, over which a bot can learn its opponents.",
        ),
    ] = False,
    workers: Workers = None,
    as_json: Json = False,
) -> None:
    """Measure speeds beside their baselines in the same run, or the playing strength of agents."""
    from tricklab.simulator import InvalidInput

    from ..support.terminal import show, table

    given = {"agents": agents or None, "game": game, "deals": deals, "seed": seed, "workers": workers}
    options = {name: value for name, value in given.items() if value is not None}
    if options and suite not in (Suite.STRANGERS, Suite.MATCHES, Suite.CHANGES):
        raise InvalidInput(f"the suite {suite} takes no options but --json: the others are for the suites of strength")
    for flag, name, value in (("--set", "which", which), ("--in-matches", "in_matches", in_matches or None)):
        if value is not None and suite is not Suite.STRANGERS:
            raise InvalidInput(f"the suite {suite} takes no {flag}: that is for strangers")
        options |= {} if value is None else {name: value}
    if suite is Suite.TRAINING:
        from ..training.start import require_torch

        require_torch()
    sys.path.append("")  # for module:Class
    rows = getattr(import_module(f"tricklab.experiments.benchmarks.{suite}"), f"bench_{suite}")(**options)
    if as_json:
        print(json.dumps({"rows": rows}))
        return
    show(table(_TITLES[suite], list(rows[0]), [[_cell(value) for value in row.values()] for row in rows]))


def _cell(value: str | float | None) -> str:
    if value is None or isinstance(value, str):
        return value or ""
    return f"{value:,.0f}" if value >= 1000 or isinstance(value, int) else f"{value:.{2 + (abs(value) < 1)}f}"
