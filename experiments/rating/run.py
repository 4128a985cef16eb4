"""`rate`: from a file of games to everybody's rating."""

import os
from collections.abc import Mapping
from itertools import pairwise

import numpy as np

from tricklab.agents import Agent
from tricklab.simulator import InvalidInput
from tricklab.simulator.games.registry import game_class
from tricklab.simulator.support.files import FilePath, as_path
from tricklab.simulator.support.names import find_name

from ..support.terminal import progress_bar, status_line
from .fit import Fit
from .ledger import Ledger
from .moves import MoveLuck
from .reading import Reader, count_lines
from .result import PLAYER_COLUMNS, Ratings, Rows, pair_row


def rate(
    source: FilePath,
    *,
    policies: Mapping[str, str | Agent] | None = None,
    against: str | None = None,
    game: str | None = None,
    progress: bool = False,
) -> Ratings:
    """Rate everybody in some recorded games, with the luck of the cards taken out.

    Args:
        source: A file of ISS records or of tricklab's own, or a tournament's folder.
        policies: A mapping from players' names to the agents that played under them, for any bots among the players.
            The luck of the moves that such an agent drew at random is then taken out too.
        against: The player to compare all others with. By default each is compared with the next best.
        game: "skat" or "ascenseur", for a file that has both. By default it is the game of the first record.
        progress: Whether to show a progress bar. The file's lines are counted first for it.

    Raises:
        InvalidInput: The source has no finished deal, a name is not in it, or a policy did not make the recorded moves.
    """
    game = None if game is None else game_class(game).name
    if as_path(source).is_dir():
        from .duplicate import rate_tournament

        if policies:
            raise InvalidInput("a tournament's duplicate seating has cancelled the luck already: give no policy")
        return rate_tournament(source, game, against)
    reader, moves = Reader(source, game), MoveLuck(policies or {})
    with Ledger() as plain, Ledger() as aided:
        with status_line(progress) as tell:
            lines = count_lines(source, lambda seen: tell(0, f"counting the lines: {seen:,}")) if progress else 0
        with progress_bar("Rating", lines, lines > 0) as advance:
            done = 0
            for has_aids, deals in reader.batches():
                if has_aids:
                    aided.add(deals)
                else:
                    plain.add(deals, moves.of(deals, plain.key))
                advance(max(deals[-1].id - done, 0))
                done = max(deals[-1].id, done)
        if reader.game is None or not plain.deals + aided.deals:
            cause = f" ({reader.first_broken})" if reader.first_broken else ""
            raise InvalidInput(f"{os.fspath(source)} holds no finished deal{f' of {game}' * bool(game)}{cause}")
        moves.check(plain.names + aided.names)
        players, pairs = _tables(plain, against)
        remarks = [f"The first broken record: {reader.first_broken}"] * bool(reader.first_broken)
        kept_apart = _tables(aided, None)[0]
        return Ratings(reader.game, plain.deals, players, pairs, kept_apart, False, dict(reader.left_out), remarks)


def _tables(ledger: Ledger, against: str | None) -> tuple[Rows, Rows]:
    """Return the rows of the players and of the comparisons. Only players of one group can be compared."""
    if not ledger.deals:
        return [], []
    fit, names = Fit(ledger), ledger.names
    order = np.lexsort((-fit.corrected.ratings.round(9), ~fit.is_regular, fit.groups)).tolist()
    players = [
        (names[x], int(fit.deals[x]), *fit.raw.interval(x), *fit.corrected.interval(x), int(fit.groups[x]) + 1, regular)
        for x, regular in zip(order, fit.is_regular[order].tolist(), strict=True)
    ]
    if against is None:
        pairs = list(pairwise(player for player in order if fit.is_regular[player]))
    else:
        chosen = find_name(against, names)
        pairs = [(player, chosen) for player in order if player != chosen]
    return [dict(zip(PLAYER_COLUMNS, row, strict=True)) for row in players], [
        pair_row(names[a], names[b], fit.corrected.interval(a, b), int(fit.deals[[a, b]].min()))
        for a, b in pairs
        if fit.groups[a] == fit.groups[b]
    ]
