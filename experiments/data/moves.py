"""Recorded games as a table with a row for each move."""

from __future__ import annotations

import os
from collections import Counter
from typing import TYPE_CHECKING, Any

import numpy as np

from tricklab.simulator import InvalidInput
from tricklab.simulator.model.internals import spec_of
from tricklab.simulator.model.moves import legal_masks
from tricklab.simulator.support.files import FilePath

from .unrolling import Unrolled, unrolled, warn_of_skipped

if TYPE_CHECKING:
    import pandas as pd

MAX_MOVES = 20_000_000


def _columns(part: Unrolled) -> dict[str, Any]:
    states, phases = part.states, np.array(spec_of(part.game).phases, object)[part.states["phase"]]
    return {
        "deal": part.deals,
        "id": np.array([found.id for found in part.games], object)[part.owners],
        "number": states["turn"] + 1,
        "seat": part.seats,
        "player": part.players,
        "phase": phases,
        "trick": np.where(phases == "play", states["tricks"].sum(axis=1) + 1, np.nan),
        "move": np.array(part.game.move_words, object)[part.moves],
        "choices": np.count_nonzero(legal_masks(part.game, part.views), axis=1),
        "score": part.of_movers("scores", np.float64),
    }


def load_moves(source: FilePath) -> pd.DataFrame:
    """Return a row for each move of some recorded games. Records that can't be used are left out, with one warning.

    Args:
        source: A file of ISS or tricklab records, or a tournament's folder, with up to 20 million moves.

    Returns:
        A DataFrame. `deal` is the deal's number as `decisions` counts it, and `id` is that of its record. The `move`
        has its `number` in the deal, counted from 1, its `phase`, its `trick` if it is in the card play, and the number
        of legal `choices` that there were. `seat` and `player` say who made it, and `score` is their score in that
        deal. Where a bot moved for a person, the player is "stand-in".

    Raises:
        InvalidInput: The source can't be opened, holds no game, or is too large.
    """
    import pandas as pd

    skipped, frames, rows = Counter[str](), [], 0
    for part in unrolled(source, skipped):
        if (rows := rows + len(part.moves)) > MAX_MOVES:
            raise InvalidInput(
                f"{os.fspath(source)} has over {MAX_MOVES:,} moves: split it, or stream it with decisions()"
            )
        frames.append(pd.DataFrame(_columns(part)))
    warn_of_skipped(source, skipped)
    return pd.concat(frames, ignore_index=True).convert_dtypes()
