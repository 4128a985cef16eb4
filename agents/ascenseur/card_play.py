"""The cues of each Ascenseur card."""

from tricklab.simulator.ascenseur.state import SUIT_LENGTH, SUIT_OF, AscenseurState, higher_in_suit
from tricklab.simulator.compiled.bits import bit, count, has, lowest, without_lowest
from tricklab.simulator.compiled.jit import inlined, inner
from tricklab.simulator.compiled.struct import overlay, scratch
from tricklab.simulator.state import left_of

from ..options import Options, add_option
from .rows import CardCues, card_row
from .strength import Survey, hand_strength, rank_of, take_survey

_FORCED = 0.15  # how often a seat that wants no more tricks takes one that it could take


@inlined
def _holding_chance(state: AscenseurState, survey: Survey, card: int) -> float:
    """That a card which is winning the trick still is at its end."""
    led = state.led if state.on_table else SUIT_OF[card]
    is_ruff = not has(led, card)
    holds, seat = 1.0, state.to_move
    for _ in range(state.on_table + 1, state.seats):
        seat = left_of(state, seat) & 7
        possible = survey.unseen & ~state.voids[seat]
        over = 0.0 if is_ruff else 1 - survey.one_lacks[count(possible & higher_in_suit(card))]
        ruffs = possible & state.trumps & ~led & (higher_in_suit(card) if is_ruff else -1)
        can = over + survey.one_lacks[count(possible & led)] * (1 - survey.one_lacks[count(ruffs)])
        forced = over * survey.one_lacks[count(possible & led & bit(card) - 1)]
        holds *= 1 - (0.85 * can if state.bets[seat] > state.tricks[seat] else forced + _FORCED * (can - forced))
    return holds


@inner
def describe_cards(state: AscenseurState, cards: int, options: Options) -> None:
    seat, survey = state.to_move, scratch(Survey)
    hand, need = state.hands[seat], max(state.bets[seat] - state.tricks[seat], 0)
    take_survey(state, survey)
    expected, left, wanted = hand_strength(state, survey, hand), count(hand), 0
    for other in range(state.seats):
        wanted += max(state.bets[other] - state.tricks[other], 0)
    heavy, surplus = max(-2, min(wanted - left, 2)) / 2, max(-1.5, min(expected - need, 1.5))
    options.row = card_row(need, state.on_table, state.seats)
    while cards:
        card = lowest(cards) & 63
        cards = without_lowest(cards)
        cues = overlay(CardCues, options.cues[add_option(options, card)])
        suit, is_trump, strength = SUIT_OF[card], has(state.trumps, card), survey.strengths[card]
        ahead = state.on_table == 0 or has(state.beaters, card) == 1
        takes = _holding_chance(state, survey, card) if ahead else 0.0
        rank, length = rank_of(survey, card), count(hand & suit)
        short = need - (expected - strength)
        cues.takes, cues.ahead = takes, ahead
        cues.short_if_taken, cues.over_if_taken = takes * max(short - 1, 0), takes * max(1 - short, 0)
        cues.short_if_lost, cues.over_if_lost = (1 - takes) * max(short, 0), (1 - takes) * max(-short, 0)
        cues.squared_miss = takes * min((short - 1) ** 2, 2) + (1 - takes) * min(short**2, 2)
        cues.takes_last_needed = takes * (need == 1) * (left - 1) / left
        cues.takes_when_all_needed = takes * (need >= left)
        cues.takes_when_heavy, cues.strength_when_heavy = takes * heavy, strength * heavy
        cues.takes_early = takes * left / 8
        cues.strength, cues.strength_when_lost = strength, strength * (1 - takes)
        cues.rank, cues.rank_when_taken, cues.rank_with_surplus = rank, rank * takes, rank * surplus
        cues.face = card % SUIT_LENGTH / SUIT_LENGTH
        cues.trump, cues.trump_when_taken, cues.trump_with_surplus = is_trump, is_trump * takes, is_trump * surplus
        cues.master_trump = is_trump * survey.nobody_has[count(higher_in_suit(card) & survey.unseen)]
        cues.length = length / 3
        cues.voids_suit = length == 1
        cues.voids_suit_with_trumps = length == 1 and hand & state.trumps & ~suit != 0
        cues.gives_up_lowest = length > 1 and hand & suit & bit(card) - 1 == 0
        cues.middling = 4 * rank * (1 - rank)
        cues.cards_out = count(suit & survey.unseen) / 8
