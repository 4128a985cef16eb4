"""The command `tricklab play`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from .common import INTERRUPTED, GameName, Rule, RuleFile, complain, ending_in_order


def play(
    game: GameName,
    player: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME",
            help="Seat a person under this name. Repeat the flag for several people, who sit clockwise in that order"
            " with the bots after them.  [default: You]",
        ),
    ] = None,
    level: Annotated[
        list[str] | None,
        typer.Option(
            metavar="AGENT",
            help="Give the other seats to easy, medium, hard or any other agent. Repeat the flag to mix them.  "
            "[default: medium]",
        ),
    ] = None,
    save: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE",
            help="Save the match to this file. Once the default file holds a finished match, the next is "
            "GAME-match-2.jsonl.  [default: GAME-match.jsonl]",
        ),
    ] = None,
    rule: Rule = None,
    rules: RuleFile = None,
    seed: Annotated[
        int | None,
        typer.Option(
            metavar="S", help="Seed the cards, so that the same deals can be played again.  [default: by chance]"
        ),
    ] = None,
) -> None:
    """Play a match in the terminal. It is saved as you go, and the same command goes on with it.

    Set its length with --rule length=6 in Skat, and --rule max_cards=5 in Ascenseur.
    """
    from tricklab.simulator import load_game
    from tricklab.simulator.games.registry import game_class
    from tricklab.simulator.records.rule_files import read_options
    from tricklab.simulator.support.files import claimed_file

    from ..rating.match import compile_match_luck
    from ..support.compiling import compile_steps, second_core, steps_for
    from ..table.seating import seat_everyone, usual_file
    from ..table.session import TableSession
    from ..table.terminal import Terminal

    options = read_options(game, rules, rule or ())
    sys.path.append("")  # for module:Class
    steps = ["positions", "matches", "batches", "advice"]
    with claimed_file(file := save or usual_file(game_class(game).name)):
        with second_core(load_game(game), [*steps_for(level or ["medium"]), "beliefs", *steps[::-1]]):
            seating = seat_everyone(game_class(game), options, player or [], level or [], seed, file)
            compile_steps(seating.match.game, steps)
            compile_match_luck(seating.match.game)
        try:
            with ending_in_order():
                Terminal(TableSession(seating.match, seating.bots), file).run()
        except KeyboardInterrupt:
            print()
            complain(f"stopped; the match is in {file}, and the same command goes on with it")
            raise typer.Exit(INTERRUPTED) from None
