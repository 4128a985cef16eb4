"""The command `tricklab train`."""

import json
from typing import Annotated

import typer

from .common import Config, Device, GameName, Json, Rule, RuleFile, RunFolder, Workers, resumable_run, rule_set_of


def train(
    game: GameName,
    out: RunFolder,
    minutes: Annotated[
        float | None,
        typer.Option(
            metavar="M",
            help="Train for this many minutes, counted from the run's first start and without its evaluations.  "
            "[default: 10]",
        ),
    ] = None,
    deals: Annotated[
        int | None, typer.Option(metavar="N", help="Train for this many deals, in place of --minutes.")
    ] = None,
    seed: Annotated[
        int,
        typer.Option(
            metavar="S",
            help="Seed the first weights and the cards. With --deals and the same number of workers, a run of the "
            "built-in network repeats exactly.",
        ),
    ] = 0,
    rule: Rule = None,
    rules: RuleFile = None,
    config: Config = None,
    start: Annotated[
        str | None,
        typer.Option(
            "--from",
            metavar="NETWORK",
            help="Start from this network in place of a new one. Give a file, a run's folder, net, net@1 or net@2.",
        ),
    ] = None,
    model: Annotated[
        str | None,
        typer.Option(
            metavar="MODULE:CLASS", help="Train this torch.nn.Module of your own in place of the built-in network."
        ),
    ] = None,
    algorithm: Annotated[
        str,
        typer.Option(
            metavar="NAME",
            help="Choose the method: ppo, dmc (Deep Monte Carlo), imitation, or your own as MODULE:CLASS. With "
            "belief, the run trains no bot but a model of where the hidden cards lie.",
        ),
    ] = "ppo",
    data: Annotated[
        str | None,
        typer.Option(
            metavar="FILE|AGENT",
            help="For imitation or a belief, learn from these games: a file of records, a tournament's folder, or an"
            " agent that plays fresh deals.",
        ),
    ] = None,
    observation: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            help="Give the network this encoding of what its seat knows: compact, extended, standings or full.  "
            "[default: the game's, or that of --from]",
        ),
    ] = None,
    against: Annotated[
        list[str] | None,
        typer.Option(
            metavar="AGENT",
            help="Give this agent all the seats but the learner's, in place of self-play. If the flag is repeated, "
            "the agents share those seats equally.",
        ),
    ] = None,
    reward: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            help="Choose what is maximised: lead (the seat's score less the mean of the others'), score, win, or "
            "your own MODULE:FUNCTION.  [default: lead]",
        ),
    ] = None,
    episode: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            help="Choose whether an episode is one deal or a whole match. Give deal or match.  [default: deal]",
        ),
    ] = None,
    dry_run: Annotated[
        bool,
        typer.Option(
            "--dry-run", help="Train nothing, but print each setting with its value and where that value comes from."
        ),
    ] = False,
    device: Device = "cpu",
    workers: Workers = None,
    as_json: Json = False,
) -> None:
    """Train a bot, by self-play or by imitating other players.

    After Ctrl-C or a kill, the same command continues from the last checkpoint.
    """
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
