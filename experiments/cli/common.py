"""What the verbs share."""

import sys
from pathlib import Path
from typing import Annotated

import typer

CHECK_FAILED, BAD_INPUT, INTERRUPTED = 1, 2, 130

GameName = Annotated[str, typer.Argument(metavar="GAME", help="skat or ascenseur.")]
Rule = Annotated[
    list[str] | None,
    typer.Option("--rule", metavar="NAME=VALUE", help="An option of the game, such as kontra=true. May be repeated."),
]
RuleFile = Annotated[
    Path | None, typer.Option("--rules", metavar="FILE", help="A TOML file of options. --rule overrides it.")
]
Workers = Annotated[int | None, typer.Option(metavar="N", help="Threads.  [default: all cores]")]
Json = Annotated[bool, typer.Option("--json", help="Print the results alone, as JSON.")]


def complain(message: str) -> None:
    print(f"tricklab: {message}", file=sys.stderr)
