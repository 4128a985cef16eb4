"""The Python half of a game's implementation. `core.contract` is the compiled half."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import fields
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from ..compiled.struct import Array, Struct, copy_records
from ..core.cards import Deck
from ..core.state import NOBODY, State
from ..support.errors import IllegalMove, InvalidInput, UnknownMove, quoted, whole_number
from ..support.formats import check_keys, entry
from .internals import states_of
from .narrator import Narrator
from .statistics import Statistics

if TYPE_CHECKING:
    from .position import Deal, Position, View

MAX_MATCH_LENGTH = 10_000
_MAX_TOTAL = 10**9

MatchEntry = Mapping[str, Any]
"""A deal's place in its match, as records store it: `deal` (from 1), `deals`, and the players' `totals` before it."""


class GameSpec(ABC):
    """How to set up, read and store the deals of one rule set. Each `Game` has one: see `internals.spec_of`.

    A *template* is a state with its rules and its place in a match filled in, and no cards yet. Every deal begins as a
    copy of one. Methods take and return templates as arrays, which is what kernels take.
    """

    deck: ClassVar[Deck]
    spare_pile: ClassVar[str]
    """The name of the cards that nobody holds."""
    phases: ClassVar[tuple[str, ...]]
    """The names of the values of `State.phase`. Playing to tricks is "play", and the end is "over"."""
    secret_phases: ClassVar[tuple[str, ...]] = ()
    """Those in which a seat lays cards down unseen, one after the other."""
    dealt_keys: ClassVar[tuple[str, ...]] = ()
    """All that `build_deal` reads of its cards."""
    seen_keys: ClassVar[tuple[str, ...]] = ()
    """All that `build_view` reads of its cards."""
    card_sets: ClassVar[tuple[str, ...]] = ()
    """The fields that the game adds to `State` and that hold sets of cards. A `Symmetry` renames those."""
    card_rows: ClassVar[tuple[str, ...]] = ()
    """The parts that it adds to the full observation and that have an entry for each card."""
    single_cards: ClassVar[tuple[str, ...]] = ()
    """The fields that it adds to both and that hold one card, or none."""
    state_type: ClassVar[type[State]]
    observation_type: ClassVar[type[Struct]]
    compact_type: ClassVar[type[Struct]]
    extras_type: ClassVar[type[Struct] | None] = None
    """The flags that follow the compact ones in the extended encoding."""
    deal_type: ClassVar[type[Deal]]
    view_type: ClassVar[type[View]]
    narrator_type: ClassVar[type[Narrator]]
    statistics_type: ClassVar[type[Statistics]] = Statistics

    def __init__(self, game: Any) -> None:
        self.game = game
        self.narrator, self.statistics = self.narrator_type(game), self.statistics_type(game)
        self.codes = {word: code for code, word in enumerate(game.move_words)}
        self._templates: dict[tuple[int, int], Array] = {}

    def read_move(self, text: str) -> int:
        """Return the code of lower-case text that is neither a card nor in `move_words`, or raise UnknownMove."""
        raise UnknownMove(f"{quoted(text)} is no move in {type(self.game).__name__}")

    def join_words(self, words: list[str]) -> list[str]:
        """Turn single words into moves, by joining those that make up one move."""
        return words

    def play_recorded(self, deal: Deal, move: str | int) -> None:
        """Make a move of a record, which may hold some that other programs allow."""
        deal.play(move)

    def give_up(self, position: Position, seat: int) -> None:
        """End a deal as lost by a seat, or raise IllegalMove."""
        raise IllegalMove(f"nobody can give up in {type(self.game).__name__}")

    def given_up_by(self, position: Position) -> int | None:
        """Return the seat that has ended a deal by giving up, if one has."""
        return None

    def check_keys(self, stored: Mapping[str, Any], own_keys: Sequence[str], card_keys: Sequence[str]) -> None:
        """Refuse a misspelt or misplaced key in a stored deal or view, which would make it another position."""
        shared = ["format", "version", "game", "rules", "cards", "moves", "match", *own_keys]
        cards, match, of_match = entry(stored, "cards", dict), stored.get("match"), ("deal", "deals", "totals", "queue")
        parts = (stored, shared), (cards, card_keys), (match if isinstance(match, Mapping) else {}, of_match)
        if all(key in known for part, known in parts for key in part):
            return
        options = dict.fromkeys((option.name for option in fields(self.game)), 'in "rules"')
        # What is in its place too can mislead nobody, and nor can a list of the players' names.
        told = {*cards, *(self.game.options.keys() - set(card_keys))}
        told |= {"players"} if isinstance(stored.get("players"), list) else set()
        misplaced = options | dict.fromkeys(card_keys, 'in "cards"')
        check_keys(stored, shared, {key: place for key, place in misplaced.items() if key not in told})
        if card_keys:
            beside = dict.fromkeys(("moves", "match", "rules"), 'beside "cards", and not in it')
            check_keys(cards, card_keys, options | beside)
        if isinstance(match, Mapping):
            check_keys(match, of_match, dict.fromkeys(card_keys, 'in "cards"'))

    def count_deals(self, template: Any) -> int:
        """Return in how many ways a template can be dealt. A game that is small enough implements `core.exact` too."""
        raise InvalidInput(f"there are no exact answers for {type(self.game).__name__}")

    @property
    def symmetries(self) -> int:
        """In how many ways the suits can be renamed without changing the game."""
        return 1

    def renamings(self) -> list[Sequence[int]]:
        """Return the permutations of the cards that are symmetries of some positions, the identity first."""
        return [range(len(self.deck.names))]

    def are_symmetric(self, states: Array, cards: Array) -> Array:
        """Tell for each state whether one of the `renamings` leaves the rest of its deal as it is."""
        return np.ones(len(states), np.bool_)

    def steps_from_dealer(self) -> Sequence[int]:
        """Return how far to the dealer's left each seat is, and then each player who sits out."""
        return range(1, self.game.players + 1)

    def players_in(self, number: int) -> list[int]:
        """Return the player at each seat of deal `number`, and then those who sit out. The last player deals first."""
        return [(number - 1 + step) % self.game.players for step in self.steps_from_dealer()]

    @abstractmethod
    def write_rules(self, state: Any) -> None:
        """Fill in the fields with which every deal under these rules begins."""

    @cached_property
    def _first_state(self) -> Array:
        states = np.zeros(1, self.state_type.dtype)
        states["players"], states["seats"], states["viewer"] = self.game.players, self.game.seats, NOBODY
        self.write_rules(states[0])
        return states

    def template(self, number: int, length: int) -> Array:
        """Return the template of deal `number`, from 0, in a match of `length` deals."""
        if (found := self._templates.get((number, length))) is None:
            found = self._new_template(number, length)
            if length == self.game.match_length:  # a file may name any length, and must not fill the memory
                self._templates[number, length] = found
        return copy_records(found)

    def _new_template(self, number: int, length: int) -> Array:
        states = copy_records(self._first_state)
        states["number"], states["length"] = number, length
        states["player_at"][0, : self.game.players] = self.players_in(number)
        return states

    def lone_templates(self, cards: int | None) -> Array:
        """Return the templates that lone deals go through in a cycle. `cards` asks for one size of hand."""
        if cards is not None:
            raise InvalidInput(f"cards cannot be chosen in {type(self.game).__name__}: all hands have one size")
        return self.template(0, 1)

    def one_template(self, cards: int | None) -> Array:
        """Return the template of one kind of lone deal: with hands of that size, or else the rules' largest."""
        return self.lone_templates(cards)

    def templates(self, by_matches: bool, cards: int | None) -> Array:
        """Return the template of each deal of a match, or else the `lone_templates`."""
        if not by_matches:
            return self.lone_templates(cards)
        if cards is not None:
            raise InvalidInput("cards can't be fixed in matches, whose hand sizes follow their schedule")
        length = self.game.match_length
        templates = self._first_state.repeat(length)
        for number in range(length):
            templates[number : number + 1] = self.template(number, length)
        return templates

    def template_in(self, match: MatchEntry | None) -> Array:
        """Check a stored place in a match, and return its template. None stands for a lone deal."""
        if match is None:
            return self.template(0, 1)
        if not isinstance(match, Mapping):
            raise InvalidInput(f"match must map deal, deals and totals to their values, not {quoted(match)}")
        length = whole_number("the match's deals", match.get("deals"), 1, MAX_MATCH_LENGTH)
        states = self.template(whole_number("the match's deal", match.get("deal"), 1, length) - 1, length)
        totals, players = entry(match, "totals", list), self.game.players
        if len(totals) != players:
            raise InvalidInput(f"the match needs {players} totals, one for each player, not {len(totals)}")
        states["totals"][0, :players] = [whole_number("a total", total, -_MAX_TOTAL, _MAX_TOTAL) for total in totals]
        return states

    def place_in_match(self, standings: Any, deals_left: Any) -> MatchEntry | None:
        """Check a user's standings, which go by seat, and the deals that follow. Return their place in a match.

        Without `deals_left` it is a lone deal that has totals. None stands for one that has none.
        """
        if standings is None and deals_left is None:
            return None
        players, length = self.game.players, 1 if deals_left is None else self.game.match_length
        left = whole_number(
            f"deals_left, in a match of {length},", 0 if deals_left is None else deals_left, 0, length - 1
        )
        by_seat = [0] * players if standings is None else standings
        by_seat = by_seat.tolist() if isinstance(by_seat, np.ndarray) else by_seat
        if not isinstance(by_seat, list | tuple) or len(by_seat) != players:
            raise InvalidInput(f"standings must be a list of {players} totals, from seat 0 on, not {quoted(standings)}")
        seated = self.players_in(length - left - 1)
        totals = [whole_number("a total", by_seat[seated.index(x)], -_MAX_TOTAL, _MAX_TOTAL) for x in range(players)]
        return {"deal": length - left, "deals": length, "totals": totals}

    def templates_at(self, match: MatchEntry | None, cards: int | None) -> Array:
        """Return the templates that a shuffled deal may have at a `place_in_match`."""
        if match is not None and match["deals"] > 1:
            if cards is not None:
                raise InvalidInput("cards can't be given with deals_left, since hand sizes follow the match's schedule")
            return self.template_in(match)
        templates = copy_records(self.lone_templates(cards))
        templates["totals"] = self.template_in(match)["totals"]
        return templates

    def match_entry(self, position: Position) -> dict[str, Any]:
        """Return a position's place in its match: the reverse of `template_in`."""
        states = states_of(position)
        totals = states["totals"][0, : self.game.players].tolist()
        return {"deal": position.deal_number, "deals": int(states["length"][0]), "totals": totals}

    @abstractmethod
    def dealt_cards(self, deal: Deal) -> dict[str, Any]:
        """Return the cards as they were dealt, under the keywords of the game's `deal`. `hands` is one of them."""

    @abstractmethod
    def build_deal(self, cards: Mapping[str, Any], match: MatchEntry | None) -> Deal:
        """Check some `dealt_cards`, and return their deal before its first move."""

    @abstractmethod
    def seen_cards(self, view: View) -> dict[str, Any]:
        """Return the cards that a seat has been shown, under the keywords of the game's `view`."""

    @abstractmethod
    def build_view(self, seat: int, seen: Mapping[str, Any], moves: Any, match: MatchEntry | None) -> View:
        """Check some `seen_cards` and the moves so far, and return the seat's view."""

    @abstractmethod
    def score_bounds(self) -> tuple[int, int]:
        """Return the least and the most that a seat can score in one deal."""
