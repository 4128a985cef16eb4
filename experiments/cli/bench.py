import json
from enum import StrEnum
from typing import Annotated

import typer

from .common import Json


class Suite(StrEnum):
    SIMULATOR = "simulator"


def bench(suite: Annotated[Suite, typer.Argument(metavar="SUITE", help="simulator.")], as_json: Json = False) -> None:
    """Time tricklab beside OpenSpiel, in one run."""
    from ..benchmarks import bench_simulator
    from ..terminal import show, table

    rows = {Suite.SIMULATOR: bench_simulator}[suite]()
    if as_json:
        print(json.dumps({"rows": rows}))
        return
    formats = {"name": "", "value": ",.0f", "baseline": ",.0f", "ratio": ".2f"}
    cells = [["" if row[name] is None else format(row[name], spec) for name, spec in formats.items()] for row in rows]
    show(table("Deals or games a second. The baseline is OpenSpiel, or for two cores, one.", list(formats), cells))
