"""The command `tricklab calibrate`."""

import contextlib
import json
import sys
from pathlib import Path
from typing import Annotated

import typer

from .common import Json, Workers


def calibrate(
    folder: Annotated[
        Path, typer.Argument(metavar="DIR", help="Use the newest network of the training run in this folder.")
    ],
    easy: Annotated[
        float | None,
        typer.Option(
            metavar="LEAD",
            help="Make easy lead the rival by this many points a deal. A negative lead makes it the weaker one.  "
            "[default: Skat -5.5, Ascenseur -0.8]",
        ),
    ] = None,
    medium: Annotated[
        float | None,
        typer.Option(
            metavar="LEAD",
            help="Make medium lead the rival by this many points a deal.  [default: Skat 5.5, Ascenseur 0.7]",
        ),
    ] = None,
    worlds: Annotated[
        int | None,
        typer.Option(
            metavar="N",
            help="Let hard search in up to this many sampled deals for a move. With 0 it plays without search.  "
            "[default: Skat 192, Ascenseur 384]",
        ),
    ] = None,
    rival: Annotated[str, typer.Option(metavar="AGENT", help="Measure all leads against this agent.")] = "heuristic",
    deals: Annotated[
        int,
        typer.Option(
            metavar="N",
            help="Play this many deals for each of about 18 measurements. The slow level hard plays a hundredth as "
            "many.",
        ),
    ] = 10_000,
    cards: Annotated[
        int | None, typer.Option(metavar="K", help="In Ascenseur, deal this many cards to each player in every deal.")
    ] = None,
    seed: Annotated[int, typer.Option(metavar="S", help="Seed the deals of the measurements.")] = 0,
    workers: Workers = None,
    as_json: Json = False,
) -> None:
    """Make the levels easy, medium and hard from a trained network.

    It weakens the network until easy and medium each have the wanted lead over a rival, and gives it a search for hard.
    A lead is how many more points a deal a level scores than the rival. The levels then load as DIR:level=easy and so
    on.
    """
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
