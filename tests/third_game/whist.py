"""A whole third game, and a model for adding one: whist for three, with nine cards and no trumps. A trick scores 1."""

from dataclasses import dataclass

import numpy as np

from tricklab.agents import Agent
from tricklab.agents.core.contract import heuristic_move
from tricklab.agents.core.registry import GameSupport, register_support
from tricklab.simulator import Deal, Game, View
from tricklab.simulator.compiled.bits import count, highest, lowest
from tricklab.simulator.compiled.jit import implements, inner
from tricklab.simulator.compiled.rng import pick_several
from tricklab.simulator.compiled.struct import Struct, overlay
from tricklab.simulator.core import contract
from tricklab.simulator.core.cards import Deck
from tricklab.simulator.core.compact import flags
from tricklab.simulator.core.observation import Observation, observe_common
from tricklab.simulator.core.state import NOBODY, State, following, gather_trick, lay_on_trick
from tricklab.simulator.games.registry import GameEntry, register_game
from tricklab.simulator.model.internals import state_of
from tricklab.simulator.model.narrator import Narrator
from tricklab.simulator.model.spec import GameSpec
from tricklab.simulator.model.view_builder import ViewBuilder

DECK = Deck([suit + rank for suit in "HSC" for rank in "QKA"])
ALL_CARDS, HAND_SIZE = 0b111_111_111, 3
PLAYING, OVER = range(2)


# The rules, in compiled code.
class WhistState(State, seats=3, places=4, log=9):
    pass


class WhistObservation(Observation, cards=9, seats=3, log=9):
    pass


class CompactWhist(Struct):
    hand = flags(9)
    trick = flags(9)


@implements(contract.deal_cards, WhistState)
@inner
def deal_cards(state, rng):
    rest = ALL_CARDS
    for seat in range(3):
        state.hands[seat] = pick_several(rng, rest, HAND_SIZE)
        rest ^= state.hands[seat]


@implements(contract.legal_word, WhistState)
@inner
def legal_word(state, word):
    return following(state, state.hands[state.to_move])


@implements(contract.apply, WhistState)
@inner
def apply(state, card):
    suit = 0b111 << card - card % 3
    state.turn += 1
    lay_on_trick(state, card, suit, suit & -2 << card)
    if state.on_table == 3:
        gather_trick(state)
        if state.played == ALL_CARDS:
            state.phase, state.to_move = OVER, NOBODY


@implements(contract.score, WhistState)
@inner
def score(state, seat):
    return np.int64(state.tricks[seat])


@implements(contract.outcome, WhistState)
@inner
def outcome(state, seat):
    return 1 if state.tricks[seat] > 1 else -1


@implements(contract.hide, WhistState)
@inner
def hide(state, seat):
    for other in range(3):
        state.hands[other] *= other == seat
    state.viewer = seat


@implements(contract.constrain, WhistState)
@inner
def constrain(view, sampler):
    sampler.unseen = ALL_CARDS & ~view.played & ~view.hands[view.viewer]
    for place in range(len(sampler.capacity)):
        sampler.capacity[place] = HAND_SIZE - count(view.played_by[place] | view.hands[place]) if place < 3 else 0
        sampler.allowed[place] = ~view.voids[place] if place < 3 else 0


@implements(contract.observe, WhistState)
@inner
def observe(view, row):
    observe_common(view, overlay(WhistObservation, row))


@implements(contract.observe_compactly, WhistState)
@inner
def observe_compactly(view, order, row):
    for card in range(9):
        row[card], row[9 + card] = view.hands[view.viewer] >> card & 1, view.trick >> card & 1


@implements(heuristic_move, WhistState)
@inner
def win_if_possible(state, weights):
    cards = legal_word(state, 0)
    return highest(cards) if state.on_table == 0 or cards & state.beaters else lowest(cards)


# Its face in Python.
class WhistNarrator(Narrator):
    def about_seat(self, position, seat):
        return HAND_SIZE - count(state_of(position).played_by[seat]), f"tricks {position.tricks[seat]}"


class WhistSpec(GameSpec):
    deck, spare_pile, phases = DECK, "stock", ("play", "over")
    state_type, observation_type, compact_type = WhistState, WhistObservation, CompactWhist
    deal_type, view_type, narrator_type = Deal, View, WhistNarrator

    def write_rules(self, state):
        state.phase = PLAYING

    def score_bounds(self):
        return 0, HAND_SIZE

    def dealt_cards(self, deal):
        state = state_of(deal)
        return {"hands": [DECK.text(state.hands[seat] | state.played_by[seat]) for seat in range(3)]}

    def build_deal(self, cards, match):
        states = self.template_in(match)
        states["hands"][0, :3] = [DECK.read(hand, "a hand", HAND_SIZE) for hand in cards["hands"]]
        return Deal(self.game, states)

    def seen_cards(self, view):
        return {"hand": self.dealt_cards(view)["hands"][view.seat]}

    def build_view(self, seat, seen, moves, match):
        builder = ViewBuilder(self.game, self.template_in(match), seat)
        builder.state.hands[seat] = DECK.read(seen["hand"], "the hand", HAND_SIZE)
        return builder.build(moves)


@dataclass(frozen=True, kw_only=True, repr=False)
class Whist(Game, spec=WhistSpec):
    players: int = 3

    name = "whist"
    move_words = DECK.names
    match_length = 3


class Lowest(Agent):
    def act(self, view, rng):
        return view.legal_moves[0]


def register():
    register_game(GameEntry(Whist))
    register_support("whist", GameSupport(agents={"lowest": Lowest}))
