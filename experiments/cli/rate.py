"""The command `tricklab rate`."""

import contextlib
import json
import sys
from typing import Annotated

import typer

from .common import Json, Records


def rate(
    file: Records,
    policy: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME=AGENT",
            help='Say that a bot played under this name, as in "easy 1=easy". The luck of its random moves is then '
            "taken out too. Repeat the flag for several bots.",
        ),
    ] = None,
    against: Annotated[
        str | None, typer.Option(metavar="NAME", help="Compare every player with this one.  [default: the next best]")
    ] = None,
    game: Annotated[
        str | None,
        typer.Option(
            metavar="NAME", help="If the file holds both games, rate this one.  [default: the first record's]"
        ),
    ] = None,
    as_json: Json = False,
) -> None:
    """Rate everybody in recorded games, with the luck of the cards taken out."""
    from tricklab.agents.core.names import without_label
    from tricklab.agents.loading import label_of

    from ..rating import run
    from ..support.terminal import show

    policies = {label_of(spec): without_label(spec) for spec in policy or ()}
    sys.path.append("")  # for module:Class
    with contextlib.redirect_stdout(sys.stderr):  # what an agent prints is no result
        result = run.rate(file, policies=policies, against=against, game=game, progress=sys.stderr.isatty())
    if as_json:
        print(json.dumps(result.to_dict()))
    else:
        show(result)
