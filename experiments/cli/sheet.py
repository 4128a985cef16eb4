"""The command `tricklab sheet`."""

import json
import shutil
from pathlib import Path
from typing import Annotated

import typer

from .common import CHECK_FAILED, GameName, Json, Rule, RuleFile, complain


def sheet(
    game: GameName,
    file: Annotated[Path, typer.Argument(metavar="FILE", help="The typed results: CSV, .xlsx or .ods.")],
    rule: Rule = None,
    rules: RuleFile = None,
    players: Annotated[
        str | None,
        typer.Option(
            metavar="A,B,C", help="Skat: the players clockwise, first dealer last, in place of a dealer column."
        ),
    ] = None,
    csv: Annotated[Path | None, typer.Option(metavar="OUT", help="Also write the sheet to this CSV file.")] = None,
    as_json: Json = False,
) -> None:
    """Keep the score of a game played with real cards, from a sheet in English, French or German.

    Ascenseur's columns are round, player, bet, tricks, or a bet and the tricks under each name. Skat's are dealer,
    player, game, matadors, result; or player and value; or those of a German list. The sheet's own values and
    totals are compared with ours, and the exit status is 1 if any differs.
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
