"""A rule set, and what any game offers through it."""

import dataclasses
import json
import secrets
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from numbers import Integral
from typing import Any, ClassVar, Self

import numpy as np

from ..compiled.struct import Array, Struct, copy_records
from ..core.cards import Deck
from ..core.state import NOBODY, State
from ..support.errors import InvalidInput, UnknownMove, quoted, unknown, whole_number
from ..support.formats import VIEW_FORMAT, check_format, entry, parse_json
from ..support.options import UnknownOption, checked_choice
from .batch import DealBatch
from .encoding import Encoding
from .match import Match
from .position import Deal, View
from .sheet import SheetRow

MAX_SEED = 2**64 - 1
MAX_MATCH_LENGTH = 10_000
_MAX_TOTAL = 10**9


def checked_seed(seed: int | None) -> int:
    """A user's seed, or a fresh one for None."""
    return secrets.randbits(63) if seed is None else whole_number("seed", seed, 0, MAX_SEED)


@dataclasses.dataclass(frozen=True, kw_only=True, repr=False)
class Game(ABC):
    """A frozen rule set. Its fields are the options."""

    name: ClassVar[str]
    move_words: ClassVar[tuple[str, ...]]
    """Every move of the game under any rules. A move's place here is its number, or code."""

    _cards: ClassVar[Deck]
    _spare_pile: ClassVar[str]  # the name of the cards that nobody holds
    _phases: ClassVar[tuple[str, ...]]
    _state_type: ClassVar[type[State]]
    _observation_type: ClassVar[type[Struct]]
    _compact_type: ClassVar[type[Struct]]
    _deal_type: ClassVar[type[Deal]]
    _view_type: ClassVar[type[View]]
    _fact_labels: ClassVar[Mapping[str, Sequence[str]]]  # for the columns of `_facts` that hold codes

    players: int

    def __new__(cls, /, *args: Any, **options: Any) -> Self:
        names = [option.name for option in dataclasses.fields(cls)]
        for name in options:
            if name not in names:
                raise UnknownOption(unknown(f"{cls.__name__} option", name, names))
        return super().__new__(cls)

    def __post_init__(self) -> None:
        for option in dataclasses.fields(self):
            object.__setattr__(self, option.name, checked_choice(option, getattr(self, option.name)))

    @property
    def options(self) -> dict[str, Any]:
        """The options that differ from the defaults. Passed as keywords, they make this game again."""
        return dict(self._changed_options)

    @cached_property
    def _changed_options(self) -> dict[str, Any]:
        defaults = type(self)(players=self.players)  # some of them depend on the table's size
        changed = {} if self.players == dataclasses.fields(self)[0].default else {"players": self.players}
        for option in dataclasses.fields(self):
            if getattr(self, option.name) != getattr(defaults, option.name):
                changed[option.name] = getattr(self, option.name)
        return changed

    def __repr__(self) -> str:
        return f"{type(self).__name__}({', '.join(f'{name}={value!r}' for name, value in self.options.items())})"

    @property
    def seats(self) -> int:
        """How many of the players take part in a deal."""
        return self.players

    @property
    @abstractmethod
    def match_length(self) -> int:
        """The deals in a match."""

    @property
    def needs_matches(self) -> bool:
        """Whether lone deals would leave part of these rules out."""
        return False

    @classmethod
    def observation_layout(cls, encoding: str = "full") -> dict[str, slice]:
        """The named parts of `view.observation(encoding)`."""
        return Encoding(cls, encoding).layout()

    def move_code(self, move: str | int) -> int:
        """The number of a move that is given in words. A bid or a bet may be an int."""
        if isinstance(move, str) and move in self._codes:
            return self._codes[move]
        is_number = isinstance(move, Integral) and not isinstance(move, bool) and abs(int(move)) < 10**9
        if not isinstance(move, str) and not is_number:
            raise UnknownMove(f"a move is a word such as 'CJ' or a bid such as 18, not {quoted(move)}")
        text = str(move).strip().lower()
        card = self._cards.find(text)
        return card if card is not None else self._codes[text] if text in self._codes else self._read_move(text)

    @cached_property
    def _codes(self) -> dict[str, int]:
        return {word: code for code, word in enumerate(self.move_words)}

    def batch(self, deals: int | Iterable[int], seed: int | None = None, cards: int | None = None) -> DealBatch:
        """Many deals at once: that many, or those with these indices. Deal i depends on (seed, i) alone.

        `cards` fixes the size of the hands, in a game where it varies.
        """
        return DealBatch(self, self._lone_templates(cards), deals, checked_seed(seed), length=1)

    def match_batch(self, matches: int | Iterable[int], seed: int | None = None) -> DealBatch:
        """Like `batch`, for the first deals of many matches. `next_deals` moves all of them on."""
        return DealBatch(self, None, matches, checked_seed(seed), self.match_length)

    def match(self, seed: int | None = None, names: Sequence[str] | None = None) -> Match:
        """A whole match. The last of the players deals first."""
        return Match(self, checked_seed(seed), names)

    def view_from_json(self, text: str) -> View:
        """The view that `View.to_json` wrote. It is checked move by move."""
        stored = parse_json(text)
        check_format(stored, VIEW_FORMAT)
        rules = entry(stored, "rules", dict)
        if stored.get("game") != self.name or type(self)(**rules) != self:
            theirs = f"{quoted(stored.get('game'))} with the rules {json.dumps(rules)}"
            raise InvalidInput(f"this view is of {theirs}, not of {self!r}")
        seen, moves = entry(stored, "cards", dict), entry(stored, "moves", list)
        return self._retell(entry(stored, "seat", int), seen, moves, stored.get("match"))

    def _seat_name(self, seat: int) -> str:
        return f"seat {seat}"

    def _read_move(self, text: str) -> int:
        """The move for lower-case words that are no card and not in the table as they stand."""
        raise UnknownMove(f"{quoted(text)} is no move in {type(self).__name__}")

    def _joined(self, words: list[str]) -> list[str]:
        """Moves from single words: those that make up one move are joined."""
        return words

    @property
    def _situations(self) -> Mapping[int, Mapping[str, Sequence[str]]]:
        """For each value of the contract's `situation`, the words that a filter may ask for it by."""
        return {0: {}}

    def _templates(self, by_matches: bool, cards: int | None) -> Array:
        """Those of a match, or of lone deals."""
        if not by_matches:
            return self._lone_templates(cards)
        if cards is not None:
            raise InvalidInput("cards can't be fixed in matches, whose hand sizes follow their schedule")
        templates = self._base_state.repeat(self.match_length)
        for number in range(self.match_length):
            templates[number : number + 1] = self._template(number, self.match_length)
        return templates

    def _template(self, number: int, length: int) -> Array:
        """Deal `number` of a match, before any cards are dealt: an array of one state."""
        states = copy_records(self._base_state)
        states["number"], states["length"] = number, length
        states["player_at"][0, : self.players] = self._players_in(number)
        return states

    @cached_property
    def _base_state(self) -> Array:
        states = np.zeros(1, self._state_type.dtype)
        states["players"], states["seats"], states["viewer"] = self.players, self.seats, NOBODY
        self._write_rules(states[0])
        return states

    @abstractmethod
    def _write_rules(self, state: Any) -> None:
        """Fill in what all deals under these rules begin with."""

    def _players_in(self, number: int) -> list[int]:
        """The player at each seat of deal `number`, and then those who sit out. The last player deals first."""
        return [(number - 1 + step) % self.players for step in self._steps_from_dealer()]

    def _steps_from_dealer(self) -> Sequence[int]:
        """How far to the dealer's left each seat is, and then each player who sits out."""
        return range(1, self.players + 1)

    def _template_in(self, match: Mapping[str, Any] | None) -> Array:
        """A blank for the place in a match that `Position._match_entry` describes. None is a lone deal."""
        if match is None:
            return self._template(0, 1)
        if not isinstance(match, Mapping):
            raise InvalidInput(f"match must map deal, deals and totals to their values, not {quoted(match)}")
        length = whole_number("the match's deals", match.get("deals"), 1, MAX_MATCH_LENGTH)
        states = self._template(whole_number("the match's deal", match.get("deal"), 1, length) - 1, length)
        totals = entry(match, "totals", list)
        if len(totals) != self.players:
            raise InvalidInput(f"the match needs {self.players} totals, one for each player, not {len(totals)}")
        states[0].totals[: self.players] = [whole_number("a total", t, -_MAX_TOTAL, _MAX_TOTAL) for t in totals]
        return states

    @abstractmethod
    def _lone_templates(self, cards: int | None) -> Array:
        """The templates that lone deals go through in a cycle."""

    @abstractmethod
    def _deal_given(self, cards: Mapping[str, Any], match: Mapping[str, Any] | None) -> Deal:
        """The deal whose `_dealt_cards()` are `cards`."""

    @abstractmethod
    def _retell(self, seat: int, seen: Mapping[str, Any], moves: Any, match: Mapping[str, Any] | None) -> View:
        """The view whose `_seen_cards()` are `seen`."""

    @abstractmethod
    def _score_bounds(self) -> tuple[int, int]:
        """No seat scores less than the first in a deal, or more than the second."""

    @abstractmethod
    def _why_illegal(self, state: Any, move: int) -> str:
        """The reason, in a few words, why the engine refuses a move."""

    @abstractmethod
    def _sheet_row(self, deal: Any, names: Sequence[str]) -> SheetRow:
        """The line of a finished deal on the score sheet."""

    @abstractmethod
    def _facts(self, states: Array) -> dict[str, Array]:
        """A few columns that describe finished deals."""

    @abstractmethod
    def _tally(self, facts: Mapping[str, Array]) -> dict[str, Array]:
        """What is worth counting about a player, as arrays by seat and deal, or by deal if seats are alike."""

    @abstractmethod
    def _style(self, counts: Mapping[str, int]) -> dict[str, tuple[int, int]]:
        """The shares that a player of this game asks for, as (part, whole), from "deals" and the sums of `_tally`."""

    @property
    @abstractmethod
    def _group_names(self) -> Mapping[str, Sequence[str]]:
        """The ways of breaking results down, each with its groups."""

    @abstractmethod
    def _groups(self, facts: Mapping[str, Array]) -> dict[str, Array]:
        """For each of those ways, the group by seat and deal."""

    @abstractmethod
    def _dealt_piles(self, states: Array) -> dict[str, Array]:
        """The cards of finished deals as they were dealt: `hand_0` and so on, and the other keywords of `deal`."""
