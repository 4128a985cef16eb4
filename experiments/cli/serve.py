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
    host: Annotated[
        str,
        typer.Option(
            metavar="H",
            help="Listen on this address. The default serves only this computer, and 0.0.0.0 lets in every device on"
            " your network.",
        ),
    ] = "127.0.0.1",
    port: Annotated[
        int, typer.Option(metavar="P", help="Listen on this port. With 0, any free port is taken.")
    ] = _USUAL_PORT,
    data: Annotated[
        str,
        typer.Option(
            metavar="DIR",
            help="Keep all tables and score counters in this folder. Only one server can use it at a time.",
        ),
    ] = "tricklab-data",
    url: Annotated[
        str | None,
        typer.Option(metavar="PUBLIC", help="Use this address in invitation links, as is needed behind a proxy."),
    ] = None,
    agent: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME=SPEC",
            help="Offer a bot of your own beside the levels. The players see NAME, and SPEC is any agent's name. "
            "Repeat the flag for several.",
        ),
    ] = None,
    pace: Annotated[
        float | None,
        typer.Option(
            metavar="SECONDS",
            help="Pause this long before each move of a bot. A full trick stays on the table nearly twice as long.  "
            "[default: 0.8]",
        ),
    ] = None,
    export: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE",
            help="Write all finished matches to this file of records. An existing file is replaced only if nothing "
            "in it would be lost.",
        ),
    ] = None,
    export_all: Annotated[
        Path | None,
        typer.Option(
            metavar="DIR",
            help="Write a record of each match, finished or not, and a CSV file of each score counter into this "
            "folder.",
        ),
    ] = None,
    game: Annotated[
        str | None, typer.Option(metavar="NAME", help="Export only the matches and counters of this game.")
    ] = None,
    remove: Annotated[
        list[str] | None,
        typer.Option(
            metavar="LINK",
            help="Delete the table or score counter with this link for good. The server must be stopped.",
        ),
    ] = None,
    remove_idle: Annotated[
        float | None,
        typer.Option(
            metavar="DAYS",
            help="Delete all tables and score counters that nobody has changed for this many days. The server must "
            "be stopped.",
        ),
    ] = None,
) -> None:
    """Start the web server for playing and for keeping score in a browser.

    It also answers apps that ask for moves and advice over HTTP. With --export, --export-all, --remove or --remove-idle
    it starts no server, and only works on the stored tables.
    """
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
