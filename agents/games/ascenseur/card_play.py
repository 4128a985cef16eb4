"""The cues of each Ascenseur card."""

from tricklab.simulator.compiled.bits import bit, count, has, lowest, without_lowest
from tricklab.simulator.compiled.jit import inlined, inner
from tricklab.simulator.compiled.struct import overlay, reserve
from tricklab.simulator.core.state import left_of
from tricklab.simulator.games.ascenseur.state import SUIT_OF, AscenseurState, higher_in_suit

from ...core.move_list import Options, add_option
from .features import CardCues, card_row
from .strength import Survey, all_lack, one_lacks, take_survey

_KEEN, _RELUCTANT = 0.85, 0.15  # how often a seat takes a trick that it could take, if it needs one and if not


@inlined
def _holding_chance(state: AscenseurState, survey: Survey, card: int) -> float:
    """That a card which is winning the trick still is at its end."""
    led, higher = state.led if state.on_table else SUIT_OF[card], higher_in_suit(card)
    overs, ruffs = higher & led, state.trumps & ~led & (-1 if has(led, card) else higher)
    holds, seat = 1.0, state.to_move
    for _ in range(state.on_table + 1, state.seats):
        seat = left_of(state, seat) & 7
        possible = survey.unseen & ~state.voids[seat]
        over = 1 - one_lacks(survey, possible & overs)
        can = over + one_lacks(survey, possible & led) * (1 - one_lacks(survey, possible & ruffs))
        must = over * one_lacks(survey, possible & led & ~higher)
        keenness = _KEEN if state.bets[seat] > state.tricks[seat] else _RELUCTANT
        holds *= 1 - must - keenness * (can - must)
    return holds


@inner
def describe_cards(state: AscenseurState, cards: int, options: Options) -> None:
    seat, survey = state.to_move & 7, reserve(Survey)
    take_survey(state, survey)
    hand, need = state.hands[seat], state.bets[seat] - state.tricks[seat]
    left, wanted = count(hand), 0
    if need < 0:  # the bet is lost: limit the penalty, or else take the tricks that others need
        need = 0 if state.rules.miss_penalty else left
    for other in range(state.seats):
        wanted += max(state.bets[other] - state.tricks[other], 0)
    heavy, surplus = max(-2, min(wanted - left, 2)) / 2, max(-1.5, min(survey.strength - need, 1.5))
    takers = state.beaters if state.on_table else -1
    options.row = card_row(state, need, surplus)
    while cards:
        card = lowest(cards) & 63
        cards = without_lowest(cards)
        cues = overlay(CardCues, options.cues[add_option(options, card)])
        suit, is_trump, ahead = SUIT_OF[card], has(state.trumps, card), has(takers, card)
        rank, strength, relief = survey.ranks[card], survey.strengths[card], survey.reliefs[card]
        takes = _holding_chance(state, survey, card) if ahead else 0.0
        short, excess, length = need - survey.strength + strength, survey.burden - relief - need, count(hand & suit)
        cues.takes, cues.ahead = takes, ahead
        cues.short_if_taken, cues.over_if_taken = takes * max(short - 1, 0), takes * max(1 - short, 0)
        cues.short_if_lost, cues.over_if_lost = (1 - takes) * max(short, 0), (1 - takes) * max(-short, 0)
        cues.squared_miss = takes * min((short - 1) ** 2, 2) + (1 - takes) * min(short**2, 2)
        cues.takes_last_needed = takes * (need == 1) * (1 - 1 / left)
        cues.takes_when_all_needed = takes * (need >= left)
        cues.takes_when_heavy, cues.strength_when_heavy = takes * heavy, strength * heavy
        cues.takes_early = takes * left / 8
        cues.strength, cues.strength_when_lost = strength, strength * (1 - takes)
        cues.rank, cues.rank_when_taken, cues.rank_with_surplus = rank, rank * takes, rank * surplus
        cues.face = (card - lowest(suit)) / 16
        cues.trump, cues.trump_when_taken, cues.trump_with_surplus = is_trump, is_trump * takes, is_trump * surplus
        cues.master_trump = is_trump * all_lack(survey, count(higher_in_suit(card) & survey.unseen))
        cues.length = length / 4
        cues.voids_suit = length == 1
        cues.voids_suit_with_trumps = (length == 1) & (hand & state.trumps & ~suit != 0)
        cues.gives_up_lowest = (length > 1) & (hand & suit & bit(card) - 1 == 0)
        cues.middling = 4 * rank * (1 - rank)
        cues.cards_out = count(suit & survey.unseen) / 8
        cues.burden_shed, cues.burden_shed_when_lost = relief, relief * (1 - takes)
        cues.burden_left_when_taken = takes * max(excess + 1, 0)
        cues.burden_left_when_lost = (1 - takes) * max(excess, 0)
