"""The title of a score sheet that a `ScoreKeeper` wrote. It holds the rules and the names, so no flags are needed."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from ..support.errors import InvalidInput, quoted
from ..support.formats import Format, check_format, entry, parse_json

SHEET_FORMAT = Format("tricklab-sheet", 2)  # version 1 has no penalties, changes of players or formulas


def stamp_of(game: str, names: Sequence[str], options: Mapping[str, Any]) -> str:
    """Return the title's text."""
    return json.dumps(SHEET_FORMAT.stamp() | {"game": game, "rules": dict(options), "names": list(names)})


def read_stamp(titles: Sequence[str], game: str) -> tuple[dict[str, Any], list[str] | None]:
    """Return the options and the names from the cells above a header, if one of those is such a title."""
    if not (title := next((cell for cell in titles if "{" in cell and SHEET_FORMAT.name in cell), None)):
        return {}, None
    try:
        check_format(stored := parse_json(title), SHEET_FORMAT)
        if stored.get("game") != game:
            raise InvalidInput(f"this is a sheet of {quoted(stored.get('game'))}, not of {game}")
        return entry(stored, "rules", dict), entry(stored, "names", list)
    except InvalidInput as error:
        raise InvalidInput(f"the title with the rules can't be used: {error}") from None
