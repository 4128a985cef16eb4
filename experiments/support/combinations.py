"""The `[sweep]` table of a TOML file: every combination of some values."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import product
from typing import Any

from tricklab.simulator import InvalidInput
from tricklab.simulator.support.errors import quoted


def checked_table(name: str, value: Any) -> Mapping[str, Any]:
    """Return a value that is a table, or raise InvalidInput."""
    if not isinstance(value, Mapping):
        raise InvalidInput(f"{name} must be a table, not {quoted(value)}")
    return value


def merged(*parts: Mapping[str, Any], inner: Sequence[str] = ("rules",)) -> dict[str, Any]:
    """Return some tables as one, in which the later override the earlier. Their `inner` tables are merged likewise."""
    tables = {
        x: {name: value for part in parts for name, value in checked_table(x, part.get(x, {})).items()} for x in inner
    }
    return {name: value for part in parts for name, value in part.items()} | tables


def combinations_in(table: Any, inner: Sequence[str] = ("rules",)) -> Iterator[dict[str, Any]]:
    """Return each combination of a table of lists, which may have `inner` tables of lists too."""
    sweep = merged(checked_table("sweep", table), inner=inner)
    nested = [(x, name, values) for x in inner for name, values in sweep.pop(x).items()]
    for *_, name, values in (*sweep.items(), *nested):
        if not isinstance(values, list) or not values:
            raise InvalidInput(f"in a sweep, {name} must be a list of the values to try, not {quoted(values)}")
    choices = [[{name: value} for value in values] for name, values in sweep.items()]
    choices += [[{x: {name: value}} for value in values] for x, name, values in nested]
    return (merged(*chosen, inner=inner) for chosen in product(*choices))
