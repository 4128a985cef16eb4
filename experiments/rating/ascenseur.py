"""What an Ascenseur round is worth to each seat.

Its items are the seats. The round is played out a number of times, and the network says how likely a seat is to make
each of the five bets nearest that of `net@2`, the *bettor*, and how likely it is then to take exactly so many tricks.
"""

import numpy as np
from scipy.special import expit

from tricklab.agents.core.contract import describe_moves, heuristic_move
from tricklab.agents.core.move_list import MoveList, dot
from tricklab.agents.core.registry import first_weights
from tricklab.agents.core.weights import Weights, number, numbers
from tricklab.agents.games.ascenseur.strength import HandAssessment, assess_hand
from tricklab.simulator import Game
from tricklab.simulator.compiled.bits import bit, count, highest, lowest
from tricklab.simulator.compiled.jit import inner, kernel
from tricklab.simulator.compiled.rng import Rng
from tricklab.simulator.compiled.struct import Array, Struct, assign, clone, overlay, reserve, scratch
from tricklab.simulator.core.contract import apply
from tricklab.simulator.games.ascenseur.engine import hook_bet, round_score
from tricklab.simulator.games.ascenseur.state import (
    FIRST_BET,
    MOST_CARDS,
    NO_BET,
    SUIT_LENGTH,
    SUIT_OF,
    AscenseurState,
    as_rules,
)

from .ascenseur_playouts import bet_logits, drawn_bet, play_round
from .model import CardModel, softmax

REACH = 2  # how far from the bettor's bet the network looks
BETS = 2 * REACH + 1  # the outputs are a logit for each of these bets, and then one for making it
_CARDS_PLAYED = 400  # in all the playouts of a round, so that rounds of every size take about as long
_MOST_PLAYOUTS = 32


class Suit(Struct):
    """A seat's holding in one suit, and how the others' cards lie around it."""

    length: float = number()
    is_void: float = number()
    shortest_other: float = number()
    longest_other: float = number()
    top_rank: float = number()
    bottom_rank: float = number()
    above_top: float = number()  # the others' cards that are higher, up to three
    above_second: float = number()
    below_bottom: float = number()
    winners: float = number()
    cannot_duck: float = number()  # the share of the other seats that can stay under its lowest card


class Seat(Struct):
    """The features of one seat. Bets and tricks are counted from `bet`, which is the bettor's."""

    bet: float = number()
    is_zero: float = number()
    odds: Array = numbers(BETS)  # the bettor's, for each bet
    soft_odds: Array = numbers(BETS)
    merits: Array = numbers(BETS)  # the heuristic's odds
    heuristic_bet: Array = numbers(BETS)  # flags
    is_forbidden: Array = numbers(BETS)
    strength: float = number()
    burden: float = number()
    strength_over_bet: float = number()
    burden_over_bet: float = number()
    bets_before: float = number()  # less their fair share
    excess: float = number()  # of all the bets over the tricks
    excesses: Array = numbers(5)  # the same as flags
    zeros_against: float = number()
    suits: Array = numbers(4, Suit.dtype.itemsize // 4)  # the trumps if there are any, and the others by length
    trump_share: float = number()

    cards: float = number()
    few_cards: Array = numbers(3)
    per_card: float = number()
    per_seat: float = number()
    dealt_share: float = number()
    position: float = number()
    leads: float = number()
    deals: float = number()
    is_hooked: float = number()
    is_indian: float = number()
    has_trumps: float = number()
    must_trump: float = number()

    # The rest are means over the playouts.
    bets: Array = numbers(BETS)
    made: Array = numbers(BETS)
    tricks: Array = numbers(BETS)
    misses: Array = numbers(BETS)  # the tricks less the bet of that playout
    mean_miss: float = number()
    others_made: float = number()


FEATURES = Seat.dtype.itemsize // 4


def bets_of(features: Array) -> Array:
    """Return the bets that the network's outputs stand for, by [deal, seat, output]. Some can't be made."""
    return features.view(Seat.dtype)["bet"].astype(np.int64) + np.arange(-REACH, REACH + 1)


@inner
def _near(difference: float) -> int:
    return max(0, min(int(difference) + REACH, BETS - 1))


@inner
def _describe_suit(state: AscenseurState, seat: int, cards: int, suit: Suit) -> None:
    own, others, suit.shortest_other = state.hands[seat] & cards, 0, SUIT_LENGTH
    for other in range(state.seats):
        if other != seat:
            held = state.hands[other] & cards
            others |= held
            suit.shortest_other = min(suit.shortest_other, count(held))
            suit.longest_other = max(suit.longest_other, count(held))
            suit.cannot_duck += (own != 0 and held & bit(lowest(own)) - 1 != 0) / (state.seats - 1)
    suit.length, suit.is_void = count(own), own == 0
    if own:
        top, bottom, ranks = bit(highest(own)), bit(lowest(own)), count(cards & state.deck)
        suit.top_rank = count(cards & state.deck & 2 * top - 1) / ranks
        suit.bottom_rank = count(cards & state.deck & 2 * bottom - 1) / ranks
        suit.above_top, suit.below_bottom = min(count(others & -top), 3), min(count(others & bottom - 1), 3)
        suit.above_second = min(count(others & -bit(highest(own ^ top))), 4) if own != top else 0
        suit.winners = count(own & -bit(highest(others)) if others else own)


@inner
def _describe_hand(state: AscenseurState, seat: int, row: Seat) -> None:
    hand, rest, trumps = state.hands[seat], 15, 0
    for place in range(4):
        best, best_key = 0, -1
        for suit in range(4):
            held = (hand & SUIT_OF[SUIT_LENGTH * suit]) >> SUIT_LENGTH * suit
            key = (state.trumps == SUIT_OF[SUIT_LENGTH * suit]) << 20 | count(held) << SUIT_LENGTH | held
            if rest & bit(suit) and key > best_key:
                best, best_key = suit, key
        rest ^= bit(best)
        _describe_suit(state, seat, SUIT_OF[SUIT_LENGTH * best], overlay(Suit, row.suits[place]))
    for other in range(state.seats):
        trumps += count(state.hands[other] & state.trumps)
    row.trump_share = count(hand & state.trumps) / max(trumps, 1)
    row.cards, row.per_card, row.per_seat = state.cards, 1 / state.cards, 1 / state.seats
    if state.cards <= 3:
        row.few_cards[state.cards - 1] = 1
    row.dealt_share, row.position = state.cards * state.seats / count(state.deck), seat / (state.seats - 1)
    row.leads, row.deals, row.is_hooked = seat == 0, seat == state.seats - 1, state.hooked
    row.is_indian, row.has_trumps, row.must_trump = state.indian, state.trumps != 0, state.rules.must_trump


@inner
def _describe_bets(state: AscenseurState, logits: Array, weights: Weights, rng: Rng, rows: Array) -> None:
    """Make the bettor's likeliest bet for every seat, and note what the heuristic sees on the way."""
    move_list, assessment, zeros = reserve(MoveList), reserve(HandAssessment), 0
    for seat in range(state.seats):
        row, move = overlay(Seat, rows[seat]), drawn_bet(state, logits[seat], 0.0, rng)
        row.bet, row.is_zero = move - FIRST_BET, move == FIRST_BET
        row.heuristic_bet[_near(heuristic_move(state, weights) - move)] = 1
        for bet in range(max(int(row.bet) - REACH, 0), min(int(row.bet) + REACH, state.cards) + 1):
            gap = logits[seat, bet] - logits[seat, move - FIRST_BET]
            row.odds[_near(bet - row.bet)], row.soft_odds[_near(bet - row.bet)] = np.exp(gap), np.exp(gap / 4)
        row.bets_before, zeros = state.bet_total - seat * state.cards / state.seats, zeros + (move == FIRST_BET)
        forbidden = hook_bet(state.hooked and seat == state.seats - 1, state.cards, state.bet_total)
        if forbidden != NO_BET and abs(forbidden - row.bet) <= REACH:
            row.is_forbidden[_near(forbidden - row.bet)] = 1
        if not state.indian:
            assess_hand(state, assessment)
            row.strength, row.burden = assessment.strength, assessment.burden
            row.strength_over_bet, row.burden_over_bet = row.strength - row.bet, row.burden - row.bet
            move_list.listed = 0
            describe_moves(state, move_list)
            best = -np.inf
            for place in range(move_list.listed):
                best = max(best, dot(move_list.features[place], weights.rows[move_list.row]))
            for place in range(move_list.listed):
                if abs(move_list.moves[place] - move) <= REACH:
                    merit = dot(move_list.features[place], weights.rows[move_list.row])
                    row.merits[_near(move_list.moves[place] - move)] = np.exp((merit - best) / 4)
        apply(state, move)
    for seat in range(state.seats):
        row = overlay(Seat, rows[seat])
        row.excess, row.zeros_against = state.bet_total - state.cards, (zeros - row.is_zero) / (state.seats - 1)
        row.excesses[_near(row.excess)] = 1


@inner
def _count_result(state: AscenseurState, share: float, rows: Array) -> None:
    """Add `share` of what has happened in a playout to the rows."""
    made = 0
    for seat in range(state.seats):
        made += state.bets[seat] == state.tricks[seat]
    for seat in range(state.seats):
        row, bet, tricks = overlay(Seat, rows[seat]), state.bets[seat], state.tricks[seat]
        row.bets[_near(bet - row.bet)] += share
        row.made[_near(bet - row.bet)] += share * (bet == tricks)
        row.tricks[_near(tricks - row.bet)] += share
        row.misses[_near(tricks - bet)] += share
        row.mean_miss += share * (tricks - bet)
        row.others_made += share * (made - (bet == tricks)) / (state.seats - 1)


@kernel
def _describe(starts: Array, keys: Array, logits: Array, imitators: Array, weights: Weights, features: Array) -> None:
    """Fill in rows of zeros."""
    rng = scratch(Rng)
    for deal in range(len(starts)):
        start, state, rng.key, rng.counter = starts[deal], clone(starts[deal]), keys[deal], 0
        for seat in range(start.seats):
            _describe_hand(start, seat, overlay(Seat, features[deal, seat]))
        _describe_bets(state, logits[deal], weights, rng, features[deal])
        playouts = min(_CARDS_PLAYED // (start.seats * start.cards), _MOST_PLAYOUTS)
        for _ in range(playouts):
            assign(state, start)
            play_round(state, logits[deal], imitators, weights, rng)
            _count_result(state, 1 / playouts, features[deal])


class AscenseurModel(CardModel):
    """The `CardModel` of Ascenseur. It takes every miss to be by one trick."""

    name = "ascenseur"

    def features(self, game: Game, starts: Array, keys: Array) -> Array:
        features = np.zeros((len(starts), game.seats, FEATURES), np.float32)
        logits, imitators = bet_logits(game, starts), self.tensors["imitators"]
        _describe(starts, keys, logits, imitators, first_weights(self.name), features)
        return features

    def scores(self, game: Game, starts: Array, features: Array, outputs: Array) -> Array:
        rules, bets, every_bet = as_rules(game), bets_of(features), range(MOST_CARDS + 1)
        hits = np.array([round_score(rules, bet, bet) for bet in every_bet])
        misses = np.array(
            [round_score(rules, bet, bet + 1) + round_score(rules, bet, abs(bet - 1)) for bet in every_bet]
        )
        is_possible, bets = (bets >= 0) & (bets <= starts["cards"][:, None, None]), bets.clip(0, MOST_CARDS)
        chances, made = softmax(np.where(is_possible, outputs[..., :BETS], -np.inf)), expit(outputs[..., BETS:])
        return (chances * (made * hits[bets] + (1 - made) * misses[bets] / 2)).sum(axis=2)

    def kinds(self, starts: Array) -> Array:
        """The size of the hands and whether a card is turned, from which the hook and an Indian round follow."""
        return 2 * starts["cards"].astype(np.int64) + starts["turns_card"]
