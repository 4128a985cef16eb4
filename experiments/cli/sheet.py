"""The command `tricklab sheet`."""

import json
import shutil
from pathlib import Path
from typing import Annotated

import typer

from .common import CHECK_FAILED, GameName, Json, Rule, RuleFile, complain


def sheet(
    game: GameName,
    file: Annotated[Path, typer.Argument(metavar="FILE", help="Read the results from this CSV, .xlsx or .ods file.")],
    rule: Rule = None,
    rules: RuleFile = None,
    players: Annotated[
        str | None,
        typer.Option(
            metavar="A,B,C",
            help="If a Skat sheet has no dealer column, name the players clockwise, with the first dealer last.",
        ),
    ] = None,
    csv: Annotated[
        Path | None, typer.Option(metavar="OUT", help="Also write the finished sheet to this CSV file.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Add up and check the score sheet of a game that was played with real cards.

    The sheet may be in English, French or German. An Ascenseur sheet has the columns round, player, bet and tricks, or
    a bet and the tricks under each player's name. A Skat sheet has the columns dealer, player, game, matadors and
    result, or just player and value, or those of a German list. The exit status is 1 if any of the sheet's own values
    or totals differs from ours.
    """
    from tricklab.simulator.records.rule_files import read_options
    from tricklab.simulator.records.sheets import keep_score
    from tricklab.simulator.support.files import check_output

    kept = keep_score(game, file, players.split(",") if players else None, read_options(game, rules, rule or ()))
    if csv is not None:
        check_output(csv, file, rules)
        kept.to_csv(csv)
    print(json.dumps(kept.to_dict()) if as_json else kept.to_text(shutil.get_terminal_size().columns))
    for remark in [*kept.notes, *kept.differences] if as_json else ():
        complain(remark)
    if kept.differences:
        raise typer.Exit(CHECK_FAILED)
