"""The `tricklab` command. Each verb imports what it needs when it runs, which keeps `--help` quick."""

import os
import sys
from typing import Annotated

import typer

from . import (
    advise,
    beliefs,
    bench,
    calibrate,
    engine,
    experiment,
    exploit,
    export,
    iss,
    play,
    prepare,
    rate,
    replay,
    review,
    scout,
    serve,
    sheet,
    solve,
    sweep,
    tournament,
    train,
)
from .common import BAD_INPUT, complain

app = typer.Typer(
    help="AI research and bot training in Skat and Ascenseur.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for _verb in (
    serve.serve,
    play.play,
    advise.advise,
    review.review,
    beliefs.beliefs,
    tournament.tournament,
    experiment.experiment,
    engine.engine,
    iss.iss,
    rate.rate,
    replay.replay,
    sheet.sheet,
    solve.solve,
    train.train,
    sweep.sweep,
    calibrate.calibrate,
    exploit.exploit,
    scout.scout,
    export.export,
    prepare.prepare,
    bench.bench,
):
    app.command()(_verb)


def _show_version(is_wanted: bool) -> None:
    if is_wanted:
        from importlib.metadata import version

        print(f"tricklab {version('tricklab')}")
        raise typer.Exit


@app.callback()
def _common_options(
    _: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    pass


def _set_up_streams() -> None:
    # Windows gives a file or a pipe an old code page, which lacks the signs of the suits.
    encoding = "utf-8" if sys.platform == "win32" and not os.environ.get("PYTHONIOENCODING") else None
    if encoding and hasattr(sys.stdin, "reconfigure"):
        sys.stdin.reconfigure(encoding=encoding, errors="replace")
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):  # a name that the terminal can't show must not end the run
            stream.reconfigure(encoding=encoding, errors="backslashreplace")


def main() -> None:
    """Run the command line. Bad input gives one message and the exit status 2."""
    _set_up_streams()
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # the cores are for our own workers
    try:
        app()
    except ValueError as error:
        from tricklab.simulator import InvalidInput

        if not isinstance(error, InvalidInput):
            raise
        complain(str(error))
        sys.exit(BAD_INPUT)
    except OSError as error:  # such as a full disk under standard output
        complain(str(error))
        sys.exit(BAD_INPUT)
