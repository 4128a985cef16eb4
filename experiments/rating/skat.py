"""What a Skat deal is worth to each seat.

Its items are twelve contracts: each seat's two best suit games, its grand and its null, after picking the skat up. The
likely ones are played out. The network says of each how likely it is to be played and to be won, and at what value.
"""

from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any

import numpy as np
from scipy.special import expit

from tricklab.agents.core.registry import first_weights
from tricklab.agents.core.weights import Weights, number, numbers
from tricklab.agents.games.skat.contracts import DECLARE, best_discards, log_odds_of, would_bid
from tricklab.agents.games.skat.features import BEFORE_PICKUP, FROM_HAND
from tricklab.agents.games.skat.policy import stay_in_auction
from tricklab.agents.games.skat.valuation import chance
from tricklab.simulator import Game, Skat
from tricklab.simulator.compiled.bits import bit, count, has, highest, lowest
from tricklab.simulator.compiled.jit import inner, kernel
from tricklab.simulator.compiled.rng import Rng
from tricklab.simulator.compiled.struct import Array, Struct, assign, clone, overlay, scratch
from tricklab.simulator.core.contract import apply
from tricklab.simulator.games.skat.auction import next_above
from tricklab.simulator.games.skat.cards import (
    ACES,
    CLUBS,
    FIRST_JACK,
    GRAND,
    JACKS,
    NULL,
    SUIT_LENGTH,
    SUIT_OF,
    TENS,
    TRUMPS,
    points_of,
)
from tricklab.simulator.games.skat.moves import PASS, PICKUP, VALUE_BID
from tricklab.simulator.games.skat.queue import is_bock, is_schieberamsch
from tricklab.simulator.games.skat.scoring import card_points, matadors_of
from tricklab.simulator.games.skat.state import HOLDING, SKAT, SkatState, as_rules
from tricklab.simulator.games.skat.values import game_value, table_score
from tricklab.simulator.model.internals import spec_of

from .model import CardModel, softmax
from .playouts import play_cards

CONTRACTS = 4  # for each seat
IS_PLAYED, IS_WON, WINNINGS, LOSSES = range(4)  # the outputs: two logits, and two logarithms of a factor on the value
_PLAYOUTS = 16  # for a deal
_NOISE = 1.5
_HIGHEST_BID = 72  # that is tried
_HOPELESS = -8.0  # in log-odds
_SEEGER = Skat(scoring="seeger")


class Bidder(Struct):
    """What the heuristic makes of a seat's ten cards. All odds are logarithms."""

    suit_odds: float = number()
    grand_odds: float = number()
    null_odds: float = number()
    best_odds: float = number()
    top_bid: float = number()
    bids: float = number()
    suit_value: float = number()  # of its best suit game, without the skat
    jacks: float = number()
    aces: float = number()


class Contract(Struct):
    """The features of one game that one seat might play."""

    kind: float = number()
    value: float = number()
    skat: Array = numbers(2)  # the discards, which only the playouts read
    place: Array = numbers(CONTRACTS)
    seat: Array = numbers(3)
    bidders: Array = numbers(3, Bidder.dtype.itemsize // 4)  # from this seat on
    rival_bid: float = number()
    outbids: float = number()
    is_overbid: float = number()
    value_before: float = number()

    odds_before: float = number()
    odds_from_hand: float = number()
    odds_after: float = number()
    expected: float = number()  # the heuristic's guess at its score
    shortfall: float = number()  # of that, from the seat's best contract
    share: float = number()  # of the playouts

    own_jacks: Array = numbers(4)
    trumps: Array = numbers(3)  # from this seat on, as are the next three
    high_trumps: Array = numbers(3)
    side_aces: Array = numbers(3)
    voids: Array = numbers(3)
    longest_trumps_against: float = number()
    ruffed_aces: float = number()
    ruffed_tens: float = number()
    bare_tens: float = number()
    losers: float = number()
    longest_side_suit: float = number()
    points_in_skat: float = number()

    # The next five are sums over the playouts, divided by one more than their number.
    certainty: float = number()
    wins: float = number()
    soft_wins: float = number()
    margin: float = number()
    schneiders: float = number()


FEATURES = Contract.dtype.itemsize // 4
_BIDDER_FEATURES = Bidder.dtype.itemsize // 4


def column(features: Array, name: str) -> Array:
    """Return one of the `Contract`'s features by [deal, item]."""
    return features.view(Contract.dtype)[..., 0][name]


@inner
def _odds(kind: int, hand: int, seat: int, stage: int, weights: Weights) -> float:
    return max(log_odds_of(kind, hand, 0, seat, stage, weights), _HOPELESS)


@inner
def _describe_bidder(start: SkatState, seat: int, weights: Weights, bidder: Bidder) -> None:
    hand, top, bidder.suit_odds = start.hands[seat], 0, _HOPELESS
    for kind in range(CLUBS + 1):
        odds = _odds(kind, hand, seat, BEFORE_PICKUP, weights)
        if odds >= bidder.suit_odds:
            bidder.suit_odds, bidder.suit_value = odds, game_value(start.rules, kind, 0, matadors_of(kind, hand))
    bidder.grand_odds = _odds(GRAND, hand, seat, BEFORE_PICKUP, weights)
    bidder.null_odds = _odds(NULL, hand, seat, BEFORE_PICKUP, weights)
    bidder.best_odds = max(bidder.suit_odds, bidder.grand_odds, bidder.null_odds)
    while top < _HIGHEST_BID and would_bid(start, hand, seat, VALUE_BID[next_above(start.in_use, top)], weights):
        top = VALUE_BID[next_above(start.in_use, top)]
    bidder.top_bid, bidder.bids, bidder.jacks, bidder.aces = top, top > 0, count(hand & JACKS), count(hand & ACES)


@inner
def _pick_up(state: SkatState, seat: int) -> None:
    """Let a seat win the auction at 18, and pick the skat up."""
    while state.phase <= HOLDING:
        apply(state, stay_in_auction(state) if state.to_move == seat else PASS)
    apply(state, PICKUP)


@inner
def _describe_layout(state: SkatState, kind: int, skat: int, contract: Contract) -> None:
    """Fill in how the cards lie for a game of the seat that has picked up, once it has laid `skat` down."""
    seat, trumps = state.to_move, TRUMPS[kind]
    own, left, right = state.hands[seat] & ~skat, state.hands[(seat + 1) % 3], state.hands[(seat + 2) % 3]
    for step in range(3):
        hand = state.hands[(seat + step) % 3] & ~skat
        contract.trumps[step], contract.side_aces[step] = count(hand & trumps), count(hand & ACES & ~trumps)
        contract.high_trumps[step] = count(hand & trumps & (JACKS | ACES | TENS))
        for suit in range(4):
            contract.voids[step] += hand & SUIT_OF[kind, SUIT_LENGTH * suit] == 0
    for suit in range(4):
        contract.own_jacks[suit] = has(own, FIRST_JACK + suit)
        cards = SUIT_OF[kind, SUIT_LENGTH * suit] & ~trumps
        rounds = min(count(left & cards) if left & trumps else 9, count(right & cards) if right & trumps else 9)
        contract.ruffed_aces += count(own & cards & ACES) * (rounds == 0)
        contract.ruffed_tens += count(own & cards & TENS) * (rounds <= 1)
        contract.bare_tens += count(own & cards & TENS) * (own & cards & ACES == 0)
        contract.longest_side_suit = max(contract.longest_side_suit, count(own & cards))
        if (left | right) & cards:
            contract.losers += count(own & cards & bit(highest((left | right) & cards)) - 1)
    contract.longest_trumps_against = max(contract.trumps[1], contract.trumps[2])
    contract.points_in_skat = points_of(skat)


@inner
def _describe_contract(start: SkatState, picked_up: SkatState, kind: int, weights: Weights, contract: Contract) -> None:
    seat = picked_up.to_move
    skat, odds = best_discards(picked_up, kind, weights)
    value = game_value(start.rules, kind, 0, matadors_of(kind, picked_up.hands[seat]))
    contract.kind, contract.value, contract.odds_after = kind, value, max(odds, _HOPELESS)
    contract.skat[0], contract.skat[1] = lowest(skat), highest(skat)
    contract.value_before = game_value(start.rules, kind, 0, matadors_of(kind, start.hands[seat]))
    contract.odds_before = _odds(kind, start.hands[seat], seat, BEFORE_PICKUP, weights)
    contract.odds_from_hand = _odds(kind, start.hands[seat], seat, FROM_HAND, weights)
    contract.expected = chance(odds) * (value + 50) - chance(-odds) * (2 * min(value, 72) + 90)
    _describe_layout(picked_up, kind, skat, contract)


@inner
def _describe_seat(start: SkatState, seat: int, weights: Weights, rows: Array) -> float:
    """Describe a seat's contracts, whose `bidders` are filled in. Return the sum of their unscaled shares."""
    picked_up = clone(start)
    _pick_up(picked_up, seat)
    first, second, first_odds, second_odds = 0, 0, -np.inf, -np.inf
    for kind in range(CLUBS + 1):
        length = count(picked_up.hands[seat] & TRUMPS[kind])
        odds = best_discards(picked_up, kind, weights)[1] if length >= 5 else length - 100.0
        if odds > first_odds:
            second, second_odds, first, first_odds = first, first_odds, kind, odds
        elif odds > second_odds:
            second, second_odds = kind, odds
    best = -np.inf
    for place, kind in enumerate((first, second, GRAND, NULL)):
        contract = overlay(Contract, rows[CONTRACTS * seat + place])
        _describe_contract(start, picked_up, kind, weights, contract)
        contract.place[place] = contract.seat[seat] = 1
        best = max(best, contract.expected)
    total = 0.0
    for place in range(CONTRACTS):
        contract = overlay(Contract, rows[CONTRACTS * seat + place])
        contract.shortfall = best - contract.expected
        total += np.exp(-contract.shortfall / 15)
    bidders = overlay(Contract, rows[CONTRACTS * seat]).bidders
    own = overlay(Bidder, bidders[0])
    rival_bid = max(overlay(Bidder, bidders[1]).top_bid, overlay(Bidder, bidders[2]).top_bid)
    keenness = np.exp(min(own.best_odds, 2.0) + 0.03 * min(own.top_bid, 48))
    for place in range(CONTRACTS):
        contract = overlay(Contract, rows[CONTRACTS * seat + place])
        contract.rival_bid, contract.outbids = rival_bid, np.sign(own.top_bid - rival_bid)
        contract.is_overbid = contract.value < min(own.top_bid, rival_bid + 1)
        contract.share = keenness * np.exp(-contract.shortfall / 15) / total
    return keenness


@inner
def _play_contract(start: SkatState, seat: int, times: int, weights: Weights, rng: Rng, contract: Contract) -> None:
    declared, state, kind = clone(start), clone(start), int(contract.kind)
    _pick_up(declared, seat)
    apply(declared, int(contract.skat[0]))
    apply(declared, int(contract.skat[1]))
    apply(declared, DECLARE[kind, 0])
    for _ in range(times):
        assign(state, declared)
        play_cards(state, weights, _NOISE, rng)
        margin = card_points(state, seat) - 60.5 if kind != NULL else -15.0 if state.tricks[seat] else 15.0
        contract.wins += np.sign(margin)
        contract.soft_wins += 2 * chance(margin / 7) - 1
        contract.margin += margin
        contract.schneiders += margin > 29


@kernel
def _describe(dealt: Array, plain: Array, keys: Array, weights: Weights, features: Array) -> None:
    """Fill in rows of zeros. The cards are tried under the `plain` rules, whatever the deal's own are."""
    start, rng = clone(plain[0]), scratch(Rng)
    for deal in range(len(dealt)):
        rows, rng.key, rng.counter, total = features[deal], keys[deal], 0, 0.0
        for place in range(SKAT + 1):
            start.hands[place] = start.dealt[place] = dealt[deal, place]
        for seat in range(3):
            described = overlay(Contract, rows[CONTRACTS * seat]).bidders[0]
            _describe_bidder(start, seat, weights, overlay(Bidder, described))
            for item in range(len(rows)):
                for feature in range(_BIDDER_FEATURES):
                    overlay(Contract, rows[item]).bidders[(seat - item // CONTRACTS) % 3, feature] = described[feature]
        for seat in range(3):
            total += _describe_seat(start, seat, weights, rows)
        for item in range(len(rows)):
            contract = overlay(Contract, rows[item])
            contract.share /= total
            times = int(contract.share * _PLAYOUTS + 0.6)
            if times:
                _play_contract(start, item // CONTRACTS, times, weights, rng, contract)
                contract.certainty, divisor = times / (times + 1), times + 1
                contract.wins /= divisor
                contract.soft_wins /= divisor
                contract.margin /= divisor
                contract.schneiders /= divisor
            contract.skat[0] = contract.skat[1] = 0


@cache
def _plain_template() -> Array:
    return spec_of(_SEEGER).template(0, 1)


class SkatModel(CardModel):
    """The `CardModel` of Skat. It takes a Ramsch, like a deal that is passed, to be worth the same to all."""

    name = "skat"

    def features(self, game: Game, starts: Array, keys: Array) -> Array:
        features = np.zeros((len(starts), 3 * CONTRACTS, FEATURES), np.float32)
        _describe(starts["dealt"].copy(), _plain_template(), keys, first_weights(self.name), features)
        return features

    def scores(self, game: Game, starts: Array, features: Array, outputs: Array) -> Array:
        rules, value, kinds = as_rules(game), column(features, "value"), self.kinds(starts)[:, None]
        played = softmax(np.pad(outputs[..., IS_PLAYED], ((0, 0), (0, 1))))[:, :-1]  # the last is for a passed deal
        won, doubling = expit(outputs[..., IS_WON]), 1 + (kinds == 1)
        # What a game writes beside its value: for a declarer who wins, one who loses, and the opponents of that one.
        bonus, penalty = table_score(rules, 1, 0, True) - 1, table_score(rules, -1, 0, True) + 1
        gain = doubling * value * np.exp(outputs[..., WINNINGS]) + bonus
        loss = -2 * doubling * value * np.exp(outputs[..., LOSSES]) + penalty - table_score(rules, -1, 0, False)
        by_item = played * (won * gain + (1 - won) * loss) * (kinds != 2)
        return by_item.reshape(len(starts), 3, CONTRACTS).sum(axis=2)

    def kinds(self, starts: Array) -> Array:
        """0 for an ordinary deal, 1 in a Bock round, and 2 in a Schieberamsch round."""
        kinds = np.zeros(len(starts), np.int64)
        for row in np.flatnonzero(starts["queue"]):
            rules, queue = starts[row].rules, int(starts[row].queue)
            kinds[row] = is_bock(rules, queue) + 2 * is_schieberamsch(rules, queue)
        return kinds

    def recorded_scores(self, summary: Mapping[str, Any]) -> tuple[Game, Sequence[float]]:
        """An ISS record has the classic score, and the server's lists are kept by Seeger and Fabian's rules."""
        declarer, score = summary["declarer"], summary["score"]
        if declarer is None or not score:
            return _SEEGER, (0, 0, 0)
        return _SEEGER, [table_score(as_rules(_SEEGER), score, 0, seat == declarer) for seat in range(3)]
