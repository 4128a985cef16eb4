"""The Skat rule set."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from typing import Any, ClassVar, cast

from ...compiled.bits import set_of, words_of
from ...compiled.struct import Array
from ...core.cards import Cards, hands_for
from ...core.state import NOBODY
from ...model.game import MAX_MATCH_LENGTH, Game, checked_seed
from ...model.sheet import SheetRow
from ...model.view_builder import Moves
from ...support.errors import InvalidInput, UnknownMove, quoted, whole_number
from ...support.options import choice
from . import statistics
from .cards import DECK, UNDECIDED
from .compact import CompactSkat
from .declarations import DECLARATION_WORDS, bid_ladder, declaration_move, declarations_in_use
from .engine import begin
from .moves import BIDS, DECLARATION_MOVE, FIRST_BID, FIRST_DECLARATION, MOVE_WORDS, RUM, WORDS
from .observation import SkatObservation
from .outcome import checked_game, checked_outcome
from .position import SkatDeal, SkatView
from .queue import next_queue
from .reasons import why_illegal
from .state import HAND_SIZE, PHASE_NAMES, SEAT_NAMES, SKAT, SKAT_SIZE, Rules, SkatState
from .values import score_bounds
from .view_builder import SkatViewBuilder

_ROUNDS_IN_A_LIST = 12
_STEPS_FROM_DEALER = {3: (1, 2, 0), 4: (1, 2, 3, 0), 5: (1, 2, 4, 3, 0), 6: (1, 2, 5, 3, 4, 0)}
_THREE_EACH, _FOUR_EACH = ([seat for seat in range(3) for _ in range(cards)] for cards in (3, 4))
_DEALING_ORDER = (*_THREE_EACH, SKAT, SKAT, *_FOUR_EACH, *_THREE_EACH)


@dataclass(frozen=True, kw_only=True, repr=False)
class Skat(Game):
    """Skat by the International Skat Order, with any of 18 house rules. docs/skat.md explains each option."""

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
    _cards: ClassVar = DECK
    _spare_pile: ClassVar = "skat"
    _phases: ClassVar = PHASE_NAMES
    _state_type: ClassVar = SkatState
    _observation_type: ClassVar = SkatObservation
    _compact_type: ClassVar = CompactSkat
    _deal_type: ClassVar = SkatDeal
    _view_type: ClassVar = SkatView
    _fact_labels: ClassVar = {"game": statistics.GAME_NAMES}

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
        return 3

    @property
    def seeger(self) -> bool:
        """Whether scoring is by Seeger and Fabian."""
        return self.scoring == "seeger"

    @property
    def match_length(self) -> int:
        return cast(int, self.length)

    @property
    def needs_matches(self) -> bool:
        return self.bock or self.players > self.seats

    @property
    def bid_ladder(self) -> list[int]:
        """The values that can be bid, ascending."""
        return list(self._ladder)

    def deal(
        self,
        seed: int | None = None,
        *,
        hands: Sequence[Cards] | None = None,
        skat: Cards | None = None,
        deck: Cards | None = None,
        bock: bool = False,
        schieberamsch: bool = False,
    ) -> SkatDeal:
        """A lone deal: shuffled, from the three `hands` and the `skat`, or from a `deck` in the order of dealing.

        `bock` and `schieberamsch` make it a deal of such a round.
        """
        if (seed is not None) + (hands is not None) + (deck is not None) > 1 or (skat and hands is None):
            raise InvalidInput("give just one of seed, hands (with the skat) and deck")
        if deck is not None:
            order = DECK.read_list(deck, "the deck")
            if len(order) != len(_DEALING_ORDER):
                raise InvalidInput(f"the deck must have {len(_DEALING_ORDER)} cards, not {len(order)}")
            dealt = list(zip(order, _DEALING_ORDER, strict=True))
            *hands, skat = (DECK.text(set_of(card for card, to in dealt if to == place)) for place in range(4))
        cards = {"hands": hands, "skat": skat}
        if hands is None:
            cards = self.batch(1, checked_seed(seed))[0]._dealt_cards()
        return self._deal_given(cards, self._special_deal(bock, schieberamsch))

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
    ) -> SkatView:
        """A view from what one player knows: the `hand` as it was dealt, and all `moves` so far.

        Write "??" for a card that another seat laid down unseen; a declarer's two may simply be left out.
        Once the seat has seen them, give the two cards taken up as `skat` (or after the ten of `hand`), an open
        declarer's ten as `shown`, and in a Revolution the ten that came from the other defender as `pooled`.
        """
        seen = {"hand": hand, "skat": skat, "shown": shown, "pooled": pooled}
        return self._retell(seat, seen, moves, self._special_deal(bock, schieberamsch))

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
        """The declarer's classic score, before Kontra and Bock. ValueError if the rules forbid the game.

        `matadors` is negative for "without", and `hand_matadors` is their count on the ten cards alone. `points`
        include the skat. A null needs only `tricks`.
        """
        game, bid = checked_game(self._rules, declaration), self._checked_bid(bid)
        outcome = checked_outcome(self._rules, game, matadors, hand_matadors, bid, points, tricks, spitze_made)
        return outcome.classic_score(self._rules)

    @property
    def _rules(self) -> Rules:
        return cast(Rules, self)

    @cached_property
    def _ladder(self) -> tuple[int, ...]:
        return bid_ladder(self._rules)

    @cached_property
    def _moves_in_use(self) -> Array:
        simple = [move for move in range(FIRST_DECLARATION) if move != RUM or self.rum]
        declarations = [DECLARATION_MOVE[game] for game in declarations_in_use(self._rules)]
        return words_of([*simple, *declarations, *(FIRST_BID + BIDS.index(bid) for bid in self._ladder)], WORDS)

    def _checked_bid(self, bid: object) -> int:
        value = whole_number("bid", bid, self._ladder[0], self._ladder[-1])
        if value not in self._ladder:
            above = next(rung for rung in self._ladder if rung > value)
            below = self._ladder[self._ladder.index(above) - 1]
            raise InvalidInput(
                f"{value} cannot be bid, since no game has that value: the nearest are {below} and {above}"
            )
        return value

    def _special_deal(self, bock: bool, schieberamsch: bool) -> dict[str, Any] | None:
        if not bock and not schieberamsch:
            return None
        if bock and schieberamsch:
            raise InvalidInput("a deal is of a Bock round or of a Schieberamsch round, not of both")
        if not (self.bock if bock else self.bock_ramsch):
            raise InvalidInput(f"such a deal needs the house rule {'bock' if bock else 'bock_ramsch'}")
        queue = next_queue(self._rules, 0, True) if bock else 1
        return {"deal": 1, "deals": 1, "totals": [0] * self.players, "queue": queue}

    def _seat_name(self, seat: int) -> str:
        return SEAT_NAMES[seat]

    def _read_move(self, text: str) -> int:
        if text.isdecimal():
            raise UnknownMove(f"{quoted(text)} is not the value of any game")
        if any(word in DECLARATION_WORDS for word in text.split()):
            return declaration_move(self._rules, text)
        return super()._read_move(text)

    def _joined(self, words: list[str]) -> list[str]:
        moves: list[str] = []
        for joins, run in groupby(words, lambda word: word.lower() in DECLARATION_WORDS and word.lower() != "rum"):
            group = list(run)
            moves += [" ".join(group)] if joins else group
        return moves

    def move_code(self, move: str | int) -> int:
        code = super().move_code(move)
        if FIRST_DECLARATION <= code < FIRST_BID:  # the rules decide which of its words are implied
            return declaration_move(self._rules, MOVE_WORDS[code])
        return code

    def _steps_from_dealer(self) -> Sequence[int]:
        return _STEPS_FROM_DEALER[self.players]

    def _write_rules(self, state: Any) -> None:
        state["rules"] = Rules.copied_from(self)
        state.in_use[:] = self._moves_in_use
        state.declarer, state.kind = NOBODY, UNDECIDED
        begin(state, 0)

    def _template_in(self, match: Mapping[str, Any] | None) -> Array:
        states = super()._template_in(match)
        if match is not None and match.get("queue"):
            if not self.bock:
                raise InvalidInput("a queue of Bock rounds needs the house rule bock")
            begin(states[0], whole_number("queue", match["queue"], 0, 2 * self.players * MAX_MATCH_LENGTH))
        return states

    def _lone_templates(self, cards: int | None) -> Array:
        if cards is not None:
            raise InvalidInput(f"cards cannot be chosen in Skat: every hand has {HAND_SIZE}")
        return self._template(0, 1)

    def _deal_given(self, cards: Mapping[str, Any], match: Mapping[str, Any] | None) -> SkatDeal:
        names = [f"{seat}'s hand" for seat in SEAT_NAMES]
        hands = hands_for(3, cards.get("hands"))
        piles = {name: DECK.read(hand, name, HAND_SIZE) for name, hand in zip(names, hands, strict=True)}
        DECK.check_apart(piles)
        rest = set_of(range(32)) - sum(piles.values())
        piles["the skat"] = rest if cards.get("skat") is None else DECK.read(cards["skat"], "the skat", SKAT_SIZE)
        DECK.check_apart(piles)
        states = self._template_in(match)
        states["hands"] = states["dealt"] = list(piles.values())
        return SkatDeal(self, states)

    def _retell(self, seat: int, seen: Mapping[str, Any], moves: Any, match: Mapping[str, Any] | None) -> SkatView:
        return cast(SkatView, SkatViewBuilder(self, self._template_in(match), seat, seen).build(moves))

    @property
    def _situations(self) -> Mapping[int, Mapping[str, Sequence[str]]]:
        return statistics.situations(self._rules)

    def _score_bounds(self) -> tuple[int, int]:
        return score_bounds(self._rules, self._ladder[-1])

    def _why_illegal(self, state: Any, move: int) -> str:
        return why_illegal(self._rules, state, move)

    def _sheet_row(self, deal: SkatDeal, names: Sequence[str]) -> SheetRow:
        return deal._list_entry().row(self._rules, names)

    def _facts(self, states: Array) -> dict[str, Array]:
        return statistics.facts(states) | ({"queue": states["queue"].copy()} if self.bock else {})

    def _tally(self, facts: Mapping[str, Array]) -> dict[str, Array]:
        return statistics.tally(facts)

    def _style(self, counts: Mapping[str, int]) -> dict[str, tuple[int, int]]:
        return statistics.style(self._rules, counts)

    @property
    def _group_names(self) -> Mapping[str, Sequence[str]]:
        return statistics.GROUP_NAMES

    def _groups(self, facts: Mapping[str, Array]) -> dict[str, Array]:
        return statistics.groups(facts)

    def _dealt_piles(self, states: Array) -> dict[str, Array]:
        return dict(zip(("hand_0", "hand_1", "hand_2", "skat"), states["dealt"].T, strict=True))
