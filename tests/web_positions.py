"""Positions to plant at a test server's tables."""

import random
from functools import cache

from support import EVERY_HOUSE_RULE, EVERY_VARIANT, some_move
from tricklab.simulator import Ascenseur, Skat
from tricklab.simulator.model.internals import deals_of

_FIRST_NAMES = "Marie-Élisabeth Hans-Joachim Anaïs-Eugénie Wolfram Jean-Baptiste Annegret Éléonore Waldemar Aurore Olaf"
LONG_NAMES = [f"{name} Musterhausenwegmann"[:24] for name in _FIRST_NAMES.split()]
KINDS = {
    "skat": "bid:pass bid:18 bid:jump hold:hold hold:pass pickup:pickup pickup:rum pickup:hand pickup:revolution "
    "discard:card discard:ramsch declare:plain declare:terms kontra:kontra kontra:pass re:re re:pass offer:offer "
    "offer:pass answer:accept answer:refuse grand_hand:grand_hand grand_hand:pass push:take push:push pool:card "
    "play:card",
    "ascenseur": "bet:blind bet:hooked play:card",
}


def kind_of(deal, move):
    if deal.phase in ("discard", "pool", "play"):
        what = "ramsch" if deal.phase == "discard" and deal.is_schieberamsch else "card"
    elif deal.phase == "bet":
        what = "blind" if deal.cards == 1 else "hooked" if deal.forbidden_bet is not None else "plain"
    elif deal.phase == "declare":
        what = "terms" if " " in move else "plain"
    else:
        what = (
            "hand"
            if deal.phase == "pickup" and " " in move
            else "jump"
            if move.isdecimal() and move != deal.legal_moves()[1]
            else move
        )
    return f"{deal.phase}:{what}".replace(" ", "_")


@cache
def matches_before(game, has_long_names=False):
    """For each kind of decision a match in which it is due, with the moves to make."""
    rules = Skat(**EVERY_HOUSE_RULE | {"players": 4}) if game == "skat" else Ascenseur(**EVERY_VARIANT | {"players": 7})
    rng, found = random.Random(1), {}
    while found.keys() < set(KINDS[game].split()):
        match = rules.match(rng.randrange(10**6), LONG_NAMES[: rules.players] if has_long_names else None)
        while not match.is_over:
            deal = match.deal
            picked = {"discard": 2, "pool": 10}.get(deal.phase)
            moves = (
                rng.sample(deal.legal_moves(), picked)
                if picked
                else ["grand" if "grand" in deal.legal_moves() and rng.random() < 0.3 else some_move(deal, rng)]
            )
            if (kind := kind_of(deal, moves[0])) in KINDS[game].split() and kind not in found:
                found[kind] = match.copy(), moves
            for move in moves:
                match.play(move)
    return found


def dealt(hands, moves, names=("Anna", "medium 1", "medium 2"), **rules):
    """A match whose first deal has these hands, after some moves."""
    match = Skat(**{"length": 2} | rules).match(0, names)
    deal = match.game.deal(hands=hands)
    for field in ("length", "number"):
        deal._states[field] = match.deal._states[field]
    deals_of(match)[0] = deal
    for move in moves:
        match.play(move)
    return match


HANDS = ["CJ HA HT HK HQ H9 H8 CA SA D7", "SJ HJ CT CK CQ C9 ST SK DA DT", "DJ H7 C8 C7 SQ S9 DK DQ D9 D8"]
WON_AT_30 = ["30", "hold", "pass", "pass"]


def alone(server, *moves, **rules):
    """Anna's hand is good for hearts with 1, and for nothing else. The skat is S7 and S8."""
    room, (token, *_) = server.plant(dealt(HANDS, moves, **rules), bots=(1, 2))
    return room, token


def declaring_alone(server):
    return alone(server, *WON_AT_30, "pickup", "S7", "S8")
