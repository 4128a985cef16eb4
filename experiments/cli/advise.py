"""The command `tricklab advise`."""

import inspect
import json
import sys
from typing import Annotated, Any

import typer

from .common import BeliefName, GameName, Json, Network, Rule, RuleFile, rule_set_of


def _cards(text: str) -> Any:
    return typer.Option(metavar="CARDS", help=text)


def advise(
    game: GameName,
    seat: Annotated[int, typer.Option(metavar="N", help="From 0, which leads first: forehand, or the dealer's left.")],
    hand: Annotated[str, _cards('As it was dealt, such as "CJ SJ H10".')] = "",
    moves: Annotated[str, typer.Option(metavar="TEXT", help='Of all seats so far, such as "18 hold pass".')] = "",
    turned: Annotated[str | None, typer.Option(metavar="CARD", help="Ascenseur: it makes trumps.")] = None,
    skat: Annotated[str | None, _cards("Skat: the two that were taken up, if this seat has seen them.")] = None,
    shown: Annotated[str | None, _cards("An open declarer's ten, or the others' in an Indian round.")] = None,
    pooled: Annotated[str | None, _cards("Revolution: the ten that came from the other defender.")] = None,
    bock: Annotated[bool, typer.Option("--bock", help="Skat: the deal is of a Bock round.")] = False,
    schieberamsch: Annotated[bool, typer.Option("--schieberamsch", help="Skat: of such a round.")] = False,
    rule: Rule = None,
    rules: RuleFile = None,
    worlds: Annotated[int | None, typer.Option(metavar="N", help="Sampled deals.  [default: 2048 or more]")] = None,
    ignore_moves: Annotated[
        bool, typer.Option("--ignore-moves", help="Read nothing into the others' bids, bets and choices of card.")
    ] = False,
    network: Network = None,
    belief: BeliefName = None,
    seed: Annotated[int, typer.Option(metavar="S")] = 0,
    as_json: Json = False,
) -> None:
    """Rank the legal moves from what one player knows, and show where the unseen cards probably lie."""
    from tricklab.simulator import InvalidInput

    from ..analysis import advice
    from ..support.compiling import second_core

    sys.path.append("")  # for module:Class
    rule_set = rule_set_of(game, rules, rule)
    told = {"turned": turned, "skat": skat, "shown": shown, "pooled": pooled, "bock": bock}
    told = {name: value for name, value in (told | {"schieberamsch": schieberamsch}).items() if value}
    for name in told.keys() - inspect.signature(rule_set.view).parameters:
        raise InvalidInput(f"--{name} has no meaning in {type(rule_set).__name__}")
    with second_core(rule_set, ["advice", "hard"]):
        view = rule_set.view(seat, hand, moves, **told)
        found = advice.advise(
            view, worlds=worlds, seed=seed, read_moves=not ignore_moves, network=network, belief=belief
        )
    print(json.dumps(found.to_dict()) if as_json else found)
