"""The command `tricklab engine`."""

import contextlib
import json
import sys
from typing import Annotated

import typer

from .common import CHECK_FAILED


def engine(
    agent: Annotated[
        str,
        typer.Argument(
            metavar="AGENT",
            help="Let this agent answer, such as hard. With --check, name your own program as exec:COMMAND.",
        ),
    ],
    check: Annotated[
        bool,
        typer.Option(
            "--check", help="Don't answer requests, but play some deals with the agent and report what goes wrong."
        ),
    ] = False,
) -> None:
    """Let an app in any language ask an agent for moves.

    The app writes one JSON request to a line on standard input, and reads one answer to a line from standard output.
    """
    from tricklab.agents.adapters.engine import Engine

    sys.path.append("")  # for module:Class
    replies = sys.stdout
    with contextlib.redirect_stdout(sys.stderr):  # what an agent prints is no reply
        if not check:
            for answer in Engine(agent).answers(sys.stdin.buffer):
                print(json.dumps(answer), file=replies, flush=True)
            return
        from ..tournaments.checker import check_agent

        failures = 0
        for game, complaint in check_agent(agent):
            print(f"{game}: {complaint or 'ok'}", file=replies, flush=True)
            failures += complaint is not None
    if failures:
        raise typer.Exit(CHECK_FAILED)
