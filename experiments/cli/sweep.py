"""The command `tricklab sweep`."""

import json
import math
from pathlib import Path
from typing import Annotated

import typer

from .common import Json, Report, check_report, resumable_run


def sweep(
    file: Annotated[
        Path, typer.Argument(metavar="FILE", help="Read the settings to try, and the seeds, from this TOML file.")
    ],
    out: Annotated[
        Path, typer.Option(metavar="DIR", help="Keep the runs, and the plot of their learning curves, in this folder.")
    ],
    report: Report = None,
    workers: Annotated[
        int | None,
        typer.Option(metavar="N", help="Train this many runs at once, each on one core.  [default: all cores]"),
    ] = None,
    cluster: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Train on the Dask cluster whose scheduler has this address.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Compare training settings, by training every combination of them with several seeds.

    After an interruption, the same command continues where it stopped. The file may name programs and modules, so run
    only files that you trust.
    """
    from ..support.terminal import show
    from ..sweeps import run

    check_report(report, out, file)
    with resumable_run():
        result = run.sweep(file, out, workers=workers, cluster=cluster)
    if as_json:
        for row in result.table.to_dict("records"):
            print(
                json.dumps(
                    {
                        name: None if isinstance(value, float) and math.isnan(value) else value
                        for name, value in row.items()
                    }
                )
            )
    else:
        show(result)
        print(f"\nThe learning curves are in {out / 'curves.png'}")
    if report is not None:
        result.write_report(report)
