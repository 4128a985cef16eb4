"""The command `tricklab beliefs`."""

import json
import math
import sys
import warnings
from contextlib import redirect_stdout
from typing import Annotated, Any

import typer

from .common import Json, Records, complain

_USUAL = ["uniform", "net"]


def beliefs(
    file: Records,
    names: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[BELIEF]...",
            help="Score these beliefs. Each is uniform, auction, heuristic, policy, net, a run's folder or "
            "module:Class.  [default: uniform net]",
        ),
    ] = None,
    deals: Annotated[int | None, typer.Option(metavar="N", help="Use only the first N deals of the file.")] = None,
    positions: Annotated[
        int | None, typer.Option(metavar="N", help="Score only N positions of each deal, chosen at random.")
    ] = None,
    worlds: Annotated[
        int,
        typer.Option(
            metavar="N", help="Where a belief has no exact probabilities, estimate them from this many sampled deals."
        ),
    ] = 2048,
    seed: Annotated[int, typer.Option(metavar="S", help="Seed the choice of positions and the sampling.")] = 0,
    as_json: Json = False,
) -> None:
    """Score beliefs on recorded games, by the chances that they give to the true places of the hidden cards."""
    from ..analysis.belief_scores import BREAKDOWNS, score_beliefs
    from ..support.terminal import show, table

    sys.path.append("")  # for module:Class
    with warnings.catch_warnings(record=True) as notes, redirect_stdout(sys.stderr):
        scores = score_beliefs(file, names or _USUAL, deals, positions, worlds, seed, progress=True)
    for note in notes:
        complain(str(note.message))
    if as_json:
        tables = {"beliefs": scores.rows()} | {f"by_{by}": scores.rows(by) for by in BREAKDOWNS}
        print(json.dumps({name: [{x: _plain(row[x]) for x in row} for row in rows] for name, rows in tables.items()}))
        return
    header = ["belief", "log-likelihood", "95% interval", "over the first", "calibration error"]
    rows = [
        [
            x["belief"],
            f"{x['log_likelihood']:.3f}",
            _span(x, ""),
            _span(x, "gain_") * (at > 0),
            f"{x['calibration_error']:.1%}",
        ]
        for at, x in enumerate(scores.rows())
    ]
    show(table(f"For a hidden card, in {scores.deals:,} deals. Nearer to 0 is better.", header, rows))
    labels = [row[0] for row in rows]
    for by in "trick", "role":
        found = scores.rows(by)
        cells = [
            f"{x['log_likelihood']:.3f}" + f" ±{x['high'] - x['log_likelihood']:.3f}" * (x["deals"] > 1) for x in found
        ]
        lines = [
            [str(found[at][by] or "before"), *cells[at : at + len(labels)]] for at in range(0, len(found), len(labels))
        ]
        show(table(f"By the mover's {by}" if by == "role" else "By trick", [by, *labels], lines))
    lines = [
        [x["belief"], f"{x['chance']:.1%}", f"{x['observed']:.1%}", f"{x['cases']:,}"] for x in scores.rows("chance")
    ]
    show(table("Calibration", ["belief", "its chance", "came true", "cases"], lines))


def _plain(value: Any) -> Any:
    return None if isinstance(value, float) and math.isnan(value) else value


def _span(row: dict[str, Any], prefix: str) -> str:
    return f"{row[prefix + 'low']:+.3f} to {row[prefix + 'high']:+.3f}" if row["deals"] > 1 else ""
