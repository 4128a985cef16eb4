"""A whole match, a deal at a time."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from ..compiled.rng import root_key
from ..core import kernels
from ..drawing.scene import SheetRow
from ..support.errors import InvalidInput
from ..support.names import checked_names
from .internals import deals_of, narrator_of, spec_of, states_of
from .position import Deal, View, player_scores
from .sheet import ScoreSheet

if TYPE_CHECKING:
    from .game import Game


class Match:
    """A series of deals with running totals: a Skat list, or all the rounds of a game of Ascenseur.

    It comes from `Game.match`. Play `deal` to its end, and the next deal takes its place. Players are numbered
    clockwise and keep their numbers, while their seats change as the dealer does.

    Attributes:
        game: The rule set.
        seed: The seed of all the match's shuffles.
        names: The players' names, in the order of their numbers.

    Example:
        >>> from tricklab.simulator import Skat
        >>> match = Skat(length=2).match(seed=1)
        >>> while not match.is_over:
        ...     match.play("pass")
        >>> len(match.deals), match.totals
        (2, [0, 0, 0])
    """

    def __init__(self, game: Game, seed: int, names: Sequence[str] | None) -> None:
        self.game = game
        self.seed = seed
        if names is None:
            names = [chr(ord("A") + player) for player in range(game.players)]
        self.names = checked_names(names)
        if len(self.names) != game.players:
            raise InvalidInput(f"a table of {game.players} needs {game.players} names, not {len(self.names)}")
        self._deals: list[Deal] = []
        self._rows: list[SheetRow] = []  # of the first deals; a finished one never changes

    @property
    def deal(self) -> Deal:
        """The deal in progress; once the match is over, the last one."""
        if not self._deals or (self._deals[-1].is_over and self._deals[-1].deals_left):
            self._deals.append(_next_deal(self))
        return self._deals[-1]

    @property
    def deals(self) -> list[Deal]:
        """The deals that are finished."""
        return self._deals[:] if self._deals and self._deals[-1].is_over else self._deals[:-1]

    @property
    def is_over(self) -> bool:
        """Whether the last deal is over."""
        return self.deal.is_over

    @property
    def player_to_move(self) -> int | None:
        """The player whose turn it is, or None once the match is over."""
        seat = self.deal.seat_to_move
        return None if seat is None else self.deal.players[seat]

    def legal_moves(self) -> list[str]:
        """Return the moves that the player to move may make, in words."""
        return self.deal.legal_moves()

    def play(self, move: str | int) -> None:
        """Make a move in the deal in progress, as `Deal.play` does."""
        self.deal.play(move)

    def view(self, player: int) -> View:
        """Return what a player knows of the deal in progress.

        Raises:
            InvalidInput: The player sits this deal out.
        """
        playing = self.deal.players[: self.game.seats]
        if player not in playing:
            raise InvalidInput(f"player {player!r} has no cards in this deal; players {sorted(playing)} have")
        return self.deal.view(playing.index(player))

    @property
    def totals(self) -> list[int]:
        """Each player's total over the finished deals."""
        before = spec_of(self.deal.game).match_entry(self.deal)["totals"]
        return [total + score for total, score in zip(before, player_scores(self.deal), strict=True)]

    @property
    def winners(self) -> list[int]:
        """The players with the highest total, once the match is over."""
        return [self.names.index(name) for name in self.sheet.winners]

    @property
    def sheet(self) -> ScoreSheet:
        """The score sheet of the finished deals."""
        new = self.deals[len(self._rows) :]
        self._rows = [*self._rows, *(narrator_of(self.game).sheet_row(deal, self.names) for deal in new)]
        return ScoreSheet(self.names, self._rows, self.is_over)

    def copy(self) -> Match:
        """Return a match that can be played on without changing this one."""
        twin = Match(self.game, self.seed, self.names)
        deals_of(twin).extend(deal.copy() for deal in self._deals)
        return twin

    __copy__ = copy

    def __repr__(self) -> str:
        return f"<Match of {self.game!r}: {len(self.deals)} of {self.game.match_length} deals, {self.totals}>"

    def _repr_html_(self) -> str:
        return self.sheet.to_html()


def names_by_seat(match: Match, deal: Deal) -> list[str]:
    """Return the names of the players at the seats of one of a match's deals."""
    return [match.names[player] for player in deal.players[: match.game.seats]]


def append_deal(match: Match, deal: Deal) -> None:
    """Go on with a recorded deal in place of the one that the match's seed would give."""
    deals, spec = deals_of(match), spec_of(match.game)
    if deal.game != match.game or (deals and not deals[-1].is_over):
        raise InvalidInput("this deal has other rules than its match, or follows an unfinished deal")
    if spec.match_entry(deal) != (due := spec.match_entry(_next_deal(match))):
        raise InvalidInput(f"this deal does not follow on from the last: its match entry should be {due}")
    deals.append(deal)


def _next_deal(match: Match) -> Deal:
    deals, spec = deals_of(match), spec_of(match.game)
    template = spec.template(len(deals), match.game.match_length)
    states = np.empty_like(template)
    kernels.deal(states, template, root_key(match.seed, "cards"), np.zeros(1, np.int64), len(deals))
    if deals:
        kernels.continue_matches(states, states_of(deals[-1]))
    return spec.deal_type(match.game, states)
