"""The help that a player has had in a deal, which its record notes."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from ..support.errors import InvalidInput, one_of, quoted, whole_number

HINT, UNDO, PLAY_OUT, TAKE_BACK, GIVE_UP = KINDS = ("hint", "undo", "play out", "take back", "give up")
STAND_IN = "stand-in"
"""The player to whom a move is credited if a bot made it for a person."""
MAX_AIDS = 500  # in a deal, whose record has to fit on a line
_MOST_MOVES = 10_000


class Aid(NamedTuple):
    """A note in a deal's record of something that a player did besides moving, such as asking for a hint.

    Attributes:
        kind: "hint", "undo", "give up", "play out" if the player handed their seat to a bot, or "take back" if they
            took it back from the bot.
        seat: The seat of that player.
        moves: How many moves had been made in the deal at that time. For an undo, how many were left after it.
    """

    kind: str
    seat: int
    moves: int


def stand_in_moves(aids: Sequence[Aid], movers: Sequence[int]) -> set[int]:
    """Return the indices of a deal's moves that a bot made for a person. `movers` has the seat of each move."""
    found: set[int] = set()
    for kind, seat, moves in aids:
        later = {at for at in range(moves, len(movers)) if movers[at] == seat}
        if kind == PLAY_OUT:
            found |= later
        elif kind in (TAKE_BACK, UNDO):
            found -= later
    return found


def read_aid(stored: Any, seats: int) -> Aid:
    """Check an entry of a record's `aids`."""
    if not isinstance(stored, Mapping):
        raise InvalidInput(f"each of the aids must be an object with kind, seat and moves, not {quoted(stored)}")
    return Aid(
        one_of("aid", stored.get("kind"), KINDS),
        whole_number("an aid's seat", stored.get("seat"), 0, seats - 1),
        whole_number("an aid's moves", stored.get("moves"), 0, _MOST_MOVES),
    )
