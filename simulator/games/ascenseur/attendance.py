"""Who is at the table in each round of a typed Ascenseur sheet."""

from collections.abc import Sequence
from itertools import takewhile

from ...support.typed_table import DASHES, TypedRow, as_number
from .layouts import Round, is_out


def has_result(row: TypedRow) -> bool:
    """Tell whether a player's cells say how their round went."""
    return any(row.text(name) for name in (["tricks"] if "tricks" in row.cells else ["score", "total"]))


def absences(rounds: Sequence[Round], players: int) -> list[set[int]]:
    """Return for each round the players who are not in it.

    A word such as "out" says so anywhere. Blank cells say so only from the first round on or up to the last, and only
    where the rest of the sheet shows that a blank is not how it writes 0.
    """
    absent = [{player for player, row in found.own.items() if is_out(row.text("bet"))} for found in rounds]
    finished = len(rounds) - (bool(rounds) and not any(map(has_result, rounds[-1].own.values())))
    played = [row for found in rounds[:finished] for row in found.own.values() if row.text("bet")]
    if not any(as_number(row.text(x)) == 0 or row.text(x) in DASHES for row in played for x in ("bet", "tricks")):
        return absent
    writes_every_cell = all(has_result(row) or is_out(row.text("bet")) for row in played)
    for player in range(players):
        cells = [found.own.get(player) or TypedRow(0) for found in rounds]
        is_blank = [
            player in out or not (x.text("bet") or x.text("tricks")) for x, out in zip(cells, absent, strict=True)
        ]
        if all(is_blank):
            continue
        first = list(takewhile(is_blank.__getitem__, range(finished)))
        last = list(takewhile(is_blank.__getitem__, reversed(range(len(rounds)))))
        gone = [number for number in last if number < finished and player not in absent[number]]
        # One round is little to go by, and a last row that is missing may be yet to be typed.
        is_late = len(first) > 1 or writes_every_cell
        has_left = len(gone) > 1 or (bool(gone) and writes_every_cell and player in rounds[gone[0]].own)
        for number in first * is_late + last * has_left:
            absent[number].add(player)
    return absent
