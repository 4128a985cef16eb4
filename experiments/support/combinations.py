"""The `[sweep]` table of a TOML file: every combination of some values."""

from collections.abc import Iterator, Mapping
from itertools import product
from typing import Any

from tricklab.simulator import InvalidInput
from tricklab.simulator.support.errors import quoted


def checked_table(name: str, value: Any) -> Mapping[str, Any]:
    """Return a value that is a table, or raise InvalidInput."""
    if not isinstance(value, Mapping):
        raise InvalidInput(f"{name} must be a table, not {quoted(value)}")
    return value


def merged(*parts: Mapping[str, Any]) -> dict[str, Any]:
    """Return some tables as one, in which the later override the earlier. Their `rules` are merged likewise."""
    rules = {name: value for part in parts for name, value in checked_table("rules", part.get("rules", {})).items()}
    return {name: value for part in parts for name, value in part.items()} | {"rules": rules}


def combinations_in(table: Any) -> Iterator[dict[str, Any]]:
    """Return each combination of a table of lists, which may have such a table of `rules` too."""
    sweep = merged(checked_table("sweep", table))
    rules = sweep.pop("rules")
    for name, values in (*sweep.items(), *rules.items()):
        if not isinstance(values, list) or not values:
            raise InvalidInput(f"in a sweep, {name} must be a list of the values to try, not {quoted(values)}")
    choices = [[{name: value} for value in values] for name, values in sweep.items()]
    choices += [[{"rules": {name: value}} for value in values] for name, values in rules.items()]
    return (merged(*chosen) for chosen in product(*choices))
