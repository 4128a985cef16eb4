"""The versions of what users store, and checks for reading it back."""

import difflib
import json
from collections.abc import Collection, Mapping
from typing import Any, NamedTuple, TypeVar

from .errors import InvalidInput, quoted
from .files import as_text

MAX_JSON_LENGTH = 100_000

_Value = TypeVar("_Value")
_TYPE_NAMES = {dict: "an object", list: "a list", int: "a whole number", str: "text"}


class Format(NamedTuple):
    """The name and the current version of a stored format."""

    name: str
    version: int

    def stamp(self) -> dict[str, Any]:
        """Return the entries that mark an object as being of this format."""
        return {"format": self.name, "version": self.version}


VIEW_FORMAT = Format("tricklab-view", 1)
DEAL_FORMAT = Format("tricklab-deal", 2)  # version 1 lacks only `aids`
MATCH_FORMAT = Format("tricklab-match", 1)


def parse_json(text: str, longest: int = MAX_JSON_LENGTH) -> dict[str, Any]:
    """Parse a JSON object of at most `longest` characters, or raise InvalidInput."""
    if not isinstance(text, str | bytes) or len(text) > longest:
        raise InvalidInput(f"expected JSON text of at most {longest:,} characters")
    try:
        stored = json.loads(text if isinstance(text, str) else as_text(text))
    except (ValueError, RecursionError) as error:
        raise InvalidInput(f"this is not valid JSON: {error}") from None
    if not isinstance(stored, dict):
        raise InvalidInput(f"expected a JSON object, not {quoted(stored)}")
    return stored


def check_format(stored: Mapping[str, Any], expected: Format) -> None:
    """Refuse an object that is of another format, or of a later version."""
    if stored.get("format") != expected.name:
        raise InvalidInput(f"expected the format {expected.name!r}, not {quoted(stored.get('format'))}")
    version = entry(stored, "version", int)
    if not 1 <= version <= expected.version:
        raise InvalidInput(
            f"this is version {quoted(version)} of {expected.name}, and this tricklab reads up to version "
            f"{expected.version}: upgrade tricklab"
        )


def check_keys(stored: Mapping[str, Any], ours: Collection[str], elsewhere: Mapping[str, str] | None = None) -> None:
    """Refuse a key that is nearly one of `ours` that is missing, or that belongs `elsewhere`. Others are ignored.

    `elsewhere` maps a key to the words for its right place.
    """
    places = dict(elsewhere or {})
    for key in (key for key in stored if key not in ours):
        word = key[:60].strip().lower()
        if word in places and word not in ours:
            raise InvalidInput(f"{quoted(key)} belongs {places[word]}")
        absent = [name for name in ours if name == word or stored.get(name) is None]
        if near := difflib.get_close_matches(word, absent, n=1, cutoff=0.75):
            raise InvalidInput(f"unknown key {quoted(key)} (did you mean {near[0]}?)")


def entry(stored: Mapping[str, Any], name: str, kind: type[_Value]) -> _Value:
    """Return a required entry of a JSON object, checked for its type."""
    if name not in stored:
        raise InvalidInput(f"{name!r} is missing")
    value = stored[name]
    if not isinstance(value, kind) or isinstance(value, bool):
        raise InvalidInput(f"{name!r} must be {_TYPE_NAMES[kind]}, not {quoted(value)}")
    return value
