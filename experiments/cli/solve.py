"""The command `tricklab solve`."""

import json
from pathlib import Path
from typing import Annotated, Any

import typer

from .common import BAD_INPUT, Json, Workers, complain

_AHEAD = 32  # positions for each worker: one may take a hundred times as long as the next


def solve(
    file: Annotated[
        Path,
        typer.Argument(metavar="FILE", help="Read the positions from this file, which has one JSON object to a line."),
    ],
    wins: Annotated[
        bool,
        typer.Option(
            "--wins", help="Find only whether the declarer wins, which is quicker than finding the exact points."
        ),
    ] = False,
    workers: Workers = None,
    as_json: Json = False,
) -> None:
    """Solve Skat positions with all cards open.

    A line has "game" (a suit, grand, saxon or null), "declarer" (0 to 2), the three "hands", the "skat", and if play
    has begun, its "moves". An impossible position is reported and the rest are solved; the exit status is then 2.
    """
    from tricklab.agents.solver.api import warm_up
    from tricklab.agents.solver.positions import read_positions

    from ..analysis.skat_solving import solve_timed
    from ..support.workers import checked_workers, in_order

    def work(task: tuple[int, Any]) -> dict[str, Any]:
        line, deal = task
        return {"line": line} | ({"error": str(deal)} if isinstance(deal, Exception) else solve_timed(deal, wins))

    threads, solved, refused = checked_workers(workers), 0, 0
    warm_up()
    for found in in_order(work, read_positions(file), threads, _AHEAD):
        if "error" in found:
            refused += 1
            complain(f"line {found['line']}: {found['error']}")
            continue
        solved += 1
        points = f" with {found['points']} points" if "points" in found else ""
        words = f"line {found['line']}: the declarer {'wins' if found['wins'] else 'loses'}{points}"
        print(json.dumps(found) if as_json else f"{words} ({found['ms']:.2f} ms)")
    if not solved and not refused:
        complain(f"{file} holds no positions")
    if refused or not solved:
        raise typer.Exit(BAD_INPUT)
