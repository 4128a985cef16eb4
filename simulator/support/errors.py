"""What bad input raises, and checks that several kinds of input share."""

import difflib
from collections.abc import Iterable, Sequence
from numbers import Integral, Real
from typing import Any, Self

import numpy as np

from .phrases import Phrase

_INT64 = np.dtype(np.int64)


class InvalidInput(ValueError):
    """Input that tricklab refuses. The message names the cause, and is fit to show to a user."""

    @classmethod
    def coded(cls, code: str, message: str, /, **values: Any) -> Self:
        """Return an error with a `code` and `values`, from which the web pages word it in the user's language."""
        return cls(Phrase(message, code, **values))


class IllegalMove(InvalidInput):
    """A move that the rules don't allow at this point."""


class UnknownMove(IllegalMove):
    """Words that are no move of this game at any point."""


def quoted(value: object) -> str:
    """A user's value for a message: escaped, and cut if it is long."""
    try:
        text = repr(value)
    except (ValueError, RecursionError):  # a number of thousands of digits, or a list nested as deep
        return f"a huge {type(value).__name__}"
    return text if len(text) <= 60 else f"{text[:57]}..."


def unknown(what: str, given: object, choices: Iterable[str]) -> str:
    """The message for a name that is not among the choices."""
    names = list(choices)
    close = difflib.get_close_matches(given[:60] if isinstance(given, str) else quoted(given), names, n=1)
    hint = f" (did you mean {close[0]}?)" if close else ""
    return f"unknown {what} {quoted(given)}{hint}; choose from {', '.join(names)}"


def one_of(name: str, value: object, choices: Sequence[str]) -> str:
    """Return `value` if it is among the choices, or raise InvalidInput."""
    if not isinstance(value, str) or value not in choices:
        raise InvalidInput(unknown(name, value, choices))
    return value


def whole_number(name: str, value: object, low: int, high: int) -> int:
    """Return `value` as an int if it is one from `low` to `high`, or raise InvalidInput."""
    if isinstance(value, bool) or not isinstance(value, Integral) or not low <= int(value) <= high:
        message = f"{name} must be a whole number from {low:,} to {high:,}, not {quoted(value)}"
        raise InvalidInput.coded("range", message, low=low, high=high)
    return int(value)


def switch(name: str, value: object) -> bool:
    """Return `value` as a bool if it is one, or 0 or 1. Text is refused, since "false" would count as true."""
    if isinstance(value, Integral | np.bool_) and value in (0, 1):
        return bool(value)
    raise InvalidInput(f"{name} must be true or false, not {quoted(value)}")


def real_number(name: str, value: object, low: float, high: float) -> float:
    """Return `value` as a float if it is a number from `low` to `high`, or raise InvalidInput."""
    if isinstance(value, bool) or not isinstance(value, Real) or not (low <= value <= high):  # type: ignore[operator]
        raise InvalidInput(f"{name} must be a number from {low:,} to {high:,}, not {quoted(value)}")
    return float(value)


def whole_numbers(name: str, values: Any) -> np.ndarray[Any, Any]:
    """Return `values` as a contiguous array of int64 if they are a flat list of integers, or raise InvalidInput."""
    array = np.asarray(values)
    if array.dtype is _INT64 and array.ndim == 1 and array.flags.carray:
        return array
    if array.ndim != 1 or (array.size and array.dtype.kind not in "iu"):
        raise InvalidInput(f"{name} must be a flat list of whole numbers, not {quoted(values)}")
    return np.array(array, np.int64)
