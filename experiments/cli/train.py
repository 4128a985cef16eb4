"""The command `tricklab train`."""

import json
from typing import Annotated

import typer

from .common import Config, Device, GameName, Json, Rule, RuleFile, RunFolder, Workers, resumable_run, rule_set_of


def train(
    game: GameName,
    out: RunFolder,
    minutes: Annotated[float | None, typer.Option(metavar="M", help="Of training in all.  [default: 10]")] = None,
    deals: Annotated[int | None, typer.Option(metavar="N", help="In place of minutes.")] = None,
    seed: Annotated[int, typer.Option(metavar="S")] = 0,
    rule: Rule = None,
    rules: RuleFile = None,
    config: Config = None,
    start: Annotated[
        str | None, typer.Option("--from", metavar="NETWORK", help="A file, a run's folder or net, to begin from.")
    ] = None,
    model: Annotated[
        str | None, typer.Option(metavar="MODULE:CLASS", help="A torch.nn.Module of your own, in place of our network.")
    ] = None,
    algorithm: Annotated[
        str,
        typer.Option(metavar="NAME", help="ppo, dmc, imitation or MODULE:CLASS; or belief, for no bot but a belief."),
    ] = "ppo",
    data: Annotated[
        str | None, typer.Option(metavar="FILE|AGENT", help="To imitate: records, a tournament's folder or an agent.")
    ] = None,
    observation: Annotated[
        str | None, typer.Option(metavar="NAME", help="The encoding to read.  [default: the game's, or that of --from]")
    ] = None,
    against: Annotated[
        list[str] | None,
        typer.Option(
            metavar="AGENT", help="Give it all the seats but one. If repeated, those agents share them equally."
        ),
    ] = None,
    reward: Annotated[
        str | None, typer.Option(metavar="NAME", help="lead, score, win or MODULE:FUNCTION.  [default: lead]")
    ] = None,
    episode: Annotated[str | None, typer.Option(metavar="NAME", help="deal or match.  [default: deal]")] = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Print each setting's value and where it comes from, and train nothing.")
    ] = False,
    device: Device = "cpu",
    workers: Workers = None,
    as_json: Json = False,
) -> None:
    """Train a bot by playing or by imitation. After Ctrl-C or a kill, the same command goes on."""
    from ..support.terminal import show, table
    from ..training import start as training

    rule_set = rule_set_of(game, rules, rule)
    with resumable_run():
        curve = training.train(
            rule_set,
            out,
            minutes=minutes,
            deals=deals,
            seed=seed,
            start=start,
            config=config,
            model=model,
            algorithm=algorithm,
            data=data,
            observation=observation,
            opponents=against or None,
            reward=reward,
            episode=episode,
            dry_run=dry_run,
            device=device,
            workers=workers,
        )
    if dry_run:
        if as_json:
            print(json.dumps({"settings": curve.to_dict("records")}))
        else:
            rows = [[name, x if isinstance(x, str) else json.dumps(x), source] for name, x, source in curve.to_numpy()]
            show(table("The run's settings", ["setting", "value", "from"], rows, 3))
        return
    if as_json:
        print(json.dumps({"curve": json.loads(curve.to_json(orient="records", double_precision=15)), **curve.attrs}))
        return
    if algorithm.lower() == "belief":
        print(f"Trained. {out} is now a belief's name, as in: tricklab tournament {game} hard:belief={out} hard")
        return
    if accuracy := curve.attrs.get("accuracy"):
        rows = [[row["kind"], f"{row['decisions']:,}", f"{row['accuracy']:.1%}"] for row in accuracy]
        show(table("The same move, on held-out deals", ["decision", "how many", "accuracy"], rows))
    print(f"Trained. {out} is now an agent's name, as in: tricklab tournament {game} {out} heuristic")
