"""The score keeper, for games that are played with real cards."""

import os
from collections.abc import Mapping, Sequence
from typing import Any

from ..games.ascenseur import keeper as ascenseur
from ..games.registry import game_class
from ..games.skat import keeper as skat
from ..model.sheet import ScoreSheet
from ..support.errors import InvalidInput
from ..support.files import FilePath

_KEEPERS = {"skat": skat.keep_score, "ascenseur": ascenseur.keep_score}


def read_sheet(game: str, path: FilePath, names: Sequence[str] | None = None, **options: Any) -> ScoreSheet:
    """The score sheet for a CSV file of typed results. Keywords are the game's options; the file gives `players`.

    `names` lists a Skat table clockwise, with the first dealer last, where the file has no dealer column.
    """
    return keep_score(game, path, names, options)


def keep_score(game: str, path: FilePath, names: Sequence[str] | None, options: Mapping[str, Any]) -> ScoreSheet:
    keeper = _KEEPERS[game_class(game).name]
    try:
        return keeper(path, options, names)
    except InvalidInput as error:
        is_about_a_row = str(error).startswith("row ")
        raise InvalidInput(f"{os.fspath(path)}, {error}") if is_about_a_row else error from None
