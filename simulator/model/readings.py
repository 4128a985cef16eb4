"""Chooses between the ways in which a typed sheet can be read, and refuses to guess."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from ..support.errors import InvalidInput
from ..support.typed_table import as_number
from .sheet import ScoreSheet


class Reading(NamedTuple):
    """One way of understanding a sheet."""

    meaning: str  # as in "running totals"
    remedy: str  # how to say so in the sheet, as in "head them 'Anna total' and so on"
    score: Callable[[], ScoreSheet]  # raises InvalidInput if a row doesn't fit


def in_doubt(subject: str, *readings: tuple[str, str]) -> InvalidInput:
    """Return the refusal of a sheet that may be read in two ways. Each is given by its meaning and its remedy."""
    (first, one_remedy), (second, other_remedy) = readings
    return InvalidInput(
        f"{subject} may hold {first} or {second}, and the totals differ. "
        f"For {first}, {one_remedy}; for {second}, {other_remedy}"
    )


def only_sheet(subject: str, readings: Iterable[Reading]) -> ScoreSheet:
    """Return the sheet of the readings that every row fits, if they agree on the totals.

    If none fits, raise the complaint of the one that got furthest.
    """
    fitting, errors = [], []
    for reading in readings:
        try:
            fitting.append((reading, reading.score()))
        except InvalidInput as error:
            errors.append(error)
    if not fitting:
        raise max(errors, key=lambda error: as_number(str(error).removeprefix("row ").split()[0].strip(",:")) or 0)
    (first, sheet), *others = fitting
    for other in (reading for reading, found in others if found.totals != sheet.totals):
        raise in_doubt(subject, first[:2], other[:2])
    return min((found for _, found in fitting), key=lambda found: len(found.differences))
