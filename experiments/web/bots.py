"""The bots that a server offers, and the threads on which they and its analyses think."""

import asyncio
import logging
import re
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache
from typing import TypeVar

from tricklab.agents import Agent, load_agent
from tricklab.agents.loading import build_agent
from tricklab.agents.neural.levels import LEVELS
from tricklab.simulator import Game, InvalidInput, load_game
from tricklab.simulator.support.errors import quoted, unknown

from ..support.workers import available_cores
from .games import FACES
from .limits import Limits, Refusal

_NAMED = re.compile(r"(\w[\w-]{0,19})=(.+)", re.DOTALL)
_Value = TypeVar("_Value")


class Workers:
    """Threads for one kind of work, so that no other kind waits behind it."""

    def __init__(self, threads: int, most_waiting: int) -> None:
        self._pool, self._most_waiting, self._waiting = ThreadPoolExecutor(threads), most_waiting, 0

    async def run(self, work: Callable[[], _Value]) -> _Value:
        """Do some work outside the event loop."""
        return await asyncio.get_running_loop().run_in_executor(self._pool, work)

    async def offer(self, work: Callable[[], _Value]) -> _Value:
        """Like `run`, for work that anyone may ask for: it is refused while too much of it waits."""
        if self._waiting >= self._most_waiting:
            raise Refusal("busy", f"{self._most_waiting} such requests are waiting already: try again soon", 429)
        self._waiting += 1
        try:
            return await self.run(work)
        finally:
            self._waiting -= 1

    def close(self) -> None:
        """Drop the work that waits."""
        self._pool.shutdown(wait=False, cancel_futures=True)


class Bots:
    """The three levels, and the operator's own agents. A request names one of these, and never what it stands for.

    Args:
        agents: Each as NAME=SPEC.
    """

    def __init__(self, agents: Sequence[str], limits: Limits) -> None:
        self._specs: dict[str, str] = {level: level for level in LEVELS}
        for agent in agents:
            if not (named := _NAMED.fullmatch(agent)):
                raise InvalidInput(f"write --agent NAME=SPEC, with a name of up to 20 letters, not {quoted(agent)}")
            if named[1] in self._specs:
                raise InvalidInput(f"two bots are named {named[1]}")
            self._specs[named[1]] = named[2]
        self._load = lru_cache(maxsize=256)(lambda name, game: load_agent(self._specs[name], game))
        self.games = {name: self._games_of(name) for name in self._specs}
        self._workers = {
            name: Workers(available_cores() if build_agent(spec).thread_safe else 1, limits.waiting_jobs)
            for name, spec in self._specs.items()
        }
        # A hint takes up to a second and an analysis several, while scoring a sheet or a replay is quick.
        self.stand_ins, self.sums, self.hints, self.analyses = self._others = [
            Workers(threads, limits.waiting_jobs) for threads in (1, 1, available_cores(), 1)
        ]

    def check(self, name: str, game: str) -> str:
        """Return a bot's name if it is offered for a game, or raise a Refusal."""
        if game not in self.games.get(name, ()):
            raise Refusal("bot", unknown(f"agent for {game}", name, (x for x in self.games if game in self.games[x])))
        return name

    def workers(self, name: str | None) -> Workers:
        """Return the threads on which a bot thinks, or for any other name those of the bots that stand in."""
        return self._workers.get(name or "", self.stand_ins)

    def load(self, name: str, game: Game) -> Agent:
        """Return a bot that is ready for a rule set. Call it on the bot's own `workers`."""
        self.check(name, game.name)
        try:
            return self._load(name, game)
        except InvalidInput as error:  # its words may name the operator's files
            logging.getLogger(__package__).warning("%s", error)
            raise Refusal("bot", f"{name} can't play under these rules") from None

    def close(self) -> None:
        """End all threads."""
        for workers in (*self._workers.values(), *self._others):
            workers.close()

    def _games_of(self, name: str) -> list[str]:
        """Load a bot for each game, which also compiles it. One that plays none is the operator's mistake."""
        games, complaint = [], None
        for game in FACES:
            try:
                self._load(name, load_game(game))
                games.append(game)
            except InvalidInput as error:
                complaint = error
        if complaint and not games:
            raise complaint
        return games
