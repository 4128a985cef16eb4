"""The command `tricklab train`."""

import contextlib
import json
import sys
from pathlib import Path
from typing import Annotated

import typer

from .common import INTERRUPTED, GameName, Json, Rule, RuleFile, Workers, complain


def train(
    game: GameName,
    out: Annotated[Path, typer.Option(metavar="DIR", help="The run's folder, which is then an agent's name.")],
    minutes: Annotated[float | None, typer.Option(metavar="M", help="Of training in all.  [default: 10]")] = None,
    deals: Annotated[int | None, typer.Option(metavar="N", help="In place of minutes.")] = None,
    seed: Annotated[int, typer.Option(metavar="S")] = 0,
    rule: Rule = None,
    rules: RuleFile = None,
    config: Annotated[Path | None, typer.Option(metavar="FILE", help="A TOML file of the trainer's settings.")] = None,
    start: Annotated[
        str | None, typer.Option("--from", metavar="NETWORK", help="A file, a run's folder or net, to begin from.")
    ] = None,
    device: Annotated[str, typer.Option(metavar="NAME", help="cpu or cuda.")] = "cpu",
    workers: Workers = None,
    as_json: Json = False,
) -> None:
    """Train a bot by self-play. After Ctrl-C or a kill, the same command goes on."""
    from tricklab.simulator.games.registry import game_class
    from tricklab.simulator.records.rule_files import read_options

    from ..training import start as training

    rule_set = game_class(game)(**read_options(game, rules, rule or ()))
    sys.path.append("")  # for a rival that is named as module:Class
    try:
        with contextlib.redirect_stdout(sys.stderr):
            curve = training.train(
                rule_set,
                out,
                minutes=minutes,
                deals=deals,
                seed=seed,
                start=start,
                config=config,
                device=device,
                workers=workers,
            )
    except KeyboardInterrupt:
        complain("stopped; the same command goes on from here")
        raise typer.Exit(INTERRUPTED) from None
    if as_json:
        print(json.dumps({"curve": curve.to_dict("records")}))
    else:
        print(f"Trained. {out} is now an agent's name, as in: tricklab tournament {game} {out} heuristic")
