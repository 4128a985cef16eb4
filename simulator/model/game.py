"""A rule set, and what any game offers through it."""

import dataclasses
import json
import secrets
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from functools import cached_property
from numbers import Integral
from typing import Any, ClassVar, Self

from ..support.errors import InvalidInput, UnknownMove, quoted, unknown, whole_number
from ..support.formats import VIEW_FORMAT, check_format, entry, parse_json
from ..support.options import UnknownOption, checked_choice
from .batch import DealBatch
from .encoding import Encoding
from .match import Match
from .moves import MoveCode
from .position import View
from .spec import GameSpec
from .symmetry import Symmetry

MAX_SEED = 2**64 - 1


def checked_seed(seed: int | None) -> int:
    """Check a user's seed, or draw a fresh one for None."""
    return secrets.randbits(63) if seed is None else whole_number("seed", seed, 0, MAX_SEED)


@dataclasses.dataclass(frozen=True, kw_only=True, repr=False)
class Game(ABC):
    """An immutable rule set, whose fields are its options. It is the base class of `Skat` and `Ascenseur`.

    Attributes:
        name: The game's name, as commands and files spell it.
        move_words: Every move of the game under any rules. A move's index here is its *code*.
        players: How many players sit at the table.
    """

    name: ClassVar[str]
    move_words: ClassVar[tuple[str, ...]]
    """Every move of the game under any rules. A move's index here is its code."""

    _spec_type: ClassVar[type[GameSpec]]
    _batch_type: ClassVar[type[DealBatch]] = DealBatch

    players: int

    def __init_subclass__(cls, spec: type[GameSpec] | None = None) -> None:
        cls._spec_type = spec or cls._spec_type

    def __new__(cls, /, *args: Any, **options: Any) -> Self:
        names = [option.name for option in dataclasses.fields(cls)]
        for name in options:
            if name not in names:
                raise UnknownOption(unknown(f"{cls.name.capitalize()} option", name, names))
        return super().__new__(cls)

    def __post_init__(self) -> None:
        for option in dataclasses.fields(self):
            object.__setattr__(self, option.name, checked_choice(option, getattr(self, option.name)))

    @cached_property
    def _spec(self) -> GameSpec:
        return self._spec_type(self)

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
        """The number of deals in a match."""

    @property
    def needs_matches(self) -> bool:
        """Whether these rules need whole matches, because part of them never applies in a single deal."""
        return False

    @cached_property
    def symmetries(self) -> tuple[Symmetry, ...]:
        """Every renaming of the suits that is a `Symmetry` of some position of this game, the identity first."""
        return tuple(Symmetry(self, cards) for cards in self._spec.renamings())

    @classmethod
    def observation_layout(cls, encoding: str = "full") -> dict[str, slice]:
        """Return the named parts of `view.observation(encoding)`, each with the slice that it occupies."""
        return Encoding(cls, encoding).layout()

    def move_code(self, move: str | int) -> int:
        """Return the code of a move, which is its index in `move_words`.

        Args:
            move: The move in words, in any letter case, or a code that this method has returned. A bid or a bet may
                also be a plain int, unless that number is the code of another bid, as can happen in Skat from 192 on.

        Raises:
            UnknownMove: It is no move of this game, or a number that could be either a bid or a code.
        """
        spec = self._spec
        if isinstance(move, MoveCode) and move < len(self.move_words):
            return move
        if isinstance(move, str) and move in spec.codes:
            return MoveCode(spec.codes[move])
        is_number = isinstance(move, Integral) and not isinstance(move, bool) and abs(int(move)) < 10**9
        if not isinstance(move, str) and not is_number:
            raise UnknownMove(f"a move is a word such as 'CJ' or a bid such as 18, not {quoted(move)}")
        if is_number and 0 <= int(move) < len(self.move_words) and (coded := self.move_words[int(move)]).isdecimal():
            raise UnknownMove(f"{move} is also the code of the move {coded}: write '{coded}' or '{move}' as text")
        text = str(move).strip().lower()
        card = spec.deck.find(text)
        return MoveCode(card if card is not None else spec.codes[text] if text in spec.codes else spec.read_move(text))

    def batch(self, deals: int | Iterable[int], seed: int | None = None, cards: int | None = None) -> DealBatch:
        """Return a batch of independent shuffled deals. The cards of deal i depend only on the seed and on i.

        Args:
            deals: The number of deals, up to 2 million, or a list of the indices i of the deals that are wanted.
            seed: The seed of the shuffles. If it is None, a random seed is used.
            cards: In Ascenseur, the number of cards in every hand. By default the deals cycle through the hand sizes of
                the `schedule`.
        """
        return DealBatch(self, self._spec.lone_templates(cards), deals, checked_seed(seed), length=1)

    def match_batch(self, matches: int | Iterable[int], seed: int | None = None) -> DealBatch:
        """Return a batch with the first deal of each of many matches. The arguments are as for `batch`.

        Once all those deals are over, `DealBatch.next_deals` replaces them with the next deal of each match.
        """
        return DealBatch(self, None, matches, checked_seed(seed), self.match_length)

    def match(self, seed: int | None = None, names: Sequence[str] | None = None) -> Match:
        """Return a new match. The last of the players deals first.

        Args:
            seed: The seed of all the match's shuffles. If it is None, a random seed is used.
            names: The players' names, clockwise; by default "A", "B" and so on.
        """
        return Match(self, checked_seed(seed), names)

    def view_from_json(self, text: str) -> View:
        """Return the view that `View.to_json` wrote, checked move by move.

        Raises:
            InvalidInput: The text is not a view, has other rules than this game, or describes an impossible deal.
        """
        stored = parse_json(text)
        check_format(stored, VIEW_FORMAT)
        rules = entry(stored, "rules", dict)
        if stored.get("game") != self.name or type(self)(**rules) != self:
            theirs = f"{quoted(stored.get('game'))} with the rules {json.dumps(rules)}"
            raise InvalidInput(f"this view is of {theirs}, not of {self!r}")
        seen, moves = entry(stored, "cards", dict), entry(stored, "moves", list)
        self._spec.check_keys(stored, ("seat", "given_up_by"), self._spec.seen_keys)
        view = self._spec.build_view(entry(stored, "seat", int), seen, moves, stored.get("match"))
        if stored.get("given_up_by") is not None:
            self._spec.give_up(view, entry(stored, "given_up_by", int))
        return view
