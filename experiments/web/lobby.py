"""Who sits at a table, and under which rules: all that can be changed until its match begins."""

from typing import Any

from pydantic import BaseModel

from tricklab.simulator import Game
from tricklab.simulator.support.errors import one_of
from tricklab.simulator.support.names import name_key

from .bots import Bots
from .games import FACES
from .limits import MAX_DEALS, Refusal
from .room import RoomState


def checked_game(name: str, rules: dict[str, Any]) -> Game:
    """Return the rule set that a request asks for."""
    game = FACES[one_of("game", name, list(FACES))].kind(**rules)
    if game.match_length > MAX_DEALS:
        raise Refusal("invalid", f"a match here has at most {MAX_DEALS} deals")
    return game


class Seat(BaseModel):
    """A place at the table that is taken: by a person, who has a `key` and a `name`, or by a `bot`."""

    key: str | None = None
    name: str | None = None
    bot: str | None = None
    is_away: bool = False  # a bot plays for them
    seen: int = 0  # the finished deals whose results they have left


class TableState(RoomState):
    """What is stored of a table, besides its matches. The methods change its lobby, or raise a Refusal."""

    seats: list[Seat | None]  # by player
    matches: int = 0  # that have begun
    is_in_lobby: bool = True

    @property
    def rule_set(self) -> Game:
        """The game with its rules."""
        return checked_game(self.game, self.rules)

    @property
    def names(self) -> list[str | None]:
        """By player. A record keeps only names, so a bot's says what plays, as in "medium 2"."""
        numbers = iter(range(1, len(self.seats) + 1))
        return [(f"{seat.bot} {next(numbers)}" if seat.bot else seat.name) if seat else None for seat in self.seats]

    def player_of(self, key: str) -> int | None:
        """Return the player whom a visitor is, if any."""
        return next((player for player, seat in enumerate(self.seats) if seat and seat.key == key), None)

    def join(self, key: str, name: str, bots: Bots) -> None:
        """Give a person the first free seat, or else a new name."""
        own = self.player_of(key)
        taken = [seat.name for player, seat in enumerate(self.seats) if seat and seat.name and player != own]
        taken += [f"{bot} {number}" for bot in bots.games for number in range(10)]
        if name_key(name) in map(name_key, taken):
            raise Refusal("name_taken", "that name is taken at this table")
        if own is None and None not in self.seats:
            raise Refusal("full", "all seats are taken")
        self.seats[self.seats.index(None) if own is None else own] = Seat(key=key, name=name)

    def fill(self, player: int | None, bot: str | None, bots: Bots) -> None:
        """Give a seat to a bot or free it. Without a player, do that for all free seats."""
        if player is not None and (player >= len(self.seats) or player == self.player_of(self.host)):
            raise Refusal("invalid", "there is no such seat, or it is the host's")
        if bot is not None:
            bots.check(bot, self.game)
        for place, seat in enumerate(self.seats):
            if place == player or (player is None and seat is None):
                self.seats[place] = None if bot is None else Seat(bot=bot)

    def configure(self, game: Game, bots: Bots) -> None:
        """Take other rules. A smaller table loses its free seats first and then its bots, from the last."""
        seats = [
            None if seat and seat.bot and game.name not in bots.games.get(seat.bot, ()) else seat for seat in self.seats
        ]
        spare = [at for at, seat in enumerate(seats) if seat and seat.bot] + [at for at, x in enumerate(seats) if not x]
        if (excess := len(seats) - game.players) > len(spare):
            raise Refusal("too_many_people", f"more than {game.players} people are seated")
        dropped = spare[::-1][: max(excess, 0)]
        self.seats = [seat for at, seat in enumerate(seats) if at not in dropped] + [None] * -excess
        self.game, self.rules = game.name, game.options
