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
            help="Enter 2 to 256 agents. Each is a built-in name (random, uniform, heuristic, mc, pimc, ismcts, "
            "easy, medium, hard, net), a run's folder, module:Class or exec:COMMAND. Options follow a colon, as"
            " in mc:worlds=200, and LABEL=AGENT gives an agent another name in the results.",
        ),
    ],
    deals: Annotated[
        int | None,
        typer.Option(
            metavar="N",
            help="Play this many deals, up to a billion. In Ascenseur a deal is one round, and the sizes of the "
            "hands follow the match's schedule.  [default: 1000]",
        ),
    ] = None,
    matches: Annotated[
        int | None,
        typer.Option(
            metavar="N",
            help="Play this many whole matches in place of single deals. The share of matches won is then reported "
            "too.",
        ),
    ] = None,
    cards: Annotated[
        int | None, typer.Option(metavar="K", help="In Ascenseur, deal this many cards to each player in every deal.")
    ] = None,
    seed: Annotated[
        int,
        typer.Option(
            metavar="S",
            help="Seed the cards and the agents' random numbers. The same seed gives the same result, apart from the"
            " times.",
        ),
    ] = 0,
    rule: Rule = None,
    rules: RuleFile = None,
    anchor: Annotated[
        str | None,
        typer.Option(metavar="AGENT", help="Give this agent the rating 0. Otherwise the mean of the ratings is 0."),
    ] = None,
    rivals: Annotated[
        int | None,
        typer.Option(
            metavar="K",
            help="Let each agent meet only this many others, rounded up to an even number.  [default: all, or 6 if "
            "over 10]",
        ),
    ] = None,
    seating: Annotated[
        str,
        typer.Option(
            metavar="WAY",
            help="With pairs, two agents share each table. With mixed, every seat has another agent, as far as there"
            " are agents.",
        ),
    ] = "pairs",
    until_decided: Annotated[
        bool,
        typer.Option(
            "--until-decided",
            help="Stop as soon as every pair has a verdict: one agent is better, or the two differ by less than --gap.",
        ),
    ] = False,
    gap: Annotated[
        float | None,
        typer.Option(
            metavar="G",
            help="With --until-decided, set the smallest lead that matters to you, in points a deal.  [default: 1]",
        ),
    ] = None,
    alpha: Annotated[
        float | None,
        typer.Option(
            metavar="A",
            help="With --until-decided, set the highest chance that one of two equal agents is called better.  "
            "[default: 0.05]",
        ),
    ] = None,
    beta: Annotated[
        float | None,
        typer.Option(
            metavar="B",
            help="With --until-decided, set the highest chance that a true lead of --gap or more is missed.  "
            "[default: 0.05]",
        ),
    ] = None,
    precision: Annotated[
        float | None,
        typer.Option(
            metavar="P",
            help="Stop as soon as every pair's 95% interval reaches at most P points a deal to either side.",
        ),
    ] = None,
    on_fault: Annotated[
        str,
        typer.Option(
            metavar="ACTION",
            help="Choose what happens when an exec: program crashes, hangs or moves illegally: stop ends the "
            "tournament, and forfeit makes the program lose that deal.",
        ),
    ] = "stop",
    timeout: Annotated[
        float | None,
        typer.Option(metavar="S", help="Allow an exec: program this many seconds for a move.  [default: 10]"),
    ] = None,
    out: Out = None,
    report: Report = None,
    cluster: Cluster = None,
    workers: Workers = None,
    as_json: Json = False,
) -> None:
    """Measure how strong agents are against each other.

    The deals are played in duplicate: each is repeated with the agents in other seats, so that all hold the same cards
    equally often. An agent's lead is how many more points a deal it scores than its rival.
    """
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
