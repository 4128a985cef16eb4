"""Compares the scores that a sheet has written down with ours."""

from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple


class Written(NamedTuple):
    """A number in one player's column."""

    row: int  # in the file
    deal: int  # from 0: the deal that it stands beside, or the last before a row of totals
    value: int
    is_total: bool  # in a row of totals


def differences(name: str, written: Sequence[Written], *readings: Sequence[int]) -> list[tuple[int, str]]:
    """Return the row and a message for each number in a player's column that is not ours.

    `readings` are the player's scores by deal, in each way that a sheet may count them. The column may hold those or
    their running totals, and is taken the way that fits best. A slip in a running total is reported once.
    """
    found = (_compared(name, written, scores, is_running) for scores in readings for is_running in (False, True))
    return min(found, key=len)


def _compared(name: str, written: Sequence[Written], scores: Sequence[int], is_running: bool) -> list[tuple[int, str]]:
    totals, found, offset = [0, *accumulate(scores)], [], 0
    for row, deal, value, is_total in written:
        is_sum = is_running or is_total
        ours = totals[deal + 1] if is_sum else scores[deal]
        if value != ours and (is_total or value != ours + offset * is_running):
            found.append((row, f"the sheet gives {name} {'a total of ' * is_sum}{value}, and the rules give {ours}"))
        offset = value - ours
    return found


def in_order(found: Sequence[tuple[int, str]]) -> list[str]:
    """Return differences as messages, by their rows."""
    return [f"row {row}: {message}" for row, message in sorted(found, key=lambda item: item[0])]
