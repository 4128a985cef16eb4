"""Players' names: checked, and compared as people would compare them."""

import difflib
import re
import unicodedata
from collections.abc import Iterable, Sequence

from .errors import InvalidInput, quoted, unknown

MAX_NAME_LENGTH = 100
_UMLAUTS = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue"})


def name_key(name: str) -> str:
    """Return the form in which names are compared: without regard to case, spacing or the coding of accents."""
    return unicodedata.normalize("NFC", " ".join(name.split())).casefold()


def checked_names(names: Sequence[str]) -> tuple[str, ...]:
    """Return players' names without outer spaces, if they are printable and all different."""
    if isinstance(names, str) or not isinstance(names, Sequence):
        raise InvalidInput(f"names must be a list of the players' names, not {quoted(names)}")
    seen = set()
    for name in names:
        is_text = isinstance(name, str) and all(unicodedata.category(c) not in ("Cc", "Cs") for c in name)
        if not is_text or not 0 < len(name.strip()) <= MAX_NAME_LENGTH:
            raise InvalidInput(f"a name must be 1 to {MAX_NAME_LENGTH} printable characters, not {quoted(name)}")
        if name_key(name) in seen:
            raise InvalidInput.coded("same_name", f"two players are named {quoted(name)}", name=name)
        seen.add(name_key(name))
    return tuple(name.strip() for name in names)


def find_name(typed: str, names: Sequence[str]) -> int:
    """Return the index of the player who is meant. Accents may be left out, where that leaves no doubt."""
    for key in (name_key, _without_accents):
        if len(found := [player for player, name in enumerate(names) if key(name) == key(typed)]) == 1:
            return found[0]
    raise InvalidInput.coded("unknown_player", unknown("player", typed, names), name=typed[:MAX_NAME_LENGTH])


def distinct_names(typed: Iterable[str]) -> list[str]:
    """Return each player's first spelling, in order."""
    first: dict[str, str] = {}
    for name in filter(None, typed):
        first.setdefault(name_key(name), name)
    return list(first.values())


def looks_misspelt(name: str, other: str) -> bool:
    """Tell whether two names differ by no more than a slip of the pen. "Anna 1" and "Anna 2" are two people."""
    first, second = _without_accents(name), _without_accents(other)
    is_numbered = re.findall(r"\d+", first) != re.findall(r"\d+", second)
    return not is_numbered and difflib.SequenceMatcher(None, first, second).ratio() >= 0.66


def differ_in_accents(name: str, other: str) -> bool:
    """Tell whether two names are one but for their accents, as Chloé and Chloe or Jörg and Joerg are."""
    first, second = ({_without_accents(x), _without_accents(name_key(x).translate(_UMLAUTS))} for x in (name, other))
    return bool(first & second)


def _without_accents(name: str) -> str:
    return "".join(
        letter for letter in unicodedata.normalize("NFKD", name_key(name)) if not unicodedata.combining(letter)
    )
