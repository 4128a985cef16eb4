"""The score keeper, for games that are played with real cards."""

import os
from collections.abc import Mapping, Sequence
from typing import Any

from ..games.registry import GAMES, game_class
from ..model.sheet import ScoreSheet
from ..support.errors import InvalidInput
from ..support.files import FilePath


def read_sheet(game: str, path: FilePath, names: Sequence[str] | None = None, **options: Any) -> ScoreSheet:
    """Return the score sheet for a file of results that were typed.

    docs/reference/score-sheets.md describes such files.

    Args:
        game: "skat" or "ascenseur".
        path: A CSV, .xlsx or .ods file.
        names: For a Skat list without a dealer column, the players' names clockwise, with the first dealer last.
        **options: The options of the game's rules. The number of `players` is taken from the file.

    Raises:
        InvalidInput: A row can't be read, or the rules don't allow its result. The message names the row.
    """
    return keep_score(game, path, names, options)


def keep_score(game: str, path: FilePath, names: Sequence[str] | None, options: Mapping[str, Any]) -> ScoreSheet:
    """Like `read_sheet`, with the options as a mapping."""
    keeper = GAMES[game_class(game).name].keep_score
    if keeper is None:
        raise InvalidInput(f"{game} has no score keeper")
    try:
        return keeper(path, options, names)
    except InvalidInput as error:
        is_about_a_row = str(error).startswith("row ")
        raise InvalidInput(f"{os.fspath(path)}, {error}") if is_about_a_row else error from None
