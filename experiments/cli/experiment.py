"""The command `tricklab experiment`."""

import contextlib
import json
import sys
from pathlib import Path
from typing import Annotated

import typer

from .common import Cluster, Json, Out, Report, Workers, check_report


def experiment(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="Play the tournaments that this TOML file describes.")],
    out: Out = None,
    report: Report = None,
    workers: Workers = None,
    cluster: Cluster = None,
    as_json: Json = False,
) -> None:
    """Play the tournaments of an experiment file. Its agents may be programs, so run only files that you trust."""
    from tricklab.simulator.support.files import write_atomically

    from ..support.terminal import show
    from ..tournaments.files import results_of

    check_report(report, out, file)
    sys.path.append("")  # for module:Class
    results, stdout = [], sys.stdout
    with contextlib.redirect_stdout(sys.stderr):  # what an agent prints is no result
        for result in results_of(file, out, workers=workers, cluster=cluster):
            results.append(result)
            with contextlib.redirect_stdout(stdout):
                if as_json:
                    print(json.dumps(result.to_dict()), flush=True)
                else:
                    show(result)
                    print(flush=True)
    if report is not None:
        from ..tournaments.page import as_page

        write_atomically(report, [as_page(results).encode()])
