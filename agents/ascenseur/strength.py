"""How likely each card of an Ascenseur hand is to take a trick."""

import numpy as np

from tricklab.simulator.ascenseur.knowledge import unseen_cards
from tricklab.simulator.ascenseur.state import SUIT_LENGTH, SUIT_OF, AscenseurState, higher_in_suit
from tricklab.simulator.compiled.bits import bit, count, has, lowest, without_lowest
from tricklab.simulator.compiled.jit import inlined
from tricklab.simulator.compiled.struct import Array, Struct, field

_SMALL_TRUMP = 0.35  # the chance that a trump which can be beaten takes a trick all the same


class Survey(Struct):
    """What the seat to move can work out about the unseen cards."""

    unseen: int = field(np.int64)
    share: float = field(np.float64)  # the chance that one opponent holds a given unseen card
    nobody_has: Array = field(np.float64, 16)  # [n]: that no opponent holds any of n cards
    one_lacks: Array = field(np.float64, 16)  # [n]: that one opponent holds none of them
    strengths: Array = field(np.float32, 52)


@inlined
def take_survey(state: AscenseurState, survey: Survey) -> None:
    survey.unseen = unseen_cards(state, state.to_move)
    survey.share = count(state.hands[state.to_move]) / max(count(survey.unseen), 1)
    survey.share = min(survey.share, 1 / (state.seats - 1))
    in_stock, elsewhere = 1 - survey.share * (state.seats - 1), 1 - survey.share
    nobody = one = 1.0
    for cards in range(SUIT_LENGTH + 1):
        survey.nobody_has[cards], survey.one_lacks[cards] = nobody, one
        nobody, one = nobody * in_stock, one * elsewhere


@inlined
def rank_of(survey: Survey, card: int) -> float:
    """The share of the unseen cards of its suit that a card beats."""
    out = SUIT_OF[card & 63] & survey.unseen
    return (count(out & bit(card) - 1) + 0.5) / (count(out) + 1)


@inlined
def top_chance(survey: Survey, hand: int, card: int) -> float:
    """That no opponent has a higher card of the suit, or that one's own small cards draw it."""
    higher = count(higher_in_suit(card) & survey.unseen)
    guards = count(SUIT_OF[card & 63] & hand & bit(card) - 1)
    return 0.5 * (survey.nobody_has[higher] + survey.nobody_has[max(higher - guards, 0)])


@inlined
def strength_of(state: AscenseurState, survey: Survey, hand: int, card: int) -> float:
    top = top_chance(survey, hand, card)
    if has(state.trumps, card):
        return top + (1 - top) * (_SMALL_TRUMP + 0.3 * rank_of(survey, card))
    # Each own card above it is a round of the suit that has to pass first.
    left = count(SUIT_OF[card & 63] & survey.unseen) - 2 * count(higher_in_suit(card) & hand)
    ruff = survey.one_lacks[max(left, 0)] * (1 - survey.one_lacks[count(state.trumps & survey.unseen)])
    return top / (1 + ruff * (state.seats - 1))


@inlined
def hand_strength(state: AscenseurState, survey: Survey, hand: int) -> float:
    """The sum of the cards' strengths, which are also left in the survey."""
    total, rest = 0.0, hand
    while rest:
        card = lowest(rest) & 63
        survey.strengths[card] = strength_of(state, survey, hand, card)
        total += survey.strengths[card]
        rest = without_lowest(rest)
    return total
