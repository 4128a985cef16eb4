"""Players' names: checked, and compared as people would compare them."""

import unicodedata
from collections.abc import Sequence

from .errors import InvalidInput, quoted

MAX_NAME_LENGTH = 100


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
            raise InvalidInput(f"two players are named {quoted(name)}")
        seen.add(name_key(name))
    return tuple(name.strip() for name in names)
