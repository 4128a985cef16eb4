"""The client at one of the server's tables: getting ready, playing, and leaving."""

import copy
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from tricklab.simulator import InvalidInput
from tricklab.simulator.games.skat.iss_seat import IssSeat

_MOVES_TAG = re.compile(r"MV\[([^]]*)\]")
_NAMES, _BLOCK = 4, 10  # a `state` has so many names, and then so many words for each place
_HARMLESS = ("_game_not_started", "_game_finished", "_not_allowed_when_playing", "_game_in_progress")
_MOST_REFUSALS = 2  # of one move


class Place(NamedTuple):
    """A player at the table."""

    total: int
    is_ready: bool


class Turn(NamedTuple):
    """A move that is due. `seat` is a copy, for another thread to think on."""

    game: "_Game"
    seat: IssSeat
    clock: float  # 0 if the move is to be the quick agent's


@dataclass
class _Game:
    seat: IssSeat
    clock: float
    asked_at: int = -1  # the turn for which a move has been asked
    refusals: int = 0  # at that turn
    is_given_up: bool = False


def _seconds(word: str) -> float:
    return float(word) if re.fullmatch(r"[0-9]{1,6}(\.[0-9]+)?", word) else 0.0


class Table:
    """Takes the server's messages about a table, and answers them.

    Args:
        you: The client's name at this table, which may differ from its login.
        send: Sends the words of a command for this table.
        warn: Is given our own words, and the server's.
    """

    def __init__(self, name: str, you: str, send: Callable[..., None], warn: Callable[[str, str], None]) -> None:
        self.name, self.you, self.send, self._warn = name, you, send, warn
        self.places: dict[str, Place] = {}
        self.has_free_seat = self.is_running = False
        self._game: _Game | None = None
        self._is_getting_ready = False

    @property
    def is_playing(self) -> bool:
        """Whether the client has cards in a game that has not ended."""
        return self._game is not None

    def take(self, kind: str, words: Sequence[str]) -> None:
        """Take a message. One that is unknown or malformed is skipped."""
        try:
            match kind, words:
                case "state", [seats, *rest] if len(rest) > _NAMES * (1 + _BLOCK):
                    self._take_state(seats, rest[_NAMES:])
                case "start", [_, _, _, _, _, _, _, *rest]:
                    self._start(words[1:7], " ".join(rest))
                case "play", [who, move, *clocks] if self._game:
                    self._game.seat.take(who, move)
                    self._game.clock = _seconds(clocks[self._game.seat.seat]) if len(clocks) == 3 else self._game.clock
                case "end", _:
                    self._game, self.is_running = None, False
                case "error", _ if not any(reason in words for reason in _HARMLESS):
                    self._take_error(words)
        except InvalidInput as error:
            self._give_up(str(error))

    def get_ready(self) -> None:
        """`ready` toggles, so it is sent only if the server has the client as not ready, and never twice for that."""
        own = self.places.get(self.you)
        if own and not own.is_ready and not self.is_running and not self._is_getting_ready:
            self._is_getting_ready = True
            self.send("ready")

    def turn(self) -> Turn | None:
        """Return the move that is due, once for each turn."""
        if (game := self._game) is None or game.is_given_up or game.asked_at == game.seat.turn:
            return None
        game.asked_at = game.seat.turn
        try:
            if game.seat.view() is not None:
                return Turn(game, copy.deepcopy(game.seat), 0.0 if game.refusals else game.clock)
        except InvalidInput as error:
            self._give_up(str(error))
        game.refusals = 0
        return None

    def play(self, turn: Turn, move: str) -> None:
        """Send a move, unless the game has gone on or ended while it was being found."""
        if (game := turn.game) is self._game and not game.seat.is_over and game.seat.turn == turn.seat.turn:
            self.send("play", move)

    def _take_state(self, seats: str, words: Sequence[str]) -> None:
        blocks = [words[at : at + _BLOCK] for at in range(0, _NAMES * _BLOCK, _BLOCK)]
        self.places = {
            name: Place(int(total) if re.fullmatch(r"-?[0-9]{1,9}", total) else 0, ready not in ("0", "false"))
            for name, _, _, _, _, total, _, _, _, ready in blocks
            if name != "."
        }
        self.is_running, self.has_free_seat = words[_NAMES * _BLOCK] == "true", str(len(self.places)) != seats
        self._is_getting_ready &= not self.is_running and not self.places.get(self.you, Place(0, False)).is_ready

    def _start(self, names_and_clocks: Sequence[str], record: str) -> None:
        """On a return the record has the game so far. The dealer of four is told all cards, and follows none."""
        names, self._game, self.is_running, self._is_getting_ready = list(names_and_clocks[::2]), None, True, False
        if self.you in names:
            seat = names.index(self.you)
            self._game = game = _Game(IssSeat(seat), _seconds(names_and_clocks[2 * seat + 1]))
            tokens = (found[1] if (found := _MOVES_TAG.search(record)) else "").split()
            for who, move in zip(tokens[::2], tokens[1::2], strict=False):
                game.seat.take(who, move)

    def _take_error(self, words: Sequence[str]) -> None:
        self._warn("the server has refused a command", " ".join(words))
        if (game := self._game) is not None and game.seat.view() is not None:
            game.asked_at, game.refusals = -1, game.refusals + 1
            if game.refusals > _MOST_REFUSALS:
                self._give_up("its moves are refused")

    def _give_up(self, why: str) -> None:
        """Resign, so that the others needn't wait for the clock."""
        if self._game is not None and not self._game.is_given_up:
            self._game.is_given_up = True
            self._warn("the client can't follow this game, and resigns it", why)
            self.send("play", "RE")
