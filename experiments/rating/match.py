"""What each player's cards were worth in one match, and what they made of them."""

import math
from typing import NamedTuple

import numpy as np

from tricklab.simulator import Game, Match
from tricklab.simulator.compiled.struct import join_records
from tricklab.simulator.core.kernels import typical_scores
from tricklab.simulator.model.position import player_scores
from tricklab.simulator.model.script import script_of

from ..tournaments.ratings import NORMAL_QUANTILE
from .games import MODELS, model_of
from .model import centred
from .reading import is_aided

_STEPS_IN_A_MARGIN = 8
_QUIET_DEAL = 0.4  # of a typical score: the spread of one more deal, so that a quiet match doesn't look certain


class Share(NamedTuple):
    """A player's total less the table's average, in two rounded parts."""

    cards: int  # what a usual player scores with these cards in these seats
    play: int  # the rest


class MatchLuck(NamedTuple):
    """The totals of a match. They tell nothing of any one deal.

    Attributes:
        shares: By player.
        margin: The size that `play` stays below in 19 matches of 20 between equal players.
        aided: The number of deals with a hint, an undo or a stand-in, which count like the others.
    """

    shares: list[Share]
    margin: int
    aided: int


def _step_below(size: float) -> int:
    """Return the largest of 1, 2, 5, 10, 20, 50 and so on that is no larger than a size, or else 1."""
    power = 10 ** math.floor(math.log10(max(size, 1)))
    return max(factor * power for factor in (1, 2, 5) if factor * power <= max(size, 1))


def match_luck(match: Match) -> MatchLuck | None:
    """Return the luck of a match, or None before it is over and for a game whose cards can't be valued."""
    game, deals = match.game, match.deals
    if not match.is_over or game.name not in MODELS:
        return None
    starts = join_records([script_of(deal).start for deal in deals])
    values = np.pad(model_of(game).values(game, starts), ((0, 0), (0, game.players - game.seats)))
    seats = np.argsort([deal.players for deal in deals], axis=1)
    cards = centred(np.take_along_axis(values, seats, axis=1))
    play = centred(np.array([player_scores(deal) for deal in deals])) - cards
    variance = (play**2).mean(axis=1).sum() + (_QUIET_DEAL * typical_scores(starts).mean()) ** 2
    margin = NORMAL_QUANTILE * math.sqrt(variance)
    step = _step_below(margin / _STEPS_IN_A_MARGIN)
    totals = zip(cards.sum(axis=0).tolist(), play.sum(axis=0).tolist(), strict=True)
    shares = [Share(*(step * round(part / step) for part in parts)) for parts in totals]
    return MatchLuck(shares, step * math.ceil(margin / step), sum(map(is_aided, deals)))


def compile_match_luck(game: Game) -> None:
    """Compile the kernels that `match_luck` runs, or load them from the cache."""
    if game.name in MODELS:
        starts = script_of(game.match(0).deal).start
        model_of(game).values(game, starts)
        typical_scores(starts)
