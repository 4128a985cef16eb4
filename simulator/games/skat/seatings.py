"""Who sits at the table of a typed Skat list, and in which order."""

from collections import Counter
from collections.abc import Sequence
from itertools import combinations

from ...support.errors import InvalidInput, quoted
from ...support.names import checked_names, differ_in_accents, distinct_names, find_name, looks_misspelt, name_key
from ...support.typed_table import TypedRow
from .layouts import Layout

ASK_FOR_NAMES = "give the names (--players) clockwise, with the first dealer last"


def seatings(layout: Layout) -> list[tuple[Sequence[str], bool]]:
    """Return the players in each order that they may sit in, and whether it is an order at all."""
    rows = [row for row in layout.table.rows if not row.is_total]
    typed = [
        name.strip()
        for row in rows
        for name in (row.text("dealer"), *row.text("player").split(" + "))
        if name.strip("- ")
    ]
    headed = distinct_names(name for name, _ in layout.own)
    if "player" in layout.columns:  # any other column of numbers might be anything
        headed = headed if set(map(name_key, typed)) <= set(map(name_key, headed)) else []
    if rows and rows[0].text("dealer"):
        if headed and len(headed) >= 3:
            with rows[0].blamed():
                after = find_name(rows[0].text("dealer"), headed) + 1
            return [(checked_names(headed[after:] + headed[:after]), True)]
        return [(_names_from_dealers(rows, typed), True)]
    if len(headed) >= 3:  # on a German list the first player deals first, but tables differ
        turns = [checked_names(headed[after:] + headed[:after]) for after in range(1, len(headed) + 1)]
        return [*((names, True) for names in turns), (turns[-1], False)]
    names = distinct_names(typed)
    for first, second in combinations(names[:20], 2):
        _check_spelling(first, second, typed, rows)
    if not 3 <= len(names) <= 6:
        raise InvalidInput(f"Skat is for 3 to 6, and the list names {len(names)}: {ASK_FOR_NAMES}")
    layout.table.notes.append(f"the list names no dealers, so the table is taken to be its {len(names)} declarers")
    return [(checked_names(names), False)]


def _names_from_dealers(rows: Sequence[TypedRow], typed: Sequence[str]) -> Sequence[str]:
    """The deal goes round the table, so the first round's dealers are the players in their order."""
    dealers: list[str] = []
    for row in rows[:8]:
        if not row.text("dealer") or len(distinct_names([*dealers, row.text("dealer")])) == len(dealers):
            break
        if len(dealers) >= 3:
            _check_spelling(dealers[0], row.text("dealer"), typed, rows)
        if sum(map(bool, row.raw)) == 1 and typed.count(row.text("dealer")) == 1:
            raise InvalidInput(
                f"row {row.number} holds only {quoted(row.text('dealer'))}: take it out, or if that is a player, "
                f"{ASK_FOR_NAMES}"
            )
        dealers.append(row.text("dealer"))
    # Early in a list, the one player who has not yet dealt can only be the next.
    waiting = [
        name
        for name in distinct_names([*dealers, *typed])[len(dealers) :]
        if not any(looks_misspelt(name, x) for x in dealers)
    ]
    if len(dealers) == len(rows) and len(waiting) == 1:
        dealers += waiting
    if not 3 <= len(dealers) <= 6:
        raise InvalidInput(
            f"Skat is for 3 to 6, and the dealer column doesn't show who they are: "
            f"fill it in for a whole round, or {ASK_FOR_NAMES}"
        )
    return checked_names([*dealers[1:], dealers[0]])


def _check_spelling(first: str, second: str, typed: Sequence[str], rows: Sequence[TypedRow]) -> None:
    """Refuse two names that would be two players, if they differ only in accents, or a little and one stands once."""
    counts = Counter(map(name_key, typed))
    rare, usual = sorted((second, first), key=lambda name: counts[name_key(name)])
    if differ_in_accents(rare, usual) or (counts[name_key(rare)] == 1 and looks_misspelt(rare, usual)):
        row = next(row for row in rows if any(rare in cell for cell in row.raw))
        raise InvalidInput(
            f"row {row.number}: is {quoted(rare)} a slip for {quoted(usual)}? If they are two people, {ASK_FOR_NAMES}"
        )
