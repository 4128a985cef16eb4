"""A file of recorded games as a table."""

from __future__ import annotations

import os
import warnings
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np

from tricklab.simulator import BrokenRecord, Deal, InvalidInput, ReplayedGame, replay
from tricklab.simulator.model.internals import spec_of, states_of, statistics_of
from tricklab.simulator.support.files import FilePath, as_path

if TYPE_CHECKING:
    import pandas as pd

MAX_GAMES = 2_000_000


def recorded_deals(path: FilePath) -> Iterator[tuple[ReplayedGame, Deal] | BrokenRecord]:
    """Yield each game of a file with its deal, or what is wrong with its record."""
    for game in replay(path):
        try:
            yield game if isinstance(game, BrokenRecord) else (game, game.deal())
        except InvalidInput as error:
            yield BrokenRecord(game.line, str(error))


def intact_deals(path: FilePath) -> Iterator[tuple[ReplayedGame, Deal]]:
    """Yield each game of a file that can be read, and warn once of all that can't, and of results that differ."""
    first, broken, intact, differing, first_difference = None, 0, 0, 0, ""
    for found in recorded_deals(path):
        if isinstance(found, BrokenRecord):
            first, broken = first or found, broken + 1
        else:
            intact += 1
            if (game := found[0]).disagreement:
                differing, first_difference = (
                    differing + 1,
                    first_difference or f"line {game.line}: {game.disagreement}",
                )
            yield found
    if not intact:
        raise InvalidInput(f"{os.fspath(path)} holds no games" + (f": {first}" if first else ""))
    if broken:
        warnings.warn(f"{os.fspath(path)}: {broken:,} broken, and left out; the first is {first}", stacklevel=3)
    if differing:
        told = f"in {differing:,} our result differs from the record's; the first is {first_difference}"
        warnings.warn(f"{os.fspath(path)}: {told}", stacklevel=3)


def _as_recorded(row: dict[str, Any], summary: dict[str, Any]) -> dict[str, Any]:
    """The results of a Skat game that was resigned or cut short, which only its record can tell."""
    if "won" not in row:
        return {}
    score = summary["score"] if summary["ended"] != "unfinished" else None
    told = {name: summary[name] for name in ("points", "tricks")} | {"won": score > 0 if score else None}
    return told | ({"game": None} if row["game"] == "passed" else {})


def _row(game: ReplayedGame, deal: Deal) -> dict[str, Any]:
    rules = deal.game
    row = {"id": game.summary["id"], "line": game.line, "ended": game.summary["ended"]}
    row |= {f"player_{seat}": name for seat, name in enumerate(game.names or ())}
    for name, (value,) in statistics_of(rules).facts(states_of(deal)).items():
        row[name] = (
            statistics_of(rules).fact_labels[name][value] if name in statistics_of(rules).fact_labels else value.item()
        )
    if not deal.is_over:
        row |= _as_recorded(row, game.summary)
    if "score" in game.summary:
        row["score"] = game.summary["score"]
    row |= {f"score_{seat}": score if deal.is_over else None for seat, score in enumerate(deal.scores)}
    cards = spec_of(deal.game).dealt_cards(deal)
    row |= {f"hand_{seat}": hand for seat, hand in enumerate(cards.pop("hands"))}
    return row | cards | {"moves": " ".join(deal.moves), "disagreement": game.disagreement}


def _of_tournament(folder: FilePath) -> pd.DataFrame:
    from ..tournaments.run import load_tournament
    from ..tournaments.store import stored_config

    result, plan = load_tournament(folder), stored_config(as_path(folder)).plan
    if (result.matches or result.deals) * plan.rows_each > MAX_GAMES:
        raise InvalidInput(
            f"{os.fspath(folder)} has more than the limit of {MAX_GAMES:,} games: read its Parquet files"
        )
    games = result.games
    names = {f"player_{seat}": games[f"agent_{seat}"].astype(str) for seat in range(plan.game.seats)}
    is_passed = games["game"] == "passed" if "game" in games else False
    return games.assign(id=games.index, ended=np.where(is_passed, "passed", "played"), **names)


def _undecided(games: pd.DataFrame) -> pd.DataFrame:
    """Return the table in pandas' own types, in which a deal without a declarer is neither won nor lost."""
    games = games.convert_dtypes()
    return games.assign(won=games["won"].mask((games["declarer"] < 0).fillna(False))) if "won" in games else games


def load_archive(path: FilePath) -> pd.DataFrame:
    """Return a DataFrame with a row for each game of a file, and the columns of `TournamentResult.games`.

    Broken records are left out, with one warning. A second warning comes if the simulator scores any games differently
    from their records, and the column `disagreement` then says how.

    Args:
        path: A file of ISS or tricklab records, or a tournament's folder, with up to two million games.

    Raises:
        InvalidInput: The file can't be opened, or holds no game.
    """
    import pandas as pd

    if as_path(path).is_dir():
        return _undecided(_of_tournament(path))
    rows: list[dict[str, Any]] = []
    for game, deal in intact_deals(path):
        if len(rows) == MAX_GAMES:
            raise InvalidInput(f"{os.fspath(path)} has more than the limit of {MAX_GAMES:,} games: split it")
        rows.append(_row(game, deal))
    return _undecided(pd.DataFrame(rows))
