"""What a browser may send: the bodies of its posts, and the commands on its WebSocket."""

import unicodedata
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from .limits import MAX_NAME_LENGTH

_UNPRINTABLE = ("Cc", "Cs", "Zl", "Zp")
_REVERSING = set("\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069")  # they would turn the text around them


def _tidy_name(name: str) -> str:
    name = " ".join(name.split())
    is_printable = not any(unicodedata.category(letter) in _UNPRINTABLE or letter in _REVERSING for letter in name)
    is_visible = any(unicodedata.category(letter)[0] in "LNPS" for letter in name)
    if not is_printable or not is_visible or len(name) > MAX_NAME_LENGTH:
        raise ValueError(f"a name must be 1 to {MAX_NAME_LENGTH} printable characters")
    return name


def complaint(errors: Any) -> str:
    """Return the first of pydantic's errors, in a line."""
    first = errors[0]
    place = ".".join(str(part) for part in first["loc"] if part != "body")[:80] or "the body"
    if first["type"] == "json_invalid":
        return f"this is not valid JSON: {first['ctx']['error']}"
    return f"{place}: {first['msg'].removeprefix('Value error, ')[:200]}"


Name = Annotated[str, AfterValidator(_tidy_name)]
Index = Annotated[int, Field(ge=0, le=10**6)]
Token = Annotated[str, Field(pattern=r"^[\w-]{22,64}$")]


class Body(BaseModel):
    """A JSON object with no other keys than its own."""

    model_config = ConfigDict(extra="forbid", strict=True)


class NewTable(Body):
    """A lobby, or with `bots` a match against them that begins at once."""

    game: str
    name: Name
    rules: dict[str, Any] | None = None
    bots: str | None = None


class NewCounter(Body):
    """A score counter. The names go clockwise, with the first dealer last."""

    game: str
    names: list[Name]
    rules: dict[str, Any] = {}


class Hello(Body):
    """A connection's first message. Without a token it is given one."""

    token: Token | None = None


class PrivateLink(Body):
    """Whose link a QR code is to hold."""

    token: Token


class Command(Body):
    """Any later message. One that is sent again with the same `id` counts once."""

    id: Annotated[str, Field(max_length=32)]


class Plain(Command):
    """A command that needs no more words."""

    type: Literal[
        "leave",
        "take_over",
        "start",
        "rematch",
        "hint",
        "cost",
        "give_up",
        "play_out",
        "take_back",
        "end",
        "go_on",
        "remove",
        "ping",
    ]


class Join(Command):
    """Take a free seat in a lobby, or change one's name there."""

    type: Literal["join"]
    name: Name


class Configure(Command):
    """Set a lobby's game and rules, and with them its number of seats; or a counter's rules."""

    type: Literal["configure"]
    game: str
    rules: dict[str, Any]


class Fill(Command):
    """Give a lobby's seat to a bot, or free it. Without a `player` it means all free seats.

    A person loses their seat only to a command that has their `name`, and so not to one from a stale page.
    """

    type: Literal["fill"]
    player: Index | None = None
    name: str | None = None
    bot: str | None


class Move(Command):
    """Make a move, or lay several cards down. `step` is that of the state that it answers."""

    type: Literal["move"]
    step: Index
    moves: Annotated[list[str], Field(max_length=10)]


class AtStep(Command):
    """Take one's last move back, or "accept" the card that loses the deal. Sent twice, it does no more than once."""

    type: Literal["undo", "accept"]
    step: Index


class Next(Command):
    """Leave the result of the deal with this number."""

    type: Literal["next"]
    number: Index


class HandOver(Command):
    """Let a bot play for an absent person until they take their seat back."""

    type: Literal["hand_over"]
    player: Index


class Rename(Command):
    """Give a player of a counter another name."""

    type: Literal["rename"]
    player: Index
    name: Name


class Change(Body):
    """Some `entries` of a counter in place of the `count` from `at` on."""

    at: Index
    count: Index = 0
    entries: list[Any]


class Enter(Command):
    """Make changes to a counter, all or none. They come in order, and each counts its place in the list as it was."""

    type: Literal["enter"]
    step: Index
    changes: Annotated[list[Change], Field(min_length=1)]


class Preview(Command):
    """Ask what an entry would score at a place of a counter."""

    type: Literal["preview"]
    step: Index
    at: Index
    entry: Any


AnyCommand = Annotated[
    Plain | Join | Configure | Fill | Move | AtStep | Next | HandOver | Rename | Enter | Preview,
    Field(discriminator="type"),
]
