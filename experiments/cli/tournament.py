import contextlib
import json
import sys
from typing import Annotated

import typer

from .common import GameName, Json, Rule, RuleFile, Workers


def tournament(
    game: GameName,
    agents: Annotated[
        list[str],
        typer.Argument(
            metavar="AGENT...",
            help="Two or more of random, uniform, heuristic, mc, pimc, ismcts, mc:worlds=200, module:Class. "
            "label=agent names one.",
        ),
    ],
    deals: Annotated[int | None, typer.Option(metavar="N", help="Duplicate deals.  [default: 1000]")] = None,
    matches: Annotated[int | None, typer.Option(metavar="N", help="Whole matches, in place of deals.")] = None,
    cards: Annotated[int | None, typer.Option(metavar="K", help="Ascenseur: one hand size for all deals.")] = None,
    seed: Annotated[int, typer.Option(metavar="S", help="The result depends on this alone.")] = 0,
    rule: Rule = None,
    rules: RuleFile = None,
    anchor: Annotated[str | None, typer.Option(metavar="AGENT", help="The agent whose rating is 0.")] = None,
    workers: Workers = None,
    as_json: Json = False,
) -> None:
    """Rate agents against each other on duplicate deals."""
    from tricklab.simulator.rulebook import game_class, read_options

    from ..terminal import show
    from ..tournaments import run
    from ..tournaments.report import report

    rule_set = game_class(game)(**read_options(game, rules, rule or ()))
    sys.path.append("")  # for module:Class; last, so that a stray file can't stand in for a library
    with contextlib.redirect_stdout(sys.stderr):  # what an agent prints is no result
        result = run.tournament(
            rule_set, agents, deals, seed, matches=matches, cards=cards, anchor=anchor, workers=workers
        )
    if as_json:
        print(json.dumps(result.to_dict()))
    else:
        show(report(result))
