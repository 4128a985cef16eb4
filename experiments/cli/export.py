"""The command `tricklab export`."""

from pathlib import Path
from typing import Annotated

import typer


def export(
    agent: Annotated[
        str,
        typer.Argument(
            metavar="AGENT", help="Export this agent's network. Give a run's folder, a network's file, or net."
        ),
    ],
    out: Annotated[Path, typer.Option(metavar="FILE.onnx", help="Write the network to this file.")],
    game: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            help="Choose skat or ascenseur. That is needed for a bot that comes with tricklab, which has a network "
            "for each.",
        ),
    ] = None,
) -> None:
    """Write an agent's network as ONNX, with its game and encoding in the metadata."""
    from tricklab.agents import export_onnx
    from tricklab.simulator import load_game

    export_onnx(agent, out, None if game is None else load_game(game))
    print(f"Wrote {out}: the network alone, without blur or search. It is an agent's name too.")
