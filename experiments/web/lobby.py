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
        raise Refusal("ended", f"a match here has at most {MAX_DEALS} deals", n=MAX_DEALS)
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
    owner: str | None = None  # the host from whom another has taken over, and who alone may still delete the table
    held: str | None = None  # a card that loses a lone person's deal, and is shown but not yet played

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
        taken += [f"{bot} {number}" for bot in (*bots.games, "bot") for number in range(10)]  # the pages say "Bot 1"
        if name_key(name) in map(name_key, taken):
            raise Refusal("name_taken", "that name is taken at this table")
        if own is None and None not in self.seats:
            raise Refusal("full", "all seats are taken")
        self.seats[self.seats.index(None) if own is None else own] = Seat(key=key, name=name)

    def leave(self, key: str) -> None:
        """Free a person's seat. If they are the host, the next person is that from now on."""
        others = [seat.key for seat in self.seats if seat and seat.key and seat.key != key]
        if key == self.host:
            if not others:
                raise Refusal("invalid", "nobody else is there to be the host")
            self.host = others[0]
        self.seats = [None if seat and seat.key == key else seat for seat in self.seats]

    def fill(self, player: int | None, bot: str | None, bots: Bots, evicted: str | None = None) -> None:
        """Give a seat to a bot or free it. Without a player, do that for all free seats.

        A person must be named as the one to be `evicted`.
        """
        if player is not None and (player >= len(self.seats) or player == self.player_of(self.host)):
            raise Refusal("invalid", "there is no such seat, or it is the host's")
        if player is not None and (sitting := self.seats[player]) and sitting.key and sitting.name != evicted:
            raise Refusal("seat_taken", f"{sitting.name} has just sat down there", name=sitting.name)
        if bot is not None:
            bots.check(bot, self.game)
        for place, seat in enumerate(self.seats):
            if place == player or (player is None and seat is None):
                self.seats[place] = None if bot is None else Seat(bot=bot)

    def configure(self, name: str, rules: dict[str, Any], bots: Bots) -> None:
        """Take other rules. A smaller table loses its free seats first and then its bots, from the last."""
        game = checked_game(name, rules)
        seats = [
            None if seat and seat.bot and game.name not in bots.games.get(seat.bot, ()) else seat for seat in self.seats
        ]
        spare = [at for at, seat in enumerate(seats) if seat and seat.bot] + [at for at, x in enumerate(seats) if not x]
        if (excess := len(seats) - game.players) > len(spare):
            raise Refusal("too_many_people", f"more than {game.players} people are seated")
        dropped = spare[::-1][: max(excess, 0)]
        self.seats = [seat for at, seat in enumerate(seats) if at not in dropped] + [None] * -excess
        # An option that was asked for stays, although it is the default: that may change with the number of players.
        self.game, self.rules = game.name, game.options | {option: getattr(game, option) for option in rules}
