"""The command `tricklab advise`."""

import inspect
import json
import re
import sys
from typing import Annotated, Any

import typer

from .common import BeliefName, GameName, Json, Network, Rule, RuleFile, rule_set_of


def _cards(text: str) -> Any:
    return typer.Option(metavar="CARDS", help=text)


def _totals(text: str) -> list[int]:
    from tricklab.simulator import InvalidInput

    try:
        return [int(word) for word in re.split(r"[;,]\s*|\s+", text.strip().replace("\N{MINUS SIGN}", "-"))]
    except ValueError:
        raise InvalidInput('--standings takes a whole number for each player, such as "310 95 -40"') from None


def advise(
    game: GameName,
    seat: Annotated[
        int,
        typer.Option(
            metavar="N",
            help="Advise the player in this seat. Seat 0 leads first: it is forehand in Skat, and on the dealer's "
            "left in Ascenseur.",
        ),
    ],
    hand: Annotated[
        str, _cards('Give the player\'s hand as it was dealt, with the cards played since, such as "CJ SJ H10".')
    ] = "",
    moves: Annotated[
        str,
        typer.Option(metavar="TEXT", help='Give the moves of all seats so far in their order, such as "18 hold pass".'),
    ] = "",
    turned: Annotated[
        str | None,
        typer.Option(metavar="CARD", help="In Ascenseur, give the card that was turned up to name the trump suit."),
    ] = None,
    skat: Annotated[
        str | None, _cards("In Skat, give the two cards of the skat, if this player has seen them.")
    ] = None,
    shown: Annotated[
        str | None,
        _cards(
            "Give the cards that others have shown: an ouvert declarer's ten, or the other players' in an Indian round."
        ),
    ] = None,
    pooled: Annotated[
        str | None, _cards("In a Skat Revolution, give the ten cards that came from the other defender.")
    ] = None,
    bock: Annotated[
        bool, typer.Option("--bock", help="Treat this Skat deal as part of a Bock round, in which scores are doubled.")
    ] = False,
    schieberamsch: Annotated[
        bool, typer.Option("--schieberamsch", help="Treat this Skat deal as part of a Schieberamsch round.")
    ] = False,
    goal: Annotated[
        str,
        typer.Option(
            metavar="NAME",
            help="Rank the moves by their points, or with match by the chance of first place, which needs --standings "
            "and --deals-left.",
        ),
    ] = "points",
    standings: Annotated[
        str | None,
        typer.Option(
            metavar="NUMBERS",
            help='Give the totals of the match before this deal from seat 0 on, such as "310 95 -40".',
        ),
    ] = None,
    deals_left: Annotated[
        int | None, typer.Option(metavar="N", help="Give the number of deals of the match that follow this one.")
    ] = None,
    rule: Rule = None,
    rules: RuleFile = None,
    worlds: Annotated[
        int | None,
        typer.Option(
            metavar="N",
            help="Try each move in this many sampled deals, from 64 to 100,000. Hands of one or two cards get more "
            "by default.  [default: 2048]",
        ),
    ] = None,
    ignore_moves: Annotated[
        bool,
        typer.Option(
            "--ignore-moves",
            help="Draw no conclusions from the others' bids, bets and choices of card, so that every layout which "
            "the rules allow is equally likely.",
        ),
    ] = False,
    network: Network = None,
    belief: BeliefName = None,
    seed: Annotated[int, typer.Option(metavar="S", help="Seed the sampling. The same seed gives the same advice.")] = 0,
    as_json: Json = False,
) -> None:
    """Rank the legal moves from what one player knows, and show where the unseen cards probably lie."""
    from tricklab.simulator import InvalidInput

    from ..analysis import advice
    from ..support.compiling import second_core

    sys.path.append("")  # for module:Class
    rule_set = rule_set_of(game, rules, rule)
    told: dict[str, Any] = {"turned": turned, "skat": skat, "shown": shown, "pooled": pooled, "bock": bock}
    told = {name: value for name, value in (told | {"schieberamsch": schieberamsch}).items() if value}
    for name in told.keys() - inspect.signature(rule_set.view).parameters:
        raise InvalidInput(f"--{name} has no meaning in {type(rule_set).__name__}")
    if (standings is not None, deals_left is not None) != (goal == "match",) * 2:
        raise InvalidInput("--goal match, --standings and --deals-left go together: give all three, or none")
    if standings is not None:
        told |= {"standings": _totals(standings), "deals_left": deals_left}
    with second_core(rule_set, ["advice", "hard"]):
        view = rule_set.view(seat, hand, moves, **told)
        found = advice.advise(
            view, worlds=worlds, seed=seed, read_moves=not ignore_moves, network=network, belief=belief, goal=goal
        )
    print(json.dumps(found.to_dict()) if as_json else found)
