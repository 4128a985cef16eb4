"""The features of each Ascenseur card."""

from tricklab.simulator.compiled.bits import bit, count, has, lowest, without_lowest
from tricklab.simulator.compiled.jit import inlined, inner
from tricklab.simulator.compiled.struct import overlay, reserve
from tricklab.simulator.core.state import left_of
from tricklab.simulator.games.ascenseur.state import SUIT_OF, AscenseurState, higher_in_suit

from ...core.move_list import MoveList, add_move
from .features import CardFeatures, card_row
from .strength import HandAssessment, all_lack, assess_hand, one_lacks

_KEEN, _RELUCTANT = 0.85, 0.15  # how often a seat takes a trick that it could take, if it needs one and if not


@inlined
def _holding_chance(state: AscenseurState, assessment: HandAssessment, card: int) -> float:
    """Return the probability that a card which is winning the trick still is at its end."""
    led, higher = state.led if state.on_table else SUIT_OF[card], higher_in_suit(card)
    overs, ruffs = higher & led, state.trumps & ~led & (-1 if has(led, card) else higher)
    holds, seat = 1.0, state.to_move
    for _ in range(state.on_table + 1, state.seats):
        seat = left_of(state, seat) & 7
        possible = assessment.unseen & ~state.voids[seat]
        over = 1 - one_lacks(assessment, possible & overs)
        can = over + one_lacks(assessment, possible & led) * (1 - one_lacks(assessment, possible & ruffs))
        must = over * one_lacks(assessment, possible & led & ~higher)
        keenness = _KEEN if state.bets[seat] > state.tricks[seat] else _RELUCTANT
        holds *= 1 - must - keenness * (can - must)
    return holds


@inner
def describe_cards(state: AscenseurState, cards: int, move_list: MoveList) -> None:
    """List some legal cards with their `CardFeatures`."""
    seat, assessment = state.to_move & 7, reserve(HandAssessment)
    assess_hand(state, assessment)
    hand, need = state.hands[seat], state.bets[seat] - state.tricks[seat]
    left, wanted = count(hand), 0
    if need < 0:  # the bet is lost: limit the penalty, or else take the tricks that others need
        need = 0 if state.rules.miss_penalty > state.rules.per_trick_on_miss else left
    for other in range(state.seats):
        wanted += max(state.bets[other] - state.tricks[other], 0)
    heavy, surplus = max(-2, min(wanted - left, 2)) / 2, max(-1.5, min(assessment.strength - need, 1.5))
    takers = state.beaters if state.on_table else -1
    move_list.row = card_row(state, need, surplus)
    while cards:
        card = lowest(cards) & 63
        cards = without_lowest(cards)
        features = overlay(CardFeatures, move_list.features[add_move(move_list, card)])
        suit, is_trump, ahead = SUIT_OF[card], has(state.trumps, card), has(takers, card)
        rank, strength, relief = assessment.ranks[card], assessment.strengths[card], assessment.reliefs[card]
        takes = _holding_chance(state, assessment, card) if ahead else 0.0
        short, excess, length = (
            need - assessment.strength + strength,
            assessment.burden - relief - need,
            count(hand & suit),
        )
        features.takes, features.ahead = takes, ahead
        features.short_if_taken, features.over_if_taken = takes * max(short - 1, 0), takes * max(1 - short, 0)
        features.short_if_lost, features.over_if_lost = (1 - takes) * max(short, 0), (1 - takes) * max(-short, 0)
        features.squared_miss = takes * min((short - 1) ** 2, 2) + (1 - takes) * min(short**2, 2)
        features.takes_last_needed = takes * (need == 1) * (1 - 1 / left)
        features.takes_when_all_needed = takes * (need >= left)
        features.takes_when_heavy, features.strength_when_heavy = takes * heavy, strength * heavy
        features.takes_early = takes * left / 8
        features.strength, features.strength_when_lost = strength, strength * (1 - takes)
        features.rank, features.rank_when_taken, features.rank_with_surplus = rank, rank * takes, rank * surplus
        features.face = (card - lowest(suit)) / 16
        features.trump, features.trump_when_taken, features.trump_with_surplus = (
            is_trump,
            is_trump * takes,
            is_trump * surplus,
        )
        features.master_trump = is_trump * all_lack(assessment, count(higher_in_suit(card) & assessment.unseen))
        features.length = length / 4
        features.voids_suit = length == 1
        features.voids_suit_with_trumps = (length == 1) & (hand & state.trumps & ~suit != 0)
        features.gives_up_lowest = (length > 1) & (hand & suit & bit(card) - 1 == 0)
        features.middling = 4 * rank * (1 - rank)
        features.cards_out = count(suit & assessment.unseen) / 8
        features.burden_shed, features.burden_shed_when_lost = relief, relief * (1 - takes)
        features.burden_left_when_taken = takes * max(excess + 1, 0)
        features.burden_left_when_lost = (1 - takes) * max(excess, 0)
