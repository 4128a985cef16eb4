"""The command `tricklab iss`."""

import getpass
import os
import signal
import sys
from pathlib import Path
from typing import Annotated

import typer

_PASSWORD = "TRICKLAB_ISS_PASSWORD"
_MOST_GAMES = 1_000_000


def iss(
    agent: Annotated[str, typer.Argument(metavar="AGENT", help="Let this agent play, such as hard.")],
    server: Annotated[
        str, typer.Option(metavar="HOST:PORT", help="Connect to this server. Ask its operator before a long run.")
    ],
    name: Annotated[
        str, typer.Option("--name", metavar="NAME", help="Log in under this account, which must exist on the server.")
    ],
    games: Annotated[
        int,
        typer.Option(
            metavar="N", help="Play this many games. Those that the agent sits out as the dealer of four don't count."
        ),
    ],
    out: Annotated[
        Path, typer.Option(metavar="FILE", help="Append the server's record of each finished game to this file.")
    ],
    invite: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME ...",
            help="Open a public table and invite up to three players. With three, the table has four seats. Without "
            "this flag, the first invitation that arrives is accepted.",
        ),
    ] = None,
    more_invited: Annotated[list[str] | None, typer.Argument(hidden=True, metavar="NAME")] = None,
) -> None:
    """Seat an agent on an International Skat Server.

    The password comes from TRICKLAB_ISS_PASSWORD, or is asked for. The protocol sends it unencrypted.
    """
    from tricklab.agents import load_agent
    from tricklab.simulator import InvalidInput, Skat
    from tricklab.simulator.support.errors import quoted, whole_number

    from ..iss.archive import appending
    from ..iss.client import Client
    from ..iss.line import Account, checked_name

    if more_invited and not invite:
        raise InvalidInput(f"give one agent; to invite {quoted(more_invited[0])}, write --invite before the name")
    invited = [checked_name(own) for own in (*(invite or ()), *(more_invited or ()))]
    if len(invited) > 3:
        raise InvalidInput("a table has at most four seats, so invite up to three")
    whole_number("--games", games, 1, _MOST_GAMES)
    # It is taken out of the environment, which an agent that is a program would inherit.
    if (password := os.environ.pop(_PASSWORD, None)) is None and not sys.stdin.isatty():
        raise InvalidInput(f"set {_PASSWORD}, since there is no terminal at which to ask for the password")
    account = Account.checked(server, name, getpass.getpass() if password is None else password)
    sys.path.append("")  # for module:Class
    with appending(out) as append:
        seats, tell = max(len(invited) + 1, 3), lambda line: print(line, flush=True)
        client = Client(account, load_agent(agent, Skat()), games, invited, seats, append, tell)

        def stop(*_: object) -> None:
            signal.signal(signal.SIGINT, signal.default_int_handler)
            client.stop()
            os.write(sys.stderr.fileno(), b"leaving after this game; another Ctrl-C stops at once\n")

        signal.signal(signal.SIGINT, stop)
        signal.signal(signal.SIGTERM, stop)
        client.run()
    quick = client.mind.stand_in_moves
    print(f"Games appended to {out}: {client.played}" + f". Moves that net made for the agent: {quick}" * bool(quick))
