"""The options of a rule set: how they are declared, checked, and read from text."""

import dataclasses
import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from .errors import InvalidInput, quoted, switch

_YES_AND_NO = {"true": True, "on": True, "yes": True, "false": False, "off": False, "no": False}


class UnknownOption(InvalidInput, TypeError):
    """Also a TypeError, as any unknown keyword is."""


def choice(default: Any, *others: Any) -> Any:
    """An option with a few values."""
    return dataclasses.field(default=default, metadata={"choices": sorted((default, *others))})


def checked_choice(option: dataclasses.Field[Any], value: Any) -> Any:
    """The value of a switch or a `choice`. Other options are left for the game to check."""
    if isinstance(option.default, bool):
        return switch(option.name, value)
    choices: Sequence[Any] | None = option.metadata.get("choices")
    if choices is None:
        return value
    if isinstance(value, int | np.integer | str) and not isinstance(value, bool) and value in choices:
        return choices[choices.index(value)]
    raise InvalidInput(f"{option.name} must be one of {', '.join(map(str, choices))}, not {quoted(value)}")


def value_from_text(text: str) -> Any:
    """What a user means by the text after `name=`: a switch, a number, a list of numbers, or a word."""
    word = text.strip().lower()
    if word in _YES_AND_NO:
        return _YES_AND_NO[word]
    if word == "none":
        return None
    if re.fullmatch(r"-?\d{1,1000}", word):
        return int(word)
    if re.fullmatch(r"[\[(]?[\d,\s]{0,1000}[\])]?", word) and word:
        return [int(number) for number in re.findall(r"\d+", word)]
    return word
