"""One deal in words: the whole `Deal`, a seat's `View` of it, and what both can tell."""

from __future__ import annotations

import json
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from ..compiled.rng import key_from
from ..compiled.struct import Array, copy_records, empty_records
from ..core import kernels
from ..core.sampling import Sampler
from ..core.state import HIDDEN, NOBODY
from ..core.weighted_sampling import checked_weights, new_weighting
from ..support.errors import IllegalMove, InvalidInput, UnknownMove, whole_number
from ..support.files import FilePath, write_atomically
from ..support.formats import VIEW_FORMAT
from .encoding import Encoding
from .hand import Hand
from .sheet import checked_names

if TYPE_CHECKING:
    from .game import Game

HIDDEN_WORD = "??"
_FIRST_ROW = np.zeros(1, np.int64)
_MOST_MOVES_LISTED = 32


def seat_or_none(seat: int) -> int | None:
    return None if seat == NOBODY else int(seat)


def legal_masks(game: Game, states: Array) -> Array:
    masks = np.zeros((len(states), len(game.move_words)), np.int8)
    kernels.mark_legal(states, masks)
    return masks


def new_sampler() -> Sampler:
    return empty_records(1, Sampler.dtype)[0]


def weighted_worlds(view: View, weights: Any, key: int, wanted: int) -> Array:
    checked = checked_weights(weights, view.game.seats, len(view.game._cards.names))
    worlds, sampler = empty_records(wanted, view._states.dtype), new_sampler()
    kernels.fill_sampler(view._states, sampler)
    if not kernels.draw_weighted_worlds(view._states, checked, sampler, new_weighting(sampler), key, worlds):
        raise InvalidInput("these weights are 0 for every layout that fits the view")
    return worlds


class Position:
    """What everyone at the table knows. Positions come from a `Game`; their constructors are not public."""

    def __init__(self, game: Game, states: Array) -> None:
        self.game = game
        self._states = states  # an array of one state, which is what the kernels take

    @property
    def _state(self) -> Any:
        return self._states[0]

    def __eq__(self, other: object) -> bool:
        same_game = isinstance(other, Position) and other.game == self.game
        return same_game and self._states.tobytes() == other._states.tobytes()  # type: ignore[attr-defined]

    @property
    def seat_to_move(self) -> int | None:
        """None when the deal is over."""
        return seat_or_none(self._state["to_move"])

    @property
    def is_over(self) -> bool:
        return self.seat_to_move is None

    @property
    def phase(self) -> str:
        """The kind of decision that is due, such as "bid", "bet" or "play"; "over" at the end."""
        return self.game._phases[self._state["phase"]]

    @property
    def history(self) -> list[tuple[int, str]]:
        """Every move so far, with its seat. In a view, a card that was laid down unseen is "??"."""
        moves, movers = np.zeros((2, self._state["turn"]), np.int64)
        kernels.write_history(self._states, moves, movers)
        words = [HIDDEN_WORD if move == HIDDEN else self.game.move_words[move] for move in moves.tolist()]
        return list(zip(movers.tolist(), words, strict=True))

    @property
    def moves(self) -> list[str]:
        """The history without the seats."""
        return [word for _, word in self.history]

    @property
    def trick(self) -> list[str]:
        """The cards on the table, from the lead on."""
        state = self._state
        return [self.game.move_words[card] for card in state.moves[state.logged - state.on_table : state.logged]]

    @property
    def tricks(self) -> list[int]:
        """How many tricks each seat has taken."""
        return self._by_seat("tricks")

    @property
    def players(self) -> list[int]:
        """The player at each seat, and then those who sit out. Players keep their numbers through a match."""
        return [int(player) for player in self._state.player_at[: self.game.players]]

    @property
    def standings(self) -> list[int]:
        """The match's totals before this deal, in the order of `players`."""
        return [int(self._state.totals[player]) for player in self.players]

    @property
    def deal_number(self) -> int:
        """From 1. A lone deal is the only one of its match."""
        return int(self._state.number) + 1

    @property
    def deals_left(self) -> int:
        """How many deals of the match follow this one."""
        return int(self._state.length) - self.deal_number

    def to_svg(self) -> str:
        """The picture that a notebook shows."""
        from ..drawing.table import draw_position  # which imports this module

        return draw_position(self)

    _repr_svg_ = to_svg

    def _sorted(self, cards: int) -> list[str]:
        """As a player would hold them in this deal: the trumps, and then suit by suit."""
        raise NotImplementedError

    def _aside(self) -> tuple[str, list[str]]:
        """The known cards that lie apart from the hands, and what they are called."""
        raise NotImplementedError

    def _by_seat(self, name: str) -> list[int]:
        return self._state[name][: self.game.seats].tolist()

    def _headline(self) -> str:
        """What is being played, in a line."""
        raise NotImplementedError

    def _about_seat(self, seat: int) -> tuple[int, str]:
        """How many cards a seat holds, and what it has said and taken."""
        raise NotImplementedError

    def _legal_words(self) -> list[str]:
        codes = legal_masks(self.game, self._states)[0].nonzero()[0].tolist()
        if codes and codes[0] < len(self.game._cards.names):
            codes.reverse()  # as a hand is sorted
        return [self.game.move_words[code] for code in codes]

    def _choices(self) -> str:
        legal = self._legal_words()
        if len(legal) > _MOST_MOVES_LISTED:
            legal[8:-1] = ["..."]
        return f"legal moves: {', '.join(legal)}"

    def _code_of(self, move: str | int) -> int:
        """`Game.move_code`, with the legal moves added to its complaint."""
        try:
            return self.game.move_code(move)
        except IllegalMove as error:
            raise type(error)(str(error) if self.is_over else f"{error}; {self._choices()}") from None

    def _refusal(self, move: int) -> IllegalMove:
        if not 0 <= move < len(self.game.move_words):
            return UnknownMove(f"{move} is not the number of a move; {self._choices()}")
        word, seat = self.game.move_words[move], self.seat_to_move
        if seat is None:
            return IllegalMove(f"{word} comes too late: the deal is over")
        reason = self.game._why_illegal(self._state, move)
        return IllegalMove(f"{word} is not legal for {self.game._seat_name(seat)}: {reason}; {self._choices()}")

    def _match_entry(self) -> dict[str, Any]:
        """The deal's place in its match, as it is stored."""
        state = self._state
        totals = state.totals[: self.game.players].tolist()
        return {"deal": self.deal_number, "deals": int(state.length), "totals": totals}

    def _stored(self, **entries: Any) -> dict[str, Any]:
        stored = {"game": self.game.name, "rules": self.game.options, **entries, "moves": self.moves}
        match = self._match_entry()
        is_lone = match == {"deal": 1, "deals": 1, "totals": [0] * self.game.players}
        return stored if is_lone else {**stored, "match": match}


class Deal(Position, ABC):
    """A deal with all its cards. It is for whoever runs the game: agents get a `View`."""

    @property
    def hands(self) -> list[Hand]:
        """The cards that each seat holds now."""
        return [Hand(self.game._cards.words(hand)) for hand in self._by_seat("hands")]

    @property
    def scores(self) -> list[int]:
        """By seat; all 0 until the deal is over."""
        return self._table_scores()[: self.game.seats]

    def legal_moves(self) -> list[str]:
        return self._legal_words()

    def play(self, move: str | int) -> None:
        """Make a move for the seat to move. IllegalMove says why not, and leaves the deal as it was."""
        code = self._code_of(move)
        if kernels.play(self._states, _FIRST_ROW, np.array([code])) != kernels.ALL_LEGAL:
            raise self._refusal(code)

    def _play_all(self, moves: Sequence[str | int]) -> None:
        """Like `play` for each, but in one call as far as the moves are legal and spelt as we print them."""
        codes = [self.game._codes.get(move, -1) if isinstance(move, str) else -1 for move in moves]
        done = kernels.play_sequence(self._states, np.array(codes, np.int64))
        for number, move in enumerate(moves[done:], done + 1):
            try:
                self.play(move)
            except IllegalMove as error:
                raise type(error)(f"move {number}: {error}") from None

    def view(self, seat: int) -> View:
        """What a seat knows, and nothing else."""
        states = copy_records(self._states)
        kernels.turn_into_views(states, whole_number("seat", seat, 0, self.game.seats - 1))
        return self.game._view_type(self.game, states)

    def before(self, number: int) -> Deal:
        """The deal as it stood before a move. The first is number 1."""
        moves = self.moves
        earlier = self.game._deal_given(self._dealt_cards(), self._match_entry())
        earlier._play_all(moves[: whole_number("the number of a move", number, 1, len(moves) + 1) - 1])
        return earlier

    def write_page(
        self, path: FilePath, names: Sequence[str] | None = None, notes: Mapping[int, str] | None = None
    ) -> None:
        """One HTML page that steps through the deal, with `names` by seat and `notes` by the number of a move."""
        from ..drawing.page import as_page  # which imports this module

        if names is not None and len(names := checked_names(names)) != self.game.seats:
            raise InvalidInput(f"give {self.game.seats} names, one for each seat, not {len(names)}")
        last = len(self.moves)
        texts = {whole_number("a note's move", number, 1, last): str(note) for number, note in (notes or {}).items()}
        write_atomically(path, [as_page(self, names, texts).encode(errors="replace")])

    def copy(self) -> Self:
        return type(self)(self.game, copy_records(self._states))

    __copy__ = copy

    def __repr__(self) -> str:
        hands = " | ".join(" ".join(hand) for hand in self.hands)
        return f"<{type(self).__name__} hands: {hands}; moves: {' '.join(self.moves) or 'none'}>"

    def _table_scores(self) -> list[int]:
        """The scores in the order of `players`, so with those who sit out."""
        scores = np.zeros((1, self.game.players), np.int64)
        if self.is_over:
            kernels.write_scores(self._states, scores)
        return scores[0].tolist()

    def _player_scores(self) -> list[int]:
        return [score for _, score in sorted(zip(self.players, self._table_scores(), strict=True))]

    @abstractmethod
    def _dealt_cards(self) -> dict[str, Any]:
        """The cards as they were dealt, under the keywords of the game's `deal`."""

    @abstractmethod
    def _explanation(self, names: Sequence[str]) -> list[str]:
        """How the scores of a finished deal come about, in a few lines. `names` are by seat."""

    @abstractmethod
    def _report(self) -> dict[str, Any]:
        """What `replay` says of the deal, besides its scores."""


class View(Position, ABC):
    """What one seat knows of a deal. It never changes, and holds no hidden card and no seed."""

    def __hash__(self) -> int:
        return hash(self._states.tobytes())

    @property
    def seat(self) -> int:
        return int(self._state["viewer"])

    @property
    def hand(self) -> Hand:
        return Hand(self.game._cards.words(self._state["hands"][self.seat]))

    @property
    def open_hands(self) -> dict[int, list[str]]:
        """The other seats whose cards this one can see."""
        hands = enumerate(self._by_seat("hands"))
        return {seat: self.game._cards.words(hand) for seat, hand in hands if hand and seat != self.seat}

    @property
    def legal_moves(self) -> list[str]:
        """Empty unless this seat is to move."""
        return self._legal_words()

    def sample(self, rng: np.random.Generator | int | None = None, weights: Any = None) -> Deal:
        """A whole deal that fits this view. Every such layout of the cards is equally likely, but for `weights`.

        They have a row for each seat, one more for the skat or the stock, and a column for each card, in the order of
        `game.move_words`. A layout's chance is in proportion to the product of its unseen cards' weights.
        """
        if weights is not None:
            return self.game._deal_type(self.game, weighted_worlds(self, weights, key_from(rng), 1))
        worlds = copy_records(self._states)
        kernels.draw_worlds(self._states, new_sampler(), key_from(rng), worlds)
        return self.game._deal_type(self.game, worlds)

    def observation(self, encoding: str = "full") -> Array:
        """The view as one row of numbers, "full" or "compact", whose parts `game.observation_layout` names."""
        return Encoding(type(self.game), encoding).encode(self._states).observations[0]

    def to_json(self) -> str:
        """The view in words, for `game.view_from_json`."""
        return json.dumps({**VIEW_FORMAT.stamp(), **self._stored(seat=self.seat, cards=self._seen_cards())})

    def __repr__(self) -> str:
        moves = " ".join(self.moves) or "none"
        return f"<{type(self).__name__} seat {self.seat}; hand: {' '.join(self.hand)}; moves: {moves}>"

    @abstractmethod
    def _seen_cards(self) -> dict[str, Any]:
        """The cards that the seat was shown, under the keywords of the game's `view`."""
