"""The Ascenseur moves of `timid@1`: book rules, with none of the heuristic's code. They must never change."""

from tricklab.simulator.compiled.bits import count, has, lowest, without_lowest
from tricklab.simulator.compiled.jit import implements, inner
from tricklab.simulator.core.contract import legal_word
from tricklab.simulator.core.generic import is_legal
from tricklab.simulator.games.ascenseur.knowledge import unseen_cards
from tricklab.simulator.games.ascenseur.state import BETTING, FIRST_BET, SUIT_OF, AscenseurState, higher_in_suit

from ...core.contract import timid_move


@inner
def _by_height(view: AscenseurState, cards: int, sign: int) -> int:
    """Return the highest of some cards, or with a sign of -1 the lowest. Trumps are above the rest."""
    best, best_key, unseen = -1, -1000, unseen_cards(view, view.to_move)
    while cards:
        card, cards = lowest(cards), without_lowest(cards)
        key = sign * (20 * has(view.trumps, card) - count(higher_in_suit(card) & unseen))
        best, best_key = (card, key) if key > best_key else (best, best_key)
    return best


@inner
def _bet(view: AscenseurState) -> int:
    """Count the likely tricks in quarters, and round down unless just one quarter is missing."""
    hand, unseen, quarters = view.hands[view.to_move], unseen_cards(view, view.to_move), 0
    rest = hand
    while rest:
        card, rest = lowest(rest), without_lowest(rest)
        above, length = count(higher_in_suit(card) & unseen), count(hand & SUIT_OF[card])
        if has(view.trumps, card):
            quarters += 4 if above < max(length, 2) else 2 + (view.cards * view.seats < 20 and above < 6)
        elif above < min(length, 2):
            quarters += 3 - above - (view.seats > 5) + (view.trumps == 0)
    bet = FIRST_BET + min(quarters + 1 >> 2, view.cards)
    return bet if is_legal(view, bet) else bet - 1 if bet > FIRST_BET else bet + 1


@implements(timid_move, AscenseurState)
@inner
def _timid_move(view: AscenseurState) -> int:
    if view.phase == BETTING:
        return _bet(view)
    cards, wants_trick = legal_word(view, 0), view.bets[view.to_move] != view.tricks[view.to_move]
    if view.on_table == 0:
        return _by_height(view, cards & ~view.trumps or cards, 1 if wants_trick else -1)
    winners, losers, is_last = cards & view.beaters, cards & ~view.beaters, view.on_table == view.seats - 1
    if wants_trick and winners:
        return _by_height(view, winners, -1 if is_last or winners & view.led == 0 else 1)
    if wants_trick or losers:
        return _by_height(view, losers, -1 if wants_trick else 1)
    return _by_height(view, cards, 1 if is_last else -1)
