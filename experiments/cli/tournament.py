"""The command `tricklab tournament`."""

import contextlib
import json
import sys
from typing import Annotated, Any

import typer

from .common import Cluster, GameName, Json, Out, Report, Rule, RuleFile, Workers, check_report, complain, rule_set_of


def tournament(
    game: GameName,
    agents: Annotated[
        list[str],
        typer.Argument(
            metavar="AGENT...",
            help="Two or more of random, uniform, heuristic, mc, pimc, ismcts, easy, medium, hard, net, "
            "mc:worlds=200, a run's folder, module:Class, exec:COMMAND. label=agent names one.",
        ),
    ],
    deals: Annotated[int | None, typer.Option(metavar="N", help="Duplicate deals.  [default: 1000]")] = None,
    matches: Annotated[int | None, typer.Option(metavar="N", help="Whole matches, in place of deals.")] = None,
    cards: Annotated[int | None, typer.Option(metavar="K", help="Ascenseur: one hand size for all deals.")] = None,
    seed: Annotated[int, typer.Option(metavar="S", help="The result depends on this alone.")] = 0,
    rule: Rule = None,
    rules: RuleFile = None,
    anchor: Annotated[str | None, typer.Option(metavar="AGENT", help="The agent whose rating is 0.")] = None,
    rivals: Annotated[
        int | None, typer.Option(metavar="K", help="How many others each agent meets.  [default: all, or 6 if over 10]")
    ] = None,
    seating: Annotated[
        str, typer.Option(metavar="WAY", help="pairs seats two agents at a table, and mixed as many as it has seats.")
    ] = "pairs",
    until_decided: Annotated[
        bool, typer.Option("--until-decided", help="Stop once each pair has a better agent, or no gap of interest.")
    ] = False,
    gap: Annotated[float | None, typer.Option(metavar="G", help="The smallest of interest.  [default: 1]")] = None,
    alpha: Annotated[
        float | None, typer.Option(metavar="A", help="The chance of a false winner.  [default: 0.05]")
    ] = None,
    beta: Annotated[float | None, typer.Option(metavar="B", help="That of missing the gap.  [default: 0.05]")] = None,
    precision: Annotated[
        float | None, typer.Option(metavar="P", help="Stop once every pair is known to within P.")
    ] = None,
    on_fault: Annotated[str, typer.Option(metavar="ACTION", help="If a program fails: stop or forfeit.")] = "stop",
    timeout: Annotated[
        float | None, typer.Option(metavar="S", help="A program's seconds a move.  [default: 10]")
    ] = None,
    out: Out = None,
    report: Report = None,
    cluster: Cluster = None,
    workers: Workers = None,
    as_json: Json = False,
) -> None:
    """Rate agents against each other on duplicate deals."""
    given: dict[str, Any] = dict(locals())
    from ..support.terminal import show
    from ..tournaments import run

    check_report(report, out, rules)
    given["game"] = rule_set_of(game, rules, rule)
    sys.path.append("")  # for module:Class; last, so that a stray file can't stand in for a library
    with contextlib.redirect_stdout(sys.stderr):  # what an agent prints is no result
        result = run.tournament(**{name: given[name] for name in run.KEYWORDS if name in given})
    if as_json:
        print(json.dumps(result.to_dict()))
        if result.unmet:
            complain(f"it ran out of deals before it had {result.unmet}")
    else:
        show(result)
    if report is not None:
        result.write_report(report)
