"""How likely each card of an Ascenseur hand is to take a trick, and how hard it is to get rid of."""

import numpy as np

from tricklab.simulator.compiled.bits import bit, count, has, highest
from tricklab.simulator.compiled.jit import inlined, inner
from tricklab.simulator.compiled.struct import Array, Struct, field
from tricklab.simulator.games.ascenseur.knowledge import unseen_cards
from tricklab.simulator.games.ascenseur.state import SUIT_OF, AscenseurState

_SMALL_TRUMP = 0.35  # the chance that a trump which can be beaten takes a trick all the same
_STEPS = 128
_ALL_ELSEWHERE = ((1 - np.arange(_STEPS + 1) / _STEPS)[:, None] ** np.arange(16)).astype(np.float32)
_ONE_OVER = 1 / np.arange(1, 17)


class HandAssessment(Struct):
    """What the seat to move can work out about its hand."""

    unseen: int = field(np.int64)
    # The chances that a given unseen card is with one opponent, and with any, in steps.
    share: int = field(np.int64)
    share_of_all: int = field(np.int64)
    strength: float = field(np.float64)  # the tricks that the hand is likely to take
    burden: float = field(np.float64)  # those that it would take even if one tried to lose them all

    # By card.
    ranks: Array = field(np.float32, 52)  # the share of the unseen cards of its suit that it beats
    tops: Array = field(np.float32, 52)  # the chance that it is the highest in play, or can be made so
    strengths: Array = field(np.float32, 52)
    reliefs: Array = field(np.float32, 52)  # by how much the burden falls when it goes


@inlined
def one_lacks(assessment: HandAssessment, cards: int) -> float:
    """The chance that one opponent holds none of some unseen cards of a suit."""
    return _ALL_ELSEWHERE[assessment.share & 255, count(cards)]


@inlined
def all_lack(assessment: HandAssessment, number: int) -> float:
    """The chance that no opponent holds any of a number of unseen cards."""
    return _ALL_ELSEWHERE[assessment.share_of_all & 255, number & 15]


@inner
def assess_hand(state: AscenseurState, assessment: HandAssessment) -> None:
    """Fill in the assessment of the mover's hand, from the mover's own view."""
    hand, unseen = state.hands[state.to_move & 7], unseen_cards(state, state.to_move)
    opponents = state.seats - 1
    share = min(count(hand) / max(count(unseen), 1), 1 / opponents)
    assessment.unseen, assessment.share, assessment.share_of_all = (
        unseen,
        int(share * _STEPS),
        int(share * opponents * _STEPS),
    )
    has_trump = 1 - one_lacks(assessment, state.trumps & unseen)
    total_strength = total_burden = unguarding = 0.0
    rest = hand
    while rest:  # downwards, so that a card knows what it guards
        card = highest(rest) & 63
        rest ^= bit(card)
        suit, is_trump = SUIT_OF[card], has(state.trumps, card)
        out, lower = count(suit & unseen), count(suit & unseen & bit(card) - 1)
        guards, above = count(suit & rest), count(suit & hand & ~rest) - 1
        rank = (lower + 0.5) * _ONE_OVER[out]
        top = 0.5 * (all_lack(assessment, out - lower) + all_lack(assessment, max(out - lower - guards, 0)))
        # Each own card above it is a round of the suit that has to pass unruffed.
        ruff = _ALL_ELSEWHERE[assessment.share & 255, max(out - 2 * above, 0) & 15] * has_trump
        as_trump, as_plain = top + (1 - top) * (_SMALL_TRUMP + 0.3 * rank), top / (1 + ruff * opponents)
        strength = as_plain + is_trump * (as_trump - as_plain)
        exposure = (1 - is_trump) * rank * rank
        burden = is_trump * (0.3 + 0.7 * rank) + exposure * _ONE_OVER[guards]
        unguarding *= above > 0
        assessment.ranks[card], assessment.tops[card], assessment.strengths[card] = rank, top, strength
        assessment.reliefs[card] = burden - unguarding
        unguarding += exposure * (_ONE_OVER[max(guards - 1, 0) & 15] - _ONE_OVER[guards])
        total_strength += strength
        total_burden += burden
    assessment.strength, assessment.burden = total_strength, total_burden
