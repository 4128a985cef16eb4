"""The Skat rule set."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, cast

from ...compiled.bits import set_of
from ...core.cards import Cards
from ...model.game import Game, checked_seed
from ...model.moves import MoveCode, Moves
from ...model.spec import MAX_MATCH_LENGTH
from ...support.errors import InvalidInput, whole_number
from ...support.options import choice
from .cards import DECK
from .declarations import declaration_move
from .moves import FIRST_BID, FIRST_DECLARATION, MOVE_WORDS
from .outcome import checked_game, checked_outcome
from .position import SkatDeal, SkatView
from .spec import SkatSpec, skat_spec_of
from .state import SKAT, as_rules

_ROUNDS_IN_A_LIST = 12
_THREE_EACH, _FOUR_EACH = ([seat for seat in range(3) for _ in range(cards)] for cards in (3, 4))
_DEALING_ORDER = (*_THREE_EACH, SKAT, SKAT, *_FOUR_EACH, *_THREE_EACH)


@dataclass(frozen=True, kw_only=True, repr=False)
class Skat(Game, spec=SkatSpec):
    """The rules of Skat: the International Skat Order, with any of 18 house rules.

    Every option is a keyword, and docs/reference/skat.md explains each.

    Raises:
        InvalidInput: An option is unknown, its value is not allowed, or it needs another option.

    Example:
        >>> Skat(scoring="seeger", kontra=True).options
        {'scoring': 'seeger', 'kontra': True}
    """

    players: int = choice(3, 4, 5, 6)
    scoring: str = choice("classic", "seeger")
    length: int | None = None  # the deals in a list; 12 rounds by default
    ramsch: bool = False
    durchmarsch: bool = False
    kontra: bool = False
    bock: bool = False
    bock_ramsch: bool = False
    rum: bool = False
    spitze: bool = False
    schenken: bool = False
    revolution: bool = False
    saxon_spitze: bool = False
    jack_matadors: bool = False
    grand_base: int = choice(24, 20)
    grand_ouvert_36: bool = False
    schneider_doubles: bool = False
    free_announcements: bool = False
    out_of_schneider_at_30: bool = False
    hand_not_doubled: bool = False
    hand_no_overbid: bool = False

    name: ClassVar = "skat"
    move_words: ClassVar = MOVE_WORDS

    def __post_init__(self) -> None:
        super().__post_init__()
        length = _ROUNDS_IN_A_LIST * self.players if self.length is None else self.length
        object.__setattr__(self, "length", whole_number("length", length, 1, MAX_MATCH_LENGTH))
        if self.bock_ramsch and not self.bock:
            raise InvalidInput("bock_ramsch needs the option bock, since its rounds follow the Bock rounds")
        if self.durchmarsch and not (self.ramsch or self.bock_ramsch):
            raise InvalidInput("durchmarsch needs a kind of Ramsch: add the option ramsch or bock_ramsch")

    @property
    def seats(self) -> int:
        """How many of the players take part in a deal, which is always three."""
        return 3

    @property
    def seeger(self) -> bool:
        """Whether scoring is by Seeger and Fabian."""
        return self.scoring == "seeger"

    @property
    def match_length(self) -> int:
        """The number of deals in a list."""
        return cast(int, self.length)

    @property
    def needs_matches(self) -> bool:
        """Whether these rules need whole matches, because they have Bock rounds or players who sit out."""
        return self.bock or self.players > self.seats

    @property
    def bid_ladder(self) -> list[int]:
        """The values that can be bid, ascending."""
        return list(self._skat_spec.ladder)

    def deal(
        self,
        seed: int | None = None,
        *,
        hands: Sequence[Cards] | None = None,
        skat: Cards | None = None,
        deck: Cards | None = None,
        bock: bool = False,
        schieberamsch: bool = False,
        standings: Sequence[int] | None = None,
        deals_left: int | None = None,
    ) -> SkatDeal:
        """Return a single deal, shuffled or with given cards.

        Args:
            seed: The seed of the shuffle. If neither it nor any cards are given, a random seed is used.
            hands: The ten cards of forehand, middlehand and rearhand.
            skat: With `hands`, the other two cards. They may be left out.
            deck: In place of `hands`, all 32 cards in the order of dealing.
            bock: Whether the deal belongs to a Bock round.
            schieberamsch: Whether the deal belongs to a Schieberamsch round.
            standings: Each seat's total in the match before this deal, starting with seat 0, followed by the totals of
                any players who sit out. All are 0 by default.
            deals_left: How many deals of the match follow this one.

        Raises:
            InvalidInput: The cards are not a whole deck, or the rules have no such round.

        Example:
            >>> deal = Skat().deal(seed=7)
            >>> deal.seat_to_move, deal.legal_moves()[:3]
            (1, ['pass', '18', '20'])
        """
        if (seed is not None) + (hands is not None) + (deck is not None) > 1 or (skat and hands is None):
            raise InvalidInput("give just one of seed, hands (with the skat) and deck")
        if deck is not None:
            order = DECK.read_list(deck, "the deck")
            if len(order) != len(_DEALING_ORDER):
                raise InvalidInput(f"the deck must have {len(_DEALING_ORDER)} cards, not {len(order)}")
            dealt = list(zip(order, _DEALING_ORDER, strict=True))
            *hands, skat = (DECK.text(set_of(card for card, to in dealt if to == place)) for place in range(4))
        cards: dict[str, Any] = {"hands": hands, "skat": skat}
        if hands is None:
            cards = self._spec.dealt_cards(self.batch(1, checked_seed(seed))[0])
        match = self._spec.place_in_match(standings, deals_left)
        return self._skat_spec.build_deal(cards | {"bock": bock, "schieberamsch": schieberamsch}, match)

    def view(
        self,
        seat: int,
        hand: Cards,
        moves: Moves = "",
        *,
        skat: Cards | None = None,
        shown: Cards | None = None,
        pooled: Cards | None = None,
        bock: bool = False,
        schieberamsch: bool = False,
        standings: Sequence[int] | None = None,
        deals_left: int | None = None,
    ) -> SkatView:
        """Build a view from what one player knows, for example at a real table, without knowing the other hands.

        Args:
            seat: 0 for forehand, 1 for middlehand, 2 for rearhand.
            hand: The ten cards as they were dealt.
            moves: All seats' moves so far. Write "??" for a card that another seat laid down unseen; a declarer's two
                may simply be left out.
            skat: The two cards that were taken up, once the seat has seen them. They may also follow the ten of `hand`.
            shown: The declarer's ten cards, in a game in which they lie open.
            pooled: In a Revolution, the ten cards that came from the other defender.
            bock: Whether the deal belongs to a Bock round.
            schieberamsch: Whether the deal belongs to a Schieberamsch round.
            standings: Each seat's total in the match before this deal, starting with seat 0, followed by the totals of
                any players who sit out. All are 0 by default.
            deals_left: How many deals of the match follow this one.

        Raises:
            InvalidInput: No deal fits these cards and moves. The message names the first move that is impossible.

        Example:
            >>> Skat().view(0, "CJ SJ CA CT CK C9 SA ST H7 D7", moves="18").legal_moves
            ['pass', 'hold']
        """
        seen: dict[str, Any] = {"hand": hand, "skat": skat, "shown": shown, "pooled": pooled}
        match = self._spec.place_in_match(standings, deals_left)
        return self._skat_spec.build_view(seat, seen | {"bock": bock, "schieberamsch": schieberamsch}, moves, match)

    def score(
        self,
        declaration: str,
        matadors: int | None = None,
        bid: int = 18,
        points: int | None = None,
        tricks: int | None = None,
        *,
        spitze_made: bool = True,
        hand_matadors: int | None = None,
    ) -> int:
        """Return the declarer's classic score for a game, before Kontra and Bock.

        Args:
            declaration: The game that was declared, such as "clubs hand".
            matadors: The number of matadors, positive for "with" and negative for "without". A null has none.
            bid: The value at which the auction was won.
            points: The declarer's card points, the skat included. A null needs none.
            tricks: How many tricks the declarer took.
            spitze_made: Whether a promised Spitze took the last trick.
            hand_matadors: The matadors counted on the ten cards without the skat, for the rule `hand_no_overbid`.

        Raises:
            InvalidInput: The rules have no such game, or the numbers are impossible.

        Example:
            >>> Skat().score("clubs hand", matadors=2, points=75, tricks=7)
            48
        """
        game, bid = checked_game(as_rules(self), declaration), self._skat_spec.checked_bid(bid)
        outcome = checked_outcome(as_rules(self), game, matadors, hand_matadors, bid, points, tricks, spitze_made)
        return outcome.classic_score(as_rules(self))

    @property
    def _skat_spec(self) -> SkatSpec:
        return skat_spec_of(self)

    def move_code(self, move: str | int) -> int:
        """Return the code of a move, as `Game.move_code` does.

        The words of a declaration may come in any order, and those that the others imply may be left out.
        """
        code = super().move_code(move)
        if FIRST_DECLARATION <= code < FIRST_BID:  # the rules decide which of its words are implied
            return MoveCode(declaration_move(as_rules(self), MOVE_WORDS[code]))
        return code
