"""The command `tricklab calibrate`."""

import contextlib
import json
import sys
from pathlib import Path
from typing import Annotated

import typer

from .common import Json, Workers


def calibrate(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="The folder of a training run.")],
    easy: Annotated[
        float | None, typer.Option(metavar="LEAD", help="Over the rival.  [default: Skat -5.5, Ascenseur -0.8]")
    ] = None,
    medium: Annotated[float | None, typer.Option(metavar="LEAD", help="[default: Skat 5.5, Ascenseur 0.7]")] = None,
    worlds: Annotated[
        int | None, typer.Option(metavar="N", help="That hard searches in, or 0.  [default: Skat 192, Ascenseur 384]")
    ] = None,
    rival: Annotated[str, typer.Option(metavar="AGENT")] = "heuristic",
    deals: Annotated[int, typer.Option(metavar="N", help="For each of about 18 measurements.")] = 10_000,
    cards: Annotated[int | None, typer.Option(metavar="K", help="Ascenseur: one hand size for all deals.")] = None,
    seed: Annotated[int, typer.Option(metavar="S")] = 0,
    workers: Workers = None,
    as_json: Json = False,
) -> None:
    """Make the levels easy, medium and hard from a run. They load as DIR:level=easy."""
    from ..support.terminal import show, table
    from ..training import calibration

    sys.path.append("")  # for a rival that is named as module:Class
    with contextlib.redirect_stdout(sys.stderr):
        levels = calibration.calibrate(
            folder,
            easy=easy,
            medium=medium,
            worlds=worlds,
            rival=rival,
            deals=deals,
            cards=cards,
            seed=seed,
            workers=workers,
        )
    if as_json:
        print(json.dumps({"levels": levels}))
        return
    rows = [
        [
            f"{folder}:level={name}",
            f"{x['blur']:.3f}",
            f"{x['worlds']}",
            f"{x['lead']:+z.2f}",
            f"{x['low']:+z.2f} to {x['high']:+z.2f}",
        ]
        for name, x in levels.items()
    ]
    show(table(f"Leads over {rival}, in points per deal", ["agent", "blur", "worlds", "lead", "95% interval"], rows))
