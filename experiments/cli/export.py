"""The command `tricklab export`."""

from pathlib import Path
from typing import Annotated

import typer


def export(
    agent: Annotated[str, typer.Argument(metavar="AGENT", help="A run's folder, a network's file, or net.")],
    out: Annotated[Path, typer.Option(metavar="FILE.onnx")],
    game: Annotated[str | None, typer.Option(metavar="NAME", help="For a bot that comes with tricklab.")] = None,
) -> None:
    """Write an agent's network as ONNX, with its game and encoding in the metadata."""
    from tricklab.agents import export_onnx
    from tricklab.simulator import load_game

    export_onnx(agent, out, None if game is None else load_game(game))
    print(f"Wrote {out}: the network alone, without blur or search. It is an agent's name too.")
