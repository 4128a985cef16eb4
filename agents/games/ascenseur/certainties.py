"""The Ascenseur cards that are sure to make a bet, or sure to miss it, wherever the unseen cards lie.

They follow from bounds on the tricks to come. The bounds may miss a certainty that only counting every layout shows,
and never claim a false one.
"""

from tricklab.simulator.compiled.bits import bit, count, has, highest, lowest, without_lowest
from tricklab.simulator.compiled.jit import implements, inlined, inner, outlined
from tricklab.simulator.core.contract import legal_word
from tricklab.simulator.games.ascenseur.engine import round_score
from tricklab.simulator.games.ascenseur.knowledge import unseen_cards
from tricklab.simulator.games.ascenseur.state import PLAYING, SUIT_OF, AscenseurState, beaters_of

from ...core.contract import risky_moves

_MISSES, _OPEN, _MAKES = 1, 2, 4


@inlined
def _verdict(need: int, least: int, most: int) -> int:
    return _MISSES if not least <= need <= most else _MAKES if least == most else _OPEN


@inlined
def _must_be_beaten(view: AscenseurState, seats: int, unseen: int, beaters: int) -> bool:
    """Tell whether one of some seats can hold nothing but cards that beat a card."""
    while seats:
        if unseen & ~view.voids[lowest(seats)] & ~beaters == 0:
            return True
        seats = without_lowest(seats)
    return False


@inlined
def _may_hold(view: AscenseurState, seats: int, unseen: int) -> int:
    cards = 0
    while seats:
        cards, seats = cards | unseen & ~view.voids[lowest(seats)], without_lowest(seats)
    return cards


@inner
def _on_lead(view: AscenseurState, hand: int, others: int, unseen: int, least: int, need: int) -> int:
    """Return the verdict on the rest of a hand, if the mover takes this trick."""
    out, cards, are_masters = _may_hold(view, others, unseen), hand, True
    while cards:
        are_masters, cards = are_masters and out & beaters_of(view, lowest(cards)) == 0, without_lowest(cards)
    is_lost = count(hand) == 1 and _must_be_beaten(view, others, unseen, beaters_of(view, lowest(hand)))
    return _verdict(need, count(hand) if are_masters else least, 0 if is_lost else count(hand))


@inner
def _off_lead(view: AscenseurState, hand: int, leads: int, least: int, need: int) -> int:
    """Return the verdict if another seat takes this trick, and then leads one of `leads`."""
    cards, can_win = hand, False
    while cards:
        card, cards = lowest(cards), without_lowest(cards)
        can_win |= leads & (SUIT_OF[card] & bit(card) - 1 | ~view.trumps & -has(view.trumps, card)) != 0
    return _verdict(need, least, count(hand) if can_win else 0)


@inner
def _verdicts(view: AscenseurState, card: int, unseen: int) -> int:
    """Return the set of the verdicts that can follow a card."""
    seat, later, winners = view.to_move, 0, 0
    hand, need, others = (
        view.hands[seat] ^ bit(card),
        view.bets[seat] - view.tricks[seat],
        bit(view.seats) - 1 ^ bit(seat),
    )
    is_ahead = view.on_table == 0 or has(view.beaters, card) == 1
    beaters = beaters_of(view, card) if is_ahead else view.beaters
    for step in range(1, view.seats - view.on_table):
        other = (seat + step) % view.seats
        later, winners = later | bit(other), winners | (unseen & ~view.voids[other] & beaters != 0) << other
    winners |= 0 if is_ahead else bit(view.best_seat)
    top_trumps = count(hand & view.trumps & -bit(highest(_may_hold(view, others, unseen) & view.trumps | 1)))
    found = _off_lead(view, hand, _may_hold(view, winners, unseen), top_trumps, need) if winners else 0
    if is_ahead and not _must_be_beaten(view, later, unseen, beaters):
        found |= _on_lead(view, hand, others, unseen, top_trumps, need - 1)
    return found


@implements(risky_moves, AscenseurState)
@outlined
def _risky_cards(view: AscenseurState, is_strict: bool) -> int:
    """With `is_strict` a card that is sure to miss is risky too. A strong player may pick one to spoil a bet."""
    bet, taken = view.bets[view.to_move & 7], view.tricks[view.to_move & 7]
    most = taken + count(view.hands[view.to_move & 7])
    if view.phase != PLAYING or not taken <= bet <= most:
        return 0
    for tricks in range(taken, most + 1):
        if tricks != bet and round_score(view.rules, bet, tricks) >= round_score(view.rules, bet, bet):
            return 0
    cards = legal = legal_word(view, 0)
    unseen, sure, hopeless = unseen_cards(view, view.to_move), 0, 0
    while cards:
        verdicts = _verdicts(view, lowest(cards), unseen)
        sure, hopeless = (
            sure | (cards & -cards) * (verdicts == _MAKES),
            hopeless | (cards & -cards) * (verdicts == _MISSES),
        )
        cards = without_lowest(cards)
    return legal ^ sure if sure else hopeless * (is_strict and hopeless != legal)
