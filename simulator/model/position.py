"""One deal in words: the whole `Deal`, a seat's `View` of it, and what both can tell."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from ..compiled.rng import key_from
from ..compiled.struct import Array, copy_records
from ..core import kernels
from ..core.state import HIDDEN, NOBODY
from ..drawing.table import draw_table
from ..support.errors import InvalidInput, whole_number
from ..support.files import FilePath, write_atomically
from ..support.formats import VIEW_FORMAT
from ..support.names import checked_names
from .aids import GIVE_UP, Aid
from .encoding import Encoding
from .hand import Hand
from .internals import batch_of, spec_of, states_of
from .moves import HIDDEN_WORD, code_in, legal_words, play_all, refusal
from .scenes import page_of, scene_of
from .symmetry import Symmetry
from .worlds import drawn_worlds, keys_of

if TYPE_CHECKING:
    from .batch import DealBatch
    from .game import Game

MAX_BATCH = 2_000_000
_FIRST_ROW = np.zeros(1, np.int64)


def seat_or_none(seat: int) -> int | None:
    """Turn compiled code's NOBODY into None."""
    return None if seat == NOBODY else int(seat)


class Position:
    """What everyone at the table knows. Positions come from a `Game`; their constructors are not public."""

    def __init__(self, game: Game, states: Array) -> None:
        self.game = game
        self._states = states  # an array of one state, which is what the kernels take

    @property
    def _state(self) -> Any:
        return self._states[0]

    def _field(self, name: str) -> int:
        """Return a number of the state. That is several times as quick as through NumPy's record."""
        return self._states[name].item()

    def __eq__(self, other: object) -> bool:
        same_game = isinstance(other, Position) and other.game == self.game
        return same_game and self._states.tobytes() == states_of(other).tobytes()  # type: ignore[arg-type]

    @property
    def seat_to_move(self) -> int | None:
        """The seat whose turn it is, or None when the deal is over."""
        return seat_or_none(self._field("to_move"))

    @property
    def is_over(self) -> bool:
        """Whether the deal has ended."""
        return self.seat_to_move is None

    @property
    def phase(self) -> str:
        """The kind of decision that is due, such as "bid", "bet" or "play"; "over" at the end."""
        return spec_of(self.game).phases[self._field("phase")]

    @property
    def history(self) -> list[tuple[int, str]]:
        """Every move so far, with its seat. In a view, a card that was laid down unseen is "??"."""
        moves, movers = np.zeros((2, self._field("turn")), np.int64)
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
        cards = self._states["moves"][0, (logged := self._field("logged")) - self._field("on_table") : logged]
        return [self.game.move_words[card] for card in cards.tolist()]

    @property
    def tricks(self) -> list[int]:
        """How many tricks each seat has taken."""
        return self._by_seat("tricks")

    @property
    def players(self) -> list[int]:
        """The number of the player at each seat, followed by those of the players who sit out.

        Players keep their numbers through a match, while their seats change from deal to deal.
        """
        return self._states["player_at"][0, : self.game.players].tolist()

    @property
    def standings(self) -> list[int]:
        """The match's totals before this deal, in the order of `players`."""
        return self._states["totals"][0, self.players].tolist()

    @property
    def deal_number(self) -> int:
        """The deal's number in its match, counted from 1. It is 1 for a deal that is not part of a match."""
        return self._field("number") + 1

    @property
    def deals_left(self) -> int:
        """How many deals of the match follow this one."""
        return self._field("length") - self.deal_number

    @property
    def symmetries(self) -> list[Symmetry]:
        """The renamings of the suits that change neither the play nor the score from here on, the identity first."""
        return [symmetry for symmetry in self.game.symmetries if symmetry.holds(self)[0]]

    def to_svg(self) -> str:
        """Return the picture that a notebook shows."""
        return draw_table(scene_of(self))

    _repr_svg_ = to_svg

    def _by_seat(self, name: str) -> list[int]:
        return self._states[name][0, : self.game.seats].tolist()


class Deal(Position):
    """A deal with all its cards. It is for whoever runs the game: agents get a `View`."""

    aids: tuple[Aid, ...] = ()
    """The hints, undos and the like that its players have had, in their order."""

    @property
    def hands(self) -> list[Hand]:
        """The cards that each seat holds now."""
        return [Hand(spec_of(self.game).deck.words(hand)) for hand in self._by_seat("hands")]

    @property
    def dealt_hands(self) -> list[Hand]:
        """The cards that each seat was dealt."""
        return [Hand(hand.split()) for hand in spec_of(self.game).dealt_cards(self)["hands"]]

    @property
    def scores(self) -> list[int]:
        """Each seat's score. All are 0 until the deal is over."""
        return table_scores(self)[: self.game.seats]

    def legal_moves(self) -> list[str]:
        """Return the moves that the seat to move may make, in words."""
        return legal_words(self)

    def play(self, move: str | int) -> None:
        """Make a move for the seat to move.

        Args:
            move: In words, such as "CJ", "h10" or "pass". `Game.move_code` says which numbers are moves too.

        Raises:
            IllegalMove: The rules forbid it now. The message says why and lists the legal moves, and the deal is
                unchanged.
        """
        code = code_in(self, move)
        if kernels.play(self._states, _FIRST_ROW, np.array([code])) != kernels.ALL_LEGAL:
            raise refusal(self, code)

    def give_up(self, seat: int) -> None:
        """End the deal as a loss for a seat, whether or not it is that seat's turn.

        Only a Skat declarer can give up, and only once the cards are being played.

        Raises:
            IllegalMove: This seat can't give up now.
        """
        spec_of(self.game).give_up(self, seat := whole_number("seat", seat, 0, self.game.seats - 1))
        self.aids = (*self.aids, Aid(GIVE_UP, seat, len(self.moves)))

    def view(self, seat: int) -> View:
        """Return what a seat knows of the deal now, and nothing else."""
        states = copy_records(self._states)
        kernels.turn_into_views(states, whole_number("seat", seat, 0, self.game.seats - 1))
        return spec_of(self.game).view_type(self.game, states)

    def before(self, number: int) -> Deal:
        """Return a copy of the deal as it stood before the move with this number. The first is number 1."""
        moves = self.moves
        earlier = spec_of(self.game).build_deal(
            spec_of(self.game).dealt_cards(self), spec_of(self.game).match_entry(self)
        )
        play_all(earlier, moves[: whole_number("the number of a move", number, 1, len(moves) + 1) - 1])
        return earlier

    def write_page(
        self, path: FilePath, names: Sequence[str] | None = None, notes: Mapping[int, str] | None = None
    ) -> None:
        """Write one HTML page that steps through the deal.

        Args:
            path: The file to write. It is replaced atomically, so it is never left half written.
            names: The players' names, by seat.
            notes: Remarks to show, as a mapping from the number of a move to its text. The first move is number 1.
        """
        if names is not None and len(names := checked_names(names)) != self.game.seats:
            raise InvalidInput(f"give {self.game.seats} names, one for each seat, not {len(names)}")
        last = len(self.moves)
        texts = {whole_number("a note's move", number, 1, last): str(note) for number, note in (notes or {}).items()}
        write_atomically(path, [page_of(self, names, texts).encode(errors="replace")])

    def copy(self) -> Self:
        """Return a deal that can be played on without changing this one."""
        twin = type(self)(self.game, copy_records(self._states))
        twin.aids = self.aids
        return twin

    __copy__ = copy

    def __repr__(self) -> str:
        hands = " | ".join(" ".join(hand) for hand in self.hands)
        return f"<{type(self).__name__} hands: {hands}; moves: {' '.join(self.moves) or 'none'}>"


class View(Position):
    """What one seat knows of a deal. It never changes, and holds no hidden card and no seed."""

    def __hash__(self) -> int:
        return hash(self._states.tobytes())

    @property
    def seat(self) -> int:
        """The seat whose view this is."""
        return self._field("viewer")

    @property
    def hand(self) -> Hand:
        """The cards that the seat holds now."""
        return Hand(spec_of(self.game).deck.words(self._state["hands"][self.seat]))

    @property
    def key(self) -> int:
        """A 64-bit hash that identifies the information set. Equal views have the same key, in every process."""
        return int(keys_of(self._states, self.seat)[0])

    @property
    def open_hands(self) -> dict[int, list[str]]:
        """The hands of other seats that this one can see, by seat."""
        hands = enumerate(self._by_seat("hands"))
        return {seat: spec_of(self.game).deck.words(hand) for seat, hand in hands if hand and seat != self.seat}

    @property
    def legal_moves(self) -> list[str]:
        """The moves that the seat may make, in words. Empty unless it is to move."""
        return legal_words(self)

    def sample(self, rng: np.random.Generator | int | None = None, weights: Any = None) -> Deal:
        """Draw a determinization, or *world*: a whole deal that fits all that this seat knows.

        Args:
            rng: A NumPy generator or a seed. If it is None, a random seed is used.
            weights: An array that says how likely each card is to lie in each place. It has a row for each seat and one
                more for the cards that nobody holds, and a column for each card in the order of `game.move_words`. The
                probability of a layout of the unseen cards is proportional to the product of their weights. By default
                every layout is equally likely.

        Raises:
            InvalidInput: The weights have another shape, or are 0 for every layout.

        Example:
            >>> from tricklab.simulator import Skat
            >>> view = Skat().deal(seed=1).view(0)
            >>> view.sample(rng=2).view(0) == view
            True
        """
        return spec_of(self.game).deal_type(self.game, drawn_worlds(self, weights, key_from(rng), 1))

    def sample_batch(self, worlds: int, rng: np.random.Generator | int | None = None, weights: Any = None) -> DealBatch:
        """Draw `worlds` determinizations at once, up to 2 million. The other arguments are those of `sample`."""
        wanted, key = whole_number("the number of worlds", worlds, 0, MAX_BATCH), key_from(rng)
        return batch_of(self.game, drawn_worlds(self, weights, key, wanted), key)

    def observation(self, encoding: str = "full") -> Array:
        """Return the view as a flat array of numbers, for use as a network's input.

        The encoding is "full", "compact", "extended" or "standings". docs/reference/observations.md describes each, and
        `game.observation_layout` names the parts of the array.
        """
        return Encoding(type(self.game), encoding).encode(self._states).observations[0]

    def to_json(self) -> str:
        """Return the view as JSON text, which `game.view_from_json` reads."""
        spec = spec_of(self.game)
        ending = {} if (seat := spec.given_up_by(self)) is None else {"given_up_by": seat}
        return json.dumps(
            VIEW_FORMAT.stamp() | stored_entries(self, seat=self.seat, cards=spec.seen_cards(self)) | ending
        )

    def __repr__(self) -> str:
        moves = " ".join(self.moves) or "none"
        return f"<{type(self).__name__} seat {self.seat}; hand: {' '.join(self.hand)}; moves: {moves}>"


def table_scores(deal: Deal) -> list[int]:
    """Return a deal's scores in the order of `deal.players`, so with those who sit out. All are 0 until it is over."""
    scores = np.zeros((1, deal.game.players), np.int64)
    if deal.is_over:
        kernels.write_scores(states_of(deal), scores)
    return scores[0].tolist()


def player_scores(deal: Deal) -> list[int]:
    """Return `table_scores` by player."""
    return [score for _, score in sorted(zip(deal.players, table_scores(deal), strict=True))]


def stored_entries(position: Position, **entries: Any) -> dict[str, Any]:
    """Return what the stored forms of a deal and a view share, with some more `entries`."""
    game = position.game
    stored = {"game": game.name, "rules": game.options, **entries, "moves": position.moves}
    match = spec_of(game).match_entry(position)
    is_lone = match == {"deal": 1, "deals": 1, "totals": [0] * game.players}
    return stored if is_lone else {**stored, "match": match}
