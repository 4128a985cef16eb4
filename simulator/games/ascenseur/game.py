"""The Ascenseur rule set."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar, cast

import numpy as np

from ...compiled.bits import count, lowest, set_of
from ...compiled.struct import Array
from ...core.cards import SUIT_NAMES, Cards, hands_for
from ...core.reasons import why_not_this_card
from ...model.game import Game, checked_seed
from ...model.sheet import SheetRow
from ...model.view_builder import Moves
from ...support.errors import InvalidInput, UnknownMove, quoted, whole_number
from ...support.options import choice
from .compact import CompactAscenseur
from .engine import round_score, turn_card
from .observation import AscenseurObservation
from .position import AscenseurDeal, AscenseurView
from .sheet import round_row
from .state import (
    BETTING,
    DECK,
    FIRST_BET,
    MOST_CARDS,
    MOVE_WORDS,
    NO_BET,
    NO_CARD,
    PHASE_NAMES,
    STOCK,
    SUIT_LENGTH,
    AscenseurState,
    Rules,
)
from .view_builder import AscenseurViewBuilder


@dataclass(frozen=True, kw_only=True, repr=False)
class Ascenseur(Game):
    """Ascenseur, or Oh Hell. A deal is one round. docs/ascenseur.md explains each option."""

    players: int = choice(4, 3, 5, 6, 7)
    deck: int = choice(52, 32)
    max_cards: int | None = None  # by default as many as the deck allows
    order: str = choice("up-down", "up", "down-up")
    hook: str = choice("always", "not-one-card", "never")
    per_trick: int = choice(1, 2)
    miss_penalty: int = choice(0, 1, 10)
    no_trump_at_max: bool = False
    no_trump_rounds: Sequence[int] = ()
    indian: bool = False
    must_trump: bool = False

    name: ClassVar = "ascenseur"
    move_words: ClassVar = MOVE_WORDS
    _cards: ClassVar = DECK
    _spare_pile: ClassVar = "stock"
    _phases: ClassVar = PHASE_NAMES
    _state_type: ClassVar = AscenseurState
    _observation_type: ClassVar = AscenseurObservation
    _compact_type: ClassVar = CompactAscenseur
    _deal_type: ClassVar = AscenseurDeal
    _view_type: ClassVar = AscenseurView
    _fact_labels: ClassVar = {"trump": (*SUIT_NAMES, "none")}

    def __post_init__(self) -> None:
        super().__post_init__()
        most = self.deck // self.players
        name = f"max_cards, with {self.players} players and {self.deck} cards,"
        object.__setattr__(
            self, "max_cards", whole_number(name, most if self.max_cards is None else self.max_cards, 1, most)
        )
        rounds: Any = () if self.no_trump_rounds is None else self.no_trump_rounds
        if isinstance(rounds, str) or not isinstance(rounds, Iterable):
            rounds = [rounds]
        checked = {whole_number("each of no_trump_rounds", number, 1, self.match_length) for number in rounds}
        object.__setattr__(self, "no_trump_rounds", tuple(sorted(checked)))

    @cached_property
    def schedule(self) -> tuple[int, ...]:
        """The hand size of each round of a match."""
        up = tuple(range(1, cast(int, self.max_cards) + 1))
        return {"up": up, "up-down": up + up[-2::-1], "down-up": up[::-1] + up[1:]}[self.order]

    @property
    def match_length(self) -> int:
        return len(self.schedule)

    def deal(
        self,
        cards: int | None = None,
        seed: int | None = None,
        *,
        hands: Sequence[Cards] | None = None,
        turned: str | None = None,
    ) -> AscenseurDeal:
        """A lone round: shuffled, with `cards` each (by default `max_cards`), or from the `hands` by seat.

        With hands, `turned` makes trumps, and None means no trump. Seat 0 bets and leads first; the last seat deals.
        """
        if hands is None:
            if turned is not None:
                raise InvalidInput("turned can only be given together with hands")
            return cast(AscenseurDeal, self.batch(1, checked_seed(seed), self.max_cards if cards is None else cards)[0])
        if seed is not None:
            raise InvalidInput("give either a seed or the hands, not both")
        deal = self._deal_given({"hands": hands, "turned": turned}, None)
        if cards not in (None, deal.cards):
            raise InvalidInput(f"cards is {quoted(cards)}, but each hand has {deal.cards}")
        return deal

    def view(
        self, seat: int, hand: Cards = "", moves: Moves = "", *, turned: str | None = None, shown: Cards | None = None
    ) -> AscenseurView:
        """A view from what one player knows: the `hand` as it was dealt, the `turned` card, and all `moves`.

        In an Indian round `shown` is the others' cards in seat order, and `hand` is needed only after the bets.
        """
        return self._retell(seat, {"hand": hand, "turned": turned, "shown": shown}, moves, None)

    @property
    def _rules(self) -> Rules:
        return cast(Rules, self)

    @cached_property
    def _deck_cards(self) -> int:
        return set_of(card for card in range(FIRST_BET) if card % SUIT_LENGTH >= SUIT_LENGTH - self.deck // 4)

    def _is_hooked(self, cards: int) -> bool:
        return self.hook == "always" or (self.hook == "not-one-card" and cards > 1)

    def _read_move(self, text: str) -> int:
        raise UnknownMove(f"{quoted(text)} is neither a card nor a bet from 0 to {MOST_CARDS}")

    def _size_round(self, state: Any, cards: int, number: int | None) -> None:
        """Make a blank a round of that many cards; `number` is its place in the schedule, if it has one."""
        state.cards = whole_number("cards", cards, 1, cast(int, self.max_cards))
        state.hooked, state.indian = self._is_hooked(cards), self.indian and cards == 1
        no_trump = (self.no_trump_at_max and cards == self.max_cards) or (
            number is not None and number + 1 in self.no_trump_rounds
        )
        state.turns_card = cards * self.players < self.deck and not no_trump

    def _template(self, number: int, length: int) -> Array:
        if length not in (1, self.match_length):
            raise InvalidInput(f"a match under these rules has {self.match_length} rounds, not {length}")
        states = super()._template(number, length)
        self._size_round(states[0], self.schedule[number], number)
        return states

    def _write_rules(self, state: Any) -> None:
        state["rules"] = Rules.copied_from(self)
        state.deck, state.turned, state.bets[:] = self._deck_cards, NO_CARD, NO_BET

    def _lone_templates(self, cards: int | None) -> Array:
        templates = self._template(0, 1).repeat(self.match_length if cards is None else 1)
        for number, state in enumerate(templates):
            self._size_round(state, *((self.schedule[number], number) if cards is None else (cards, None)))
        return templates

    def _round_with(self, cards: int, turned: Any, piles: dict[str, int], match: Mapping[str, Any] | None) -> Array:
        """A blank with its card turned, once that card and the named piles are checked against the deck."""
        states = self._template_in(match)
        state = states[0]
        whole_number("the size of a hand", cards, 1, cast(int, self.max_cards))
        if state.length == 1:
            self._size_round(state, cards, None)
        elif cards != state.cards or bool(turned) != state.turns_card:
            trump = "a turned card" if state.turns_card else "no trump"
            raise InvalidInput(f"round {state.number + 1} has hands of {state.cards} and {trump}")
        piles = piles | {"the turned card": DECK.read(turned, "turned", 1) if turned else 0}
        DECK.check_apart(piles)
        for name, pile in piles.items():
            if strays := pile & ~self._deck_cards:
                raise InvalidInput(
                    f"{DECK.words(strays)[0]} in {name} is not in a deck of 32, which runs from 7 to ace"
                )
        if turned and not state.turns_card:
            raise InvalidInput(f"under these rules no card is turned in a round of {cards}")
        state.turns_card = bool(turned)
        if turned:
            turn_card(state, lowest(piles["the turned card"]))
        return states

    def _deal_given(self, cards: Mapping[str, Any], match: Mapping[str, Any] | None) -> AscenseurDeal:
        hands = hands_for(self.players, cards.get("hands"))
        size = count(DECK.read(hands[0], "seat 0's hand"))
        names = [f"seat {seat}'s hand" for seat in range(self.players)]
        piles = {name: DECK.read(hand, name, size) for name, hand in zip(names, hands, strict=True)}
        states = self._round_with(size, cards.get("turned"), piles, match)
        state = states[0]
        state.hands[: self.players] = list(piles.values())
        state.hands[STOCK] = (
            self._deck_cards - sum(piles.values()) - (1 << int(state.turned) if state.turns_card else 0)
        )
        return AscenseurDeal(self, states)

    def _retell(self, seat: int, seen: Mapping[str, Any], moves: Any, match: Mapping[str, Any] | None) -> AscenseurView:
        return cast(AscenseurView, AscenseurViewBuilder(self, seat, seen, match).build(moves))

    def _score_bounds(self) -> tuple[int, int]:
        most = cast(int, self.max_cards)
        return round_score(self._rules, 0, most), round_score(self._rules, most, most)

    def _why_illegal(self, state: Any, move: int) -> str:
        if state.phase != BETTING:
            return why_not_this_card(state, move) if move < FIRST_BET else "they are to play a card"
        if move < FIRST_BET:
            return "they are to bet"
        if move - FIRST_BET > state.cards:
            return f"the round has only {state.cards} trick{'s' * (int(state.cards) > 1)}"
        return f"the dealer may not make the bets add up to {state.cards}"

    def _sheet_row(self, deal: AscenseurDeal, names: Sequence[str]) -> SheetRow:
        seats = np.argsort(deal.players)
        bets, tricks = ([values[seat] for seat in seats] for values in (deal.bets, deal.tricks))
        return round_row(self, deal.deal_number - 1, names, bets, tricks)

    def _facts(self, states: Array) -> dict[str, Array]:
        trump = np.where(states["turns_card"], states["turned"] // SUIT_LENGTH, len(SUIT_NAMES))
        facts = {"cards": states["cards"].copy(), "trump": trump}
        for name, field in (("bet", "bets"), ("tricks", "tricks")):
            facts |= {f"{name}_{seat}": states[field][:, seat].copy() for seat in range(self.players)}
        return facts

    def _tally(self, facts: Mapping[str, Array]) -> dict[str, Array]:
        bets, tricks = (
            np.stack([facts[f"{name}_{seat}"] for seat in range(self.players)]) for name in ("bet", "tricks")
        )
        made = bets == tricks
        return {
            "made": made,
            "over": tricks > bets,
            "under": tricks < bets,
            "zero": bets == 0,
            "zero_made": made & (bets == 0),
        }

    def _style(self, counts: Mapping[str, int]) -> dict[str, tuple[int, int]]:
        shares = {"bets_made": "made", "took_too_many": "over", "took_too_few": "under", "bet_zero": "zero"}
        among_all = {share: (counts[name], counts["deals"]) for share, name in shares.items()}
        return among_all | {"zero_made": (counts["zero_made"], counts["zero"])}

    @property
    def _group_names(self) -> Mapping[str, Sequence[str]]:
        seats = [*(f"seat {seat}" for seat in range(self.players - 1)), "dealer"]
        return {"seat": seats, "cards": [str(cards + 1) for cards in range(cast(int, self.max_cards))]}

    def _groups(self, facts: Mapping[str, Array]) -> dict[str, Array]:
        return {"seat": np.arange(self.players)[:, None], "cards": facts["cards"] - 1}

    def _dealt_piles(self, states: Array) -> dict[str, Array]:
        turned = states["turns_card"].astype(np.int64) << states["turned"].clip(0)
        return {f"hand_{seat}": states["played_by"][:, seat] for seat in range(self.players)} | {"turned": turned}
