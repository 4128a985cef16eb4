"""The help that a player has had in a deal, which its record notes."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from ..support.errors import InvalidInput, one_of, quoted, whole_number

HINT, UNDO, PLAY_OUT, TAKE_BACK, GIVE_UP = KINDS = ("hint", "undo", "play out", "take back", "give up")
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


def with_aid(aids: tuple[Aid, ...], aid: Aid) -> tuple[Aid, ...]:
    """Return the aids with one more. One that is repeated stands once, at its last place."""
    return (*(other for other in aids if other != aid), aid)


def read_aid(stored: Any, seats: int) -> Aid:
    """Check an entry of a record's `aids`."""
    if not isinstance(stored, Mapping):
        raise InvalidInput(f"each of the aids has a kind, a seat and moves, unlike {quoted(stored)}")
    return Aid(
        one_of("aid", stored.get("kind"), KINDS),
        whole_number("an aid's seat", stored.get("seat"), 0, seats - 1),
        whole_number("an aid's moves", stored.get("moves"), 0, _MOST_MOVES),
    )
