"""The ratings in a tournament's folder. Every agent has held the same cards there, so no luck is left to take out."""

import warnings

from tricklab.simulator import InvalidInput
from tricklab.simulator.support.files import FilePath
from tricklab.simulator.support.names import find_name

from ..tournaments.run import load_tournament
from .result import PLAYER_COLUMNS, Ratings, pair_row


def rate_tournament(folder: FilePath, game: str | None, against: str | None) -> Ratings:
    """Return a tournament's own ratings and pairs, for which a deal with all its tables is one observation."""
    with warnings.catch_warnings(record=True, action="always") as caught:
        result = load_tournament(folder)
    if game not in (None, result.game.name):
        raise InvalidInput(f"{folder} holds a tournament of {result.game.name}, not of {game}")
    rated = list(result.ratings[["agent", "rating", "low", "high"]].itertuples(index=False))
    players = [dict(zip(PLAYER_COLUMNS, (x[0], result.deals, *x[1:], *x[1:], 1, True), strict=True)) for x in rated]
    names = [name for name, *_ in rated]
    chosen, pairs = None if against is None else names[find_name(against, names)], []
    for a, b, diff, low, high in result.pairs[["a", "b", "diff", "low", "high"]].itertuples(index=False):
        if chosen == a:
            pairs.append(pair_row(b, a, (-diff, -high, -low), result.deals))
        elif chosen in (None, b):
            pairs.append(pair_row(a, b, (diff, low, high), result.deals))
    remarks = ["Duplicate seating has cancelled the luck already, so rating and raw are the same."]
    remarks += [str(warning.message) for warning in caught]
    return Ratings(result.game.name, result.deals, players, pairs, is_duplicate=True, remarks=remarks)
