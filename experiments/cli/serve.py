"""The command `tricklab serve`."""

import os
import sys
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated, Any

import typer

from .common import ending_in_order

_USUAL_PORT = 8000


def _announce(own: str, addresses: Any) -> None:
    print(f"Open {own}")
    if others := addresses.public or addresses.network:
        print(f"Others can join at {others}")
    else:
        print(
            f"That works only on this computer. For friends on your network, add --host, as in: {addresses.for_friends}"
        )
    print("Ctrl-C stops the server. Every table goes on when it is started again.", flush=True)


def _for_friends(port: int) -> str:
    """Return this command with the network let in. A lobby shows it, so it names none of the operator's files."""
    words = "--host 0.0.0.0" + f" --port {port}" * (port not in (0, _USUAL_PORT))
    return f'make play ARGS="{words}"' if os.environ.get("TRICKLAB_MAKE") else f"tricklab serve {words}"


def serve(
    host: Annotated[str, typer.Option(metavar="H", help="To listen on. 0.0.0.0 lets your network in.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(metavar="P", help="0 takes any that is free.")] = _USUAL_PORT,
    data: Annotated[str, typer.Option(metavar="DIR", help="Where the tables are kept.")] = "tricklab-data",
    url: Annotated[str | None, typer.Option(metavar="PUBLIC", help="Its address behind a proxy, for links.")] = None,
    agent: Annotated[
        list[str] | None, typer.Option(metavar="NAME=SPEC", help="A bot of your own to offer. May be repeated.")
    ] = None,
    pace: Annotated[float | None, typer.Option(metavar="SECONDS", help="Before a bot's move.  [default: 0.8]")] = None,
    export: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Don't serve, but write all finished matches as records.")
    ] = None,
    export_all: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Don't serve, but write a file for each match and each counter.")
    ] = None,
    game: Annotated[str | None, typer.Option(metavar="NAME", help="With an export: only those of this game.")] = None,
    remove: Annotated[
        list[str] | None, typer.Option(metavar="LINK", help="Don't serve, but delete this table or counter for good.")
    ] = None,
    remove_idle: Annotated[
        float | None, typer.Option(metavar="DAYS", help="Likewise delete all that nobody has changed for so long.")
    ] = None,
) -> None:
    """Serve tables and score counters to browsers, and moves and advice to apps."""
    from tricklab.simulator import InvalidInput
    from tricklab.simulator.games.registry import game_class
    from tricklab.simulator.support.errors import real_number
    from tricklab.simulator.support.files import as_path

    if not data.strip():
        raise InvalidInput("--data is empty: give the server's folder, or . for the current one")
    if game is not None and export is None and export_all is None:
        raise InvalidInput("--game goes with an export: a server offers both games")
    if export or export_all or remove or remove_idle is not None:
        from ..web import upkeep

        folder, game = as_path(data), game and game_class(game).name
        days = None if remove_idle is None else real_number("--remove-idle", remove_idle, 0, 10**6)
        if export:
            found = upkeep.export_matches(folder, export, game)
            print(f"Wrote {found:,} finished match{'es' * (found != 1)} to {export}")
        if export_all:
            print(f"Files written to {export_all}: {upkeep.export_rooms(folder, export_all, game):,}")
        if remove or days is not None:
            print(f"Tables and counters removed: {upkeep.remove_rooms(folder, remove or [], days):,}")
        return None
    if not all(map(find_spec, ("fastapi", "psutil", "segno", "uvicorn", "websockets"))):
        raise InvalidInput("the server needs FastAPI and uvicorn: install tricklab with its extra [web]")
    from ..web import app
    from ..web.limits import USUAL_PACE

    sys.path.append("")  # for module:Class
    pace = USUAL_PACE if pace is None else real_number("pace", pace, 0, 60)
    with suppress(KeyboardInterrupt), ending_in_order():
        app.serve(host, port, as_path(data), url, agent or [], pace, _announce, _for_friends(port))
    return None
