"""The command `tricklab scout`."""

import json
from pathlib import Path
from typing import Annotated

import typer

from .common import GameName, Json, Records, Rule, RuleFile, Workers, resumable_run, rule_set_of


def scout(
    game: GameName,
    file: Records,
    player: Annotated[str, typer.Option(metavar="NAME", help="This is the player's name in those games.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="The model and the bot are written into this folder.")],
    minutes: Annotated[float, typer.Option(metavar="M", help="The bot trains for this many minutes.")] = 10,
    deals: Annotated[int, typer.Option(metavar="N", help="The bot's lead is measured on this many deals.")] = 20_000,
    seed: Annotated[int, typer.Option(metavar="S", help="This seeds the training and the measurement.")] = 0,
    rule: Rule = None,
    rules: RuleFile = None,
    workers: Workers = None,
    as_json: Json = False,
) -> None:
    """Make a model of one player from their recorded games, and train a bot against that model."""
    from ..tournaments.report import interval
    from ..training import scouting

    rule_set = rule_set_of(game, rules, rule)
    with resumable_run():
        found = scouting.scout(rule_set, file, player, out, minutes=minutes, deals=deals, seed=seed, workers=workers)
    if as_json:
        print(json.dumps(found))
        return
    print(f"The model {found['model']} predicts {found['accuracy']:.0%} of the held-out moves of {player}.")
    for name, lead in zip((found["bot"], "net"), found["leads"].values(), strict=True):
        ends = interval(lead["low"], lead["high"], "+z.2f")
        print(f"Alone against the model, {name} leads by {lead['lead']:+z.2f} points a deal (95%: {ends}).")
    print("Against the player the gain may be smaller, since a bot also learns the faults of a model.")
