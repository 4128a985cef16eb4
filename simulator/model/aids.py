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
    """Something that a player did in a deal besides moving.

    Attributes:
        kind: "hint", "undo", "play out" where a bot took over, "take back" where it handed back, or "give up".
        seat: Of that player.
        moves: How many moves the deal had then. For an undo, how many it was taken back to.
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
        raise InvalidInput(f"each of the aids has a kind, a seat and moves, unlike {quoted(stored)}")
    return Aid(
        one_of("aid", stored.get("kind"), KINDS),
        whole_number("an aid's seat", stored.get("seat"), 0, seats - 1),
        whole_number("an aid's moves", stored.get("moves"), 0, _MOST_MOVES),
    )
