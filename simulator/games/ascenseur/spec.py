"""How Ascenseur rounds are set up, read and stored."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from itertools import permutations
from math import factorial, perm, prod
from typing import Any, cast

from ...compiled.bits import count, lowest, set_of
from ...compiled.struct import Array
from ...core.cards import SUIT_NAMES, SUITS, hands_for
from ...model.internals import state_of
from ...model.position import Position
from ...model.spec import GameSpec, MatchEntry
from ...support.errors import InvalidInput, UnknownMove, quoted, whole_number
from . import symmetry  # noqa: F401 (it implements the contract)
from .compact import CompactAscenseur
from .engine import round_score, turn_card
from .extended import AscenseurExtras
from .narrator import AscenseurNarrator
from .observation import AscenseurObservation
from .position import AscenseurDeal, AscenseurView
from .sheet import deck_size, is_hooked, is_indian, turns_card
from .state import (
    DECK,
    MOST_CARDS,
    NO_BET,
    NO_CARD,
    PHASE_NAMES,
    STOCK,
    SUIT_LENGTH,
    AscenseurState,
    Rules,
    as_rules,
)
from .statistics import AscenseurStatistics
from .view_builder import AscenseurViewBuilder


class AscenseurSpec(GameSpec):
    """The `GameSpec` of an Ascenseur rule set."""

    deck = DECK
    spare_pile = "stock"
    phases = PHASE_NAMES
    dealt_keys = ("hands", "turned")
    seen_keys = ("hand", "turned", "shown")
    card_sets = card_rows = ("deck", "trumps")
    single_cards = ("turned",)
    state_type = AscenseurState
    observation_type = AscenseurObservation
    compact_type, extras_type = CompactAscenseur, AscenseurExtras
    deal_type = AscenseurDeal
    view_type = AscenseurView
    narrator_type = AscenseurNarrator
    statistics_type = AscenseurStatistics

    @cached_property
    def _deck_cards(self) -> int:
        suits, lowest_rank = self.game.suits, SUIT_LENGTH - deck_size(self.game) // self.game.suits
        return set_of(card for card in range(suits * SUIT_LENGTH) if card % SUIT_LENGTH >= lowest_rank)

    def count_deals(self, template: Any) -> int:
        sizes = [int(template.cards)] * self.game.players + [1] * int(template.turns_card)
        return perm(deck_size(self.game), sum(sizes)) // prod(map(factorial, sizes))

    @property
    def symmetries(self) -> int:
        return factorial(self.game.suits)

    def renamings(self) -> list[Sequence[int]]:
        return [DECK.renamed(suits) for suits in permutations(SUITS[: self.game.suits])]

    def read_move(self, text: str) -> int:
        raise UnknownMove(f"{quoted(text)} is neither a card nor a bet from 0 to {MOST_CARDS}")

    def _size_round(self, state: Any, cards: int, number: int | None) -> None:
        """Make a template a round of that many cards. `number` is its place in the schedule, if it has one."""
        state.cards = whole_number("cards", cards, 1, self.game.max_cards)
        state.hooked, state.indian = is_hooked(self.game, cards), is_indian(self.game, cards)
        state.turns_card = turns_card(self.game, cards, number)

    def _new_template(self, number: int, length: int) -> Array:
        if length not in (1, self.game.match_length):
            raise InvalidInput(f"a match under these rules has {self.game.match_length} rounds, not {length}")
        states = super()._new_template(number, length)
        self._size_round(states[0], self.game.schedule[number], number)
        return states

    def write_rules(self, state: Any) -> None:
        state["rules"] = Rules.copied_from(self.game)
        state.deck, state.turned, state.bets[:] = self._deck_cards, NO_CARD, NO_BET

    def lone_templates(self, cards: int | None) -> Array:
        templates = self.template(0, 1).repeat(self.game.match_length if cards is None else 1)
        for number, state in enumerate(templates):
            self._size_round(state, *((self.game.schedule[number], number) if cards is None else (cards, None)))
        return templates

    def one_template(self, cards: int | None) -> Array:
        templates = self.lone_templates(cards)
        return templates.take([templates["cards"].argmax()])

    def round_with(self, cards: int, turned: Any, piles: dict[str, int], match: MatchEntry | None) -> Array:
        """Return a template with its card turned, once that card and the named piles are checked against the deck."""
        states = self.template_in(match)
        state = states[0]
        whole_number("the size of a hand", cards, 1, self.game.max_cards)
        if state["length"] == 1:
            self._size_round(state, cards, None)
        elif cards != state["cards"] or bool(turned) != state["turns_card"]:
            trump = "a turned card" if state.turns_card else "no trump"
            raise InvalidInput(f"round {state.number + 1} has hands of {state.cards} and {trump}")
        piles = piles | {"the turned card": DECK.read(turned, "turned", 1) if turned else 0}
        DECK.check_apart(piles)
        for name, pile in piles.items():
            if strays := pile & ~self._deck_cards:
                suits = f" in {', '.join(SUIT_NAMES[: self.game.suits])}" * (self.game.suits < 4)
                rank = DECK.names[lowest(self._deck_cards)][1]
                deck = f"a deck of {deck_size(self.game)}, which runs from {rank} to ace"
                raise InvalidInput(f"{DECK.words(strays)[0]} in {name} is not in {deck}{suits}")
        if turned and not state["turns_card"]:
            raise InvalidInput(f"under these rules no card is turned in a round of {cards}")
        state.turns_card = bool(turned)
        if turned:
            turn_card(state, lowest(piles["the turned card"]))
        return states

    def build_deal(self, cards: Mapping[str, Any], match: MatchEntry | None) -> AscenseurDeal:
        hands = hands_for(self.game.players, cards.get("hands"))
        size = count(DECK.read(hands[0], "seat 0's hand"))
        names = [f"seat {seat}'s hand" for seat in range(self.game.players)]
        piles = {name: DECK.read(hand, name, size) for name, hand in zip(names, hands, strict=True)}
        states = self.round_with(size, cards.get("turned"), piles, match)
        held, turned = states["hands"][0], int(states["turned"][0])
        held[: self.game.players] = list(piles.values())
        held[STOCK] = self._deck_cards - sum(piles.values()) - (0 if turned == NO_CARD else 1 << turned)
        return AscenseurDeal(self.game, states)

    def build_view(self, seat: int, seen: Mapping[str, Any], moves: Any, match: MatchEntry | None) -> AscenseurView:
        return cast(AscenseurView, AscenseurViewBuilder(self, seat, seen, match).build(moves))

    def score_bounds(self) -> tuple[int, int]:
        counts = range(self.game.max_cards + 1)
        scores = [round_score(as_rules(self.game), bet, tricks) for bet in counts for tricks in counts]
        return min(scores), max(scores)

    def dealt_cards(self, deal: Any) -> dict[str, Any]:
        return {"hands": [_first_hand(deal, seat) for seat in range(self.game.players)], "turned": deal.turned}

    def seen_cards(self, view: Any) -> dict[str, Any]:
        seen = {"hand": _first_hand(view, view.seat), "turned": view.turned}
        if state_of(view).indian:
            seen["shown"] = " ".join(_first_hand(view, seat) for seat in range(self.game.players) if seat != view.seat)
        return seen


def _first_hand(position: Position, seat: int) -> str:
    """Return the cards that a seat was dealt, as far as a position shows them."""
    state = state_of(position)
    return DECK.text(state.hands[seat] | state.played_by[seat])
