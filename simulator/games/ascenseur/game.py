"""The Ascenseur rule set."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar, cast

from ...core.cards import Cards
from ...model.game import Game, checked_seed
from ...model.moves import Moves
from ...support.errors import InvalidInput, quoted, whole_number
from ...support.options import choice
from .position import AscenseurDeal, AscenseurView
from .spec import AscenseurSpec
from .state import (
    MOVE_WORDS,
)


@dataclass(frozen=True, kw_only=True, repr=False)
class Ascenseur(Game, spec=AscenseurSpec):
    """The rules of Ascenseur, or Oh Hell. A *deal* is one of its rounds.

    Every option is a keyword, and docs/ascenseur.md explains each.

    Raises:
        InvalidInput: An option is unknown, or its value is not allowed.

    Example:
        >>> Ascenseur(players=5, max_cards=3).schedule
        (1, 2, 3, 2, 1)
    """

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
        """The number of rounds in a match."""
        return len(self.schedule)

    def deal(
        self,
        cards: int | None = None,
        seed: int | None = None,
        *,
        hands: Sequence[Cards] | None = None,
        turned: str | None = None,
    ) -> AscenseurDeal:
        """Return a lone round, shuffled or with given cards. Seat 0 bets and leads first, and the last seat deals.

        Args:
            cards: The size of each hand; `max_cards` by default.
            seed: Of the shuffle; by chance if neither it nor `hands` is given.
            hands: Each seat's cards, in place of a shuffle.
            turned: With `hands`, the card that makes trumps. None means no trumps.

        Raises:
            InvalidInput: The cards can't be dealt under these rules.

        Example:
            >>> Ascenseur(players=3).deal(hands=["SA", "S2", "D7"], turned="H4").trump
            'hearts'
        """
        if hands is None:
            if turned is not None:
                raise InvalidInput("turned can only be given together with hands")
            return cast(AscenseurDeal, self.batch(1, checked_seed(seed), self.max_cards if cards is None else cards)[0])
        if seed is not None:
            raise InvalidInput("give either a seed or the hands, not both")
        deal = cast(AscenseurDeal, self._spec.build_deal({"hands": hands, "turned": turned}, None))
        if cards not in (None, deal.cards):
            raise InvalidInput(f"cards is {quoted(cards)}, but each hand has {deal.cards}")
        return deal

    def view(
        self, seat: int, hand: Cards = "", moves: Moves = "", *, turned: str | None = None, shown: Cards | None = None
    ) -> AscenseurView:
        """Return a view from what one player knows, with no deal at hand.

        Args:
            seat: The player's, from 0 on the dealer's left.
            hand: As it was dealt. In an Indian round it is needed only after the bets.
            moves: All seats' bets and cards so far.
            turned: The card that made trumps, if any.
            shown: In an Indian round, the others' cards in seat order.

        Raises:
            InvalidInput: No deal fits what was told. The message names the move that makes it so.
        """
        return cast(
            AscenseurView, self._spec.build_view(seat, {"hand": hand, "turned": turned, "shown": shown}, moves, None)
        )
