"""How Skat deals are set up, read and stored."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from itertools import groupby, permutations
from math import factorial, perm
from typing import Any, cast

import numpy as np

from ...compiled.bits import has, set_of, words_of
from ...compiled.struct import Array
from ...core.cards import SUITS, hands_for
from ...core.state import NOBODY
from ...model.internals import spec_of, state_of, states_of
from ...model.moves import code_in
from ...model.position import Deal, Position
from ...model.spec import MAX_MATCH_LENGTH, GameSpec, MatchEntry
from ...support.errors import IllegalMove, InvalidInput, UnknownMove, quoted, switch, whole_number
from .auction import name_any_bid
from .cards import BEATERS, DECK, UNDECIDED
from .compact import CompactSkat
from .declarations import DECLARATION_WORDS, bid_ladder, declaration_move, declarations_in_use
from .engine import begin
from .extended import SkatExtras
from .moves import BIDS, DECLARATION_MOVE, FIRST_BID, FIRST_DECLARATION, RUM, WORDS
from .narrator import SkatNarrator
from .observation import SkatObservation
from .position import SkatDeal, SkatView
from .queue import is_schieberamsch, next_queue
from .state import (
    BIDDING,
    GIVEN_UP,
    HAND_SIZE,
    OVER,
    PHASE_NAMES,
    PLAYING,
    POOLING,
    SEAT_NAMES,
    SKAT_SIZE,
    Rules,
    SkatState,
    as_rules,
    first_defender,
    is_open,
    is_pooled,
)
from .statistics import SkatStatistics
from .values import score_bounds
from .view_builder import SkatViewBuilder

_STEPS_FROM_DEALER = {3: (1, 2, 0), 4: (1, 2, 3, 0), 5: (1, 2, 4, 3, 0), 6: (1, 2, 5, 3, 4, 0)}


class SkatSpec(GameSpec):
    """The `GameSpec` of a Skat rule set, with its bid ladder."""

    deck = DECK
    spare_pile = "skat"
    phases = PHASE_NAMES
    secret_phases = ("discard", "pool")
    dealt_keys = ("hands", "skat", "bock", "schieberamsch")
    seen_keys = ("hand", "skat", "shown", "pooled", "bock", "schieberamsch")
    card_sets, card_rows = ("dealt", "taken", "laid"), ("dealt", "taken_by")
    state_type = SkatState
    observation_type = SkatObservation
    compact_type, extras_type = CompactSkat, SkatExtras
    deal_type = SkatDeal
    view_type = SkatView
    narrator_type = SkatNarrator
    statistics_type = SkatStatistics

    @property
    def rules(self) -> Rules:
        """The rule set, as the compiled rule functions take it."""
        return as_rules(self.game)

    @cached_property
    def ladder(self) -> tuple[int, ...]:
        """The values that can be bid, ascending."""
        return bid_ladder(self.rules)

    @cached_property
    def _moves_in_use(self) -> Array:
        simple = [move for move in range(FIRST_DECLARATION) if move != RUM or self.game.rum]
        declarations = [DECLARATION_MOVE[game] for game in declarations_in_use(self.rules)]
        return words_of([*simple, *declarations, *(FIRST_BID + BIDS.index(bid) for bid in self.ladder)], WORDS)

    def checked_bid(self, bid: object) -> int:
        """Return a user's bid if it is on the ladder, or raise InvalidInput."""
        value = whole_number("bid", bid, self.ladder[0], self.ladder[-1])
        if value not in self.ladder:
            above = next(rung for rung in self.ladder if rung > value)
            below = self.ladder[self.ladder.index(above) - 1]
            raise InvalidInput(
                f"{value} cannot be bid, since no game has that value: the nearest are {below} and {above}"
            )
        return value

    def template_for(self, cards: Mapping[str, Any], match: MatchEntry | None) -> Array:
        """Return a deal's template. Beside its cards may stand that it is of a Bock or a Schieberamsch round."""
        states = self.template_in(match)
        bock, schieberamsch = (switch(name, cards.get(name) or False) for name in ("bock", "schieberamsch"))
        if not bock and not schieberamsch:
            return states
        if bock and schieberamsch:
            raise InvalidInput("a deal is of a Bock round or of a Schieberamsch round, not of both")
        if not (self.game.bock if bock else self.game.bock_ramsch):
            raise InvalidInput(f"such a deal needs the house rule {'bock' if bock else 'bock_ramsch'}")
        queue = int(states[0].queue) or (next_queue(self.rules, 0, True) if bock else 1)
        if is_schieberamsch(self.rules, queue) != schieberamsch:
            raise InvalidInput(
                "by the special rounds that are due in its match, "
                f"this deal is not of a {'Bock' if bock else 'Schieberamsch'} round"
            )
        begin(states[0], queue)
        return states

    def play_recorded(self, deal: Deal, move: str | int) -> None:
        """The International Skat Server lets a forehand who is left alone name more than 18."""
        state = state_of(deal)
        is_alone = state.phase == BIDDING and state.listener == NOBODY
        if is_alone and self.game.move_words[code := code_in(deal, move)] in map(str, self.ladder[1:]):
            return name_any_bid(states_of(deal), int(code))
        return deal.play(move)

    def give_up(self, position: Position, seat: int) -> None:
        state = state_of(position)
        if state.phase != PLAYING or seat != state.declarer or seat == NOBODY:
            raise IllegalMove("only the declarer can give up, and only once the cards are being played")
        state.offer, state.phase, state.to_move = GIVEN_UP, OVER, NOBODY

    def given_up_by(self, position: Position) -> int | None:
        return int(state_of(position).declarer) if state_of(position).offer == GIVEN_UP else None

    def read_move(self, text: str) -> int:
        if text.isdecimal():
            raise UnknownMove(f"{quoted(text)} is not the value of any game")
        if any(word in DECLARATION_WORDS for word in text.split()):
            return declaration_move(self.rules, text)
        return super().read_move(text)

    def join_words(self, words: list[str]) -> list[str]:
        moves: list[str] = []
        for joins, run in groupby(words, lambda word: word.lower() in DECLARATION_WORDS and word.lower() != "rum"):
            group = list(run)
            moves += [" ".join(group)] if joins else group
        return moves

    def write_rules(self, state: Any) -> None:
        state["rules"] = Rules.copied_from(self.game)
        state.in_use[:] = self._moves_in_use
        state.declarer, state.kind = NOBODY, UNDECIDED
        begin(state, 0)

    def template_in(self, match: MatchEntry | None) -> Array:
        states = super().template_in(match)
        if match is not None and match.get("queue"):
            if not self.game.bock:
                raise InvalidInput("a queue of Bock rounds needs the house rule bock")
            begin(states[0], whole_number("queue", match["queue"], 0, 2 * self.game.players * MAX_MATCH_LENGTH))
        return states

    def build_deal(self, cards: Mapping[str, Any], match: MatchEntry | None) -> SkatDeal:
        names = [f"{seat}'s hand" for seat in SEAT_NAMES]
        hands = hands_for(3, cards.get("hands"))
        piles = {name: DECK.read(hand, name, HAND_SIZE) for name, hand in zip(names, hands, strict=True)}
        DECK.check_apart(piles)
        rest = set_of(range(32)) - sum(piles.values())
        piles["the skat"] = rest if cards.get("skat") is None else DECK.read(cards["skat"], "the skat", SKAT_SIZE)
        DECK.check_apart(piles)
        states = self.template_for(cards, match)
        states["hands"] = states["dealt"] = list(piles.values())
        return SkatDeal(self.game, states)

    def build_view(self, seat: int, seen: Mapping[str, Any], moves: Any, match: MatchEntry | None) -> SkatView:
        return cast(SkatView, SkatViewBuilder(self.game, self.template_for(seen, match), seat, seen).build(moves))

    def renamings(self) -> list[Sequence[int]]:
        """The jacks go with their suits only in a null."""
        return list(dict.fromkeys(DECK.renamed(suits, but) for but in ("J", "") for suits in permutations(SUITS)))

    def are_symmetric(self, states: Array, cards: Array) -> Array:
        """Until a game is declared each suit has its own price. From then on only the cards' ranking counts."""
        beats = BEATERS[:, :, None] >> np.arange(len(cards)) & 1  # by [kind, card, other card]
        keeps_ranking = (beats[:, cards][:, :, cards] == beats).all(axis=(1, 2))
        return np.where(states["kind"] == UNDECIDED, (cards == range(len(cards))).all(), keeps_ranking[states["kind"]])

    def steps_from_dealer(self) -> Sequence[int]:
        return _STEPS_FROM_DEALER[self.game.players]

    def lone_templates(self, cards: int | None) -> Array:
        if cards is not None:
            raise InvalidInput(f"cards cannot be chosen in Skat: every hand has {HAND_SIZE}")
        return self.template(0, 1)

    def count_deals(self, template: Any) -> int:
        return perm(len(DECK.names), 3 * HAND_SIZE) // factorial(HAND_SIZE) ** 3

    def match_entry(self, position: Position) -> dict[str, Any]:
        queue = int(state_of(position)["queue"])
        return super().match_entry(position) | ({"queue": queue} if queue else {})

    def dealt_cards(self, deal: Deal) -> dict[str, Any]:
        *hands, skat = (DECK.text(cards) for cards in state_of(deal).dealt)
        return {"hands": hands, "skat": skat}

    def seen_cards(self, view: Any) -> dict[str, Any]:
        state, seat = state_of(view), view.seat
        seen = {"hand": DECK.text(state.dealt[seat])}
        if has(state.takers, seat) or view.shown_skat:
            seen["skat"] = " ".join(view.shown_skat) or DECK.text(state.taken[seat])
        if is_open(state) and seat != state.declarer:
            seen["shown"] = DECK.text(state.hands[state.declarer] | state.played_by[state.declarer])
            if is_pooled(state) and (seat == first_defender(state) or state.phase > POOLING):
                seen["pooled"] = DECK.text(state.taken[seat])
        return seen

    def score_bounds(self) -> tuple[int, int]:
        return score_bounds(self.rules, self.ladder[-1])


def skat_spec_of(game: Any) -> SkatSpec:
    """Return `spec_of` a Skat rule set, typed as what it is."""
    return cast(SkatSpec, spec_of(game))
