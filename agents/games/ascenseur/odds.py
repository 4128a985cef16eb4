"""The exact odds of the one-card round."""

from fractions import Fraction
from math import comb

from tricklab.simulator import InvalidInput, View
from tricklab.simulator.compiled.bits import bit, count, has, members_of
from tricklab.simulator.games.ascenseur.knowledge import unseen_cards
from tricklab.simulator.games.ascenseur.position import AscenseurView
from tricklab.simulator.games.ascenseur.state import AscenseurState, beaters_of
from tricklab.simulator.model.internals import state_of
from tricklab.simulator.support.errors import quoted


def one_card_odds(view: View) -> Fraction:
    """Return the exact probability that a view's seat takes the trick of a one-card Ascenseur round.

    It uses only the cards that the seat has seen, in an ordinary or an Indian round, and infers nothing from the bets.

    Raises:
        InvalidInput: The view is not of such a round.

    Example:
        >>> from tricklab.simulator import Ascenseur
        >>> one_card_odds(Ascenseur(players=7).view(seat=3, hand="HK", turned="H2"))
        Fraction(22, 25)
    """
    if not isinstance(view, AscenseurView) or view.cards != 1:
        raise InvalidInput(f"the odds are for a view of an Ascenseur round of one card, not for {quoted(view)}")
    state = state_of(view)
    cards = [int(state.hands[seat] | state.played_by[seat]).bit_length() - 1 for seat in range(view.game.players)]
    return _chance(state, view.seat, cards, int(unseen_cards(state, view.seat)))


def _chance(state: AscenseurState, seat: int, cards: list[int], unseen: int) -> Fraction:
    """`cards` is by seat, with -1 for an unseen one. Once the lead and one's own are fixed, the rest is counting."""
    for open_seat in (0, seat):
        if cards[open_seat] < 0:
            cases = ([*cards[:open_seat], card, *cards[open_seat + 1 :]] for card in members_of(unseen))
            chances = (_chance(state, seat, case, unseen ^ bit(case[open_seat])) for case in cases)
            return sum(chances, Fraction()) / count(unseen)
    beaters = int(beaters_of(state, cards[seat]))
    passes_lead = seat == 0 or has(beaters_of(state, cards[0]), cards[seat])
    if not passes_lead or any(card >= 0 and has(beaters, card) for card in cards[1:]):
        return Fraction()
    return Fraction(comb(count(unseen & ~beaters), cards.count(-1)), comb(count(unseen), cards.count(-1)))
