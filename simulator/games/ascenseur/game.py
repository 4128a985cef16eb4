"""The Ascenseur rule set."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import islice
from typing import Any, ClassVar, cast

from ...core.cards import Cards
from ...model.batch import DealBatch
from ...model.game import Game, checked_seed
from ...model.moves import Moves
from ...support.errors import InvalidInput, one_of, quoted, whole_number
from ...support.options import choice
from .position import AscenseurDeal, AscenseurView
from .sheet import deck_size
from .spec import AscenseurSpec
from .state import MOST_CARDS, MOVE_WORDS

ORDERS = ("up-down", "up", "down-up", "down")
MAX_ROUNDS = 500
SCORE_LIMITS = {
    "exact_bonus": 1000,
    "zero_bonus": 1000,
    "per_trick": 100,
    "miss_penalty": 100,
    "per_trick_on_miss": 100,
}


def schedule_of(order: str, max_cards: int) -> tuple[int, ...]:
    """Return the hand sizes of a match in one of the ORDERS."""
    up = tuple(range(1, max_cards + 1))
    return {"up": up, "down": up[::-1], "up-down": up + up[-2::-1], "down-up": up[::-1] + up[1:]}[order]


@dataclass(frozen=True, kw_only=True, repr=False)
class Ascenseur(Game, spec=AscenseurSpec):
    """The rules of Ascenseur, or Oh Hell. A *deal* is one of its rounds.

    Every option is a keyword, and docs/reference/ascenseur.md explains each.

    Raises:
        InvalidInput: An option is unknown, or its value is not allowed.

    Example:
        >>> Ascenseur(players=5, max_cards=3).schedule
        (1, 2, 3, 2, 1)
    """

    players: int = choice(4, 2, 3, 5, 6, 7)
    deck: int = choice(52, 32)
    max_cards: int | None = None  # by default as many as the deck allows
    order: str | Sequence[int] = "up-down"  # or the size of each round's hands
    hook: str = choice("always", "not-one-card", "never")
    per_trick: int = 1
    miss_penalty: int = 0
    no_trump_at_max: bool = False
    no_trump_rounds: Sequence[int] = ()
    indian: bool = False
    must_trump: bool = False
    exact_bonus: int = 10
    zero_bonus: int | None = None  # by default `exact_bonus`
    per_trick_on_miss: int = 0
    suits: int = choice(4, 1, 2, 3)
    ranks: int | None = None  # the highest so many of each suit; by default all that the deck has

    name: ClassVar = "ascenseur"
    move_words: ClassVar = MOVE_WORDS

    def __post_init__(self) -> None:
        super().__post_init__()
        settle = partial(object.__setattr__, self)
        settle("zero_bonus", self.exact_bonus if self.zero_bonus is None else self.zero_bonus)
        for name, limit in SCORE_LIMITS.items():
            settle(name, whole_number(name, getattr(self, name), 0, limit))
        if self.ranks is not None:
            ranks = whole_number(f"ranks, in a deck of {self.deck},", self.ranks, 1, self.deck // 4)
            settle("ranks", None if ranks == self.deck // 4 else ranks)
        most, table = self._largest_hand, f"with {self.players} players and {self._pack} cards"
        if not most:
            raise InvalidInput(f"{table} not everybody gets a card: choose more suits or ranks")
        if self.max_cards is not None:
            most = whole_number(f"max_cards, {table},", self.max_cards, 1, most)
        if isinstance(self.order, str):
            one_of("order", self.order, ORDERS)
        else:
            sizes = tuple(whole_number(f"each size in order, {table},", size, 1, most) for size in _listed(self.order))
            whole_number("the number of rounds in order", len(sizes), 1, MAX_ROUNDS)
            settle("order", sizes)
            most = max(sizes) if self.max_cards is None else most
        settle("max_cards", most)
        rounds = {
            whole_number("each of no_trump_rounds", n, 1, self.match_length) for n in _listed(self.no_trump_rounds)
        }
        settle("no_trump_rounds", tuple(sorted(rounds)))

    @property
    def _pack(self) -> int:
        """How many cards there are to deal."""
        return deck_size(self)

    @property
    def _largest_hand(self) -> int:
        return min(self._pack // self.players, MOST_CARDS)  # no higher bet has an action

    @cached_property
    def schedule(self) -> tuple[int, ...]:
        """The hand size of each round of a match."""
        return schedule_of(self.order, cast(int, self.max_cards)) if isinstance(self.order, str) else tuple(self.order)

    @property
    def match_length(self) -> int:
        """The number of rounds in a match."""
        return len(self.schedule)

    def deal(
        self,
        cards: int | None = None,
        seed: int | None = None,
        *,
        hands: Sequence[Cards] | None = None,
        turned: str | None = None,
        standings: Sequence[int] | None = None,
        deals_left: int | None = None,
    ) -> AscenseurDeal:
        """Return a single round, shuffled or with given cards. Seat 0 bets and leads first, and the last seat deals.

        Args:
            cards: The number of cards in each hand; `max_cards` by default.
            seed: The seed of the shuffle. If neither it nor `hands` is given, a random seed is used.
            hands: Each seat's cards, in place of a shuffle.
            turned: With `hands`, the card that is turned up, whose suit is trumps. None means no trumps.
            standings: Each seat's total in the match before this round, starting with seat 0; all 0 by default.
            deals_left: How many rounds of the match follow this one. The schedule then sets the size of the hands.

        Raises:
            InvalidInput: The cards can't be dealt under these rules.

        Example:
            >>> Ascenseur(players=3).deal(hands=["SA", "S2", "D7"], turned="H4").trump
            'hearts'
        """
        match = self._spec.place_in_match(standings, deals_left)
        if hands is None:
            if turned is not None:
                raise InvalidInput("turned can only be given together with hands")
            is_scheduled = match is not None and match["deals"] > 1
            size = None if is_scheduled else self.max_cards if cards is None else cards
            deal = cast(
                AscenseurDeal, DealBatch(self, self._spec.templates_at(match, size), 1, checked_seed(seed), 1)[0]
            )
        elif seed is not None:
            raise InvalidInput("give either a seed or the hands, not both")
        else:
            deal = cast(AscenseurDeal, self._spec.build_deal({"hands": hands, "turned": turned}, match))
        if cards not in (None, deal.cards):
            raise InvalidInput(f"cards is {quoted(cards)}, but each hand has {deal.cards}")
        return deal

    def view(
        self,
        seat: int,
        hand: Cards = "",
        moves: Moves = "",
        *,
        turned: str | None = None,
        shown: Cards | None = None,
        standings: Sequence[int] | None = None,
        deals_left: int | None = None,
    ) -> AscenseurView:
        """Build a view from what one player knows, for example at a real table, without knowing the other hands.

        Args:
            seat: The player's seat. Seat 0 is on the dealer's left.
            hand: The player's cards as they were dealt. In an Indian round they are needed only after the bets.
            moves: All seats' bets and cards so far.
            turned: The card that was turned up, whose suit is trumps. None means no trumps.
            shown: In an Indian round, the others' cards in seat order.
            standings: Each seat's total in the match before this round, starting with seat 0; all 0 by default.
            deals_left: How many rounds of the match follow this one. The schedule then sets the size of the hands.

        Raises:
            InvalidInput: No deal fits these cards and moves. The message names the first move that is impossible.
        """
        seen, match = {"hand": hand, "turned": turned, "shown": shown}, self._spec.place_in_match(standings, deals_left)
        return cast(AscenseurView, self._spec.build_view(seat, seen, moves, match))


def _listed(value: Any) -> Iterable[Any]:
    """Return an option that takes a list, for which one number or None may stand. A list past all use is cut short."""
    if value is None:
        return ()
    return [value] if isinstance(value, str) or not isinstance(value, Iterable) else islice(value, MAX_ROUNDS + 1)
