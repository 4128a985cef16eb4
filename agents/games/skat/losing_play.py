"""The features of each card where tricks are to be avoided: a null or a Ramsch."""

from tricklab.simulator.compiled.bits import bit, count, has, lowest, without_lowest
from tricklab.simulator.compiled.jit import outlined
from tricklab.simulator.compiled.struct import overlay
from tricklab.simulator.core.state import left_of
from tricklab.simulator.games.skat.cards import BEATERS, JACKS, NULL, RAMSCH, SUIT_OF, points_of
from tricklab.simulator.games.skat.state import SkatState, is_open

from ...core.move_list import MoveList, add_move
from .features import NullFeatures, RamschFeatures
from .reading import cards_out, holds_none, may_hold
from .valuation import holes, null_lower


@outlined
def describe_null_cards(state: SkatState, cards: int, move_list: MoveList) -> None:
    """List some legal cards with their `NullFeatures`."""
    seat, declarer, out = state.to_move, state.declarer, cards_out(state)
    hand, declares = state.hands[seat], seat == declarer
    declarers = 0 if declares else may_hold(state, declarer, out)
    partners = 0 if declares else may_hold(state, 3 - seat - declarer, out)
    declarer_to_come = not declares and state.trick & state.played_by[declarer] == 0
    while cards:
        card = lowest(cards)
        cards = without_lowest(cards)
        features = overlay(NullFeatures, move_list.features[add_move(move_list, card)])
        suit, rank = SUIT_OF[NULL, card], count(null_lower(card) & out) / 3
        takes, length = state.on_table == 0 or has(state.beaters, card) == 1, count(hand & suit)
        ahead = takes if declares else state.on_table > 0 and state.best_seat == declarer and not takes
        is_free = not takes or not (declares or declarer_to_come)
        features.declarer_ahead = ahead
        features.ahead_at_the_end = ahead and state.on_table == 2
        features.rank_before_declarer = rank * (takes and declarer_to_come)
        features.rank_when_free = rank * is_free
        features.rank_when_ahead = rank * ahead
        features.lowest_left = rank == 0 and suit & out != 0
        features.highest_left = BEATERS[NULL, card] & out == 0
        features.closes_holes = (holes(hand & suit, out) - holes(hand & suit & ~bit(card), out)) / 3
        features.length = length / 3
        features.singleton = length == 1
        features.cards_out = count(suit & out) / 4
        features.keeps_lowest = null_lower(card) & hand != 0
        if declares:
            continue
        features.declarer_void = declarers & suit == 0
        features.partner_void = partners & suit == 0 and declarers & suit != 0
        features.declarer_behind_length = (left_of(state, seat) != declarer) * length / 3
        features.declarer_cannot_duck = (
            declarer_to_come and takes and declarers & suit != 0 and declarers & null_lower(card) == 0
        )
        if is_open(state):
            features.declarer_holes = min(holes(declarers & suit, hand | partners), 2)


@outlined
def describe_ramsch_cards(state: SkatState, cards: int, move_list: MoveList) -> None:
    """List some legal cards with their `RamschFeatures`."""
    seat, out = state.to_move, cards_out(state)
    hand, on_table, tricks_played = state.hands[seat], points_of(state.trick), count(state.played) // 3
    most_points = max(state.points[0], state.points[1], state.points[2])
    while cards:
        card = lowest(cards)
        cards = without_lowest(cards)
        features = overlay(RamschFeatures, move_list.features[add_move(move_list, card)])
        suit, beaters, points = SUIT_OF[RAMSCH, card], BEATERS[RAMSCH, card], points_of(bit(card))
        led, later = state.led if state.on_table else suit, seat
        takes = 1.0 if state.on_table == 0 or has(state.beaters, card) else 0.0
        for _ in range(state.on_table, 2):  # the others will duck if they can
            later = left_of(state, later)
            possible = may_hold(state, later, out) & led
            takes *= 1 - holds_none(possible & ~beaters) * (1 - holds_none(possible & beaters))
        rank, length = count(suit & ~beaters & out) / (count(suit & out) + 1), count(hand & suit)
        features.takes = takes
        features.points_taken = takes * (on_table + points) / 10
        features.points_shed = (1 - takes) * points / 10
        features.first_trick = takes * (state.tricks[seat] == 0)
        features.takes_when_leading_on_points = takes * (state.points[seat] - most_points) / 30
        features.takes_early = takes * (9 - tricks_played) / 9
        features.takes_all_so_far = takes * (state.tricks[seat] == tricks_played >= 5) * state.rules.durchmarsch
        features.rank = rank
        features.rank_when_taking = takes * rank
        features.jack = has(JACKS, card)
        features.jack_rank = has(JACKS, card) * rank
        features.voids_suit = length == 1
        features.length = length / 3
        features.cards_out = count(suit & out) / 4
        features.gives_up_lowest = length > 1 and suit & ~beaters & hand == bit(card)
