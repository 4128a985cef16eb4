"""Checks that an agent, above all an outside program, is fit for a tournament."""

from collections.abc import Iterator

from tricklab.agents import AgentError
from tricklab.simulator.games.registry import GAMES

from .run import tournament

_DEALS = 6


def check_agent(spec: str) -> Iterator[tuple[str, str | None]]:
    """Each table, with what went wrong at it."""
    tables = {
        f"{entry.kind.__name__} {words}".strip(): entry.kind(**options)
        for entry in GAMES.values()
        for words, options in {"": {}, **entry.unusual_rules}.items()
    }
    for name, game in tables.items():
        try:
            first, second = (tournament(game, [spec, "random"], _DEALS, workers=1, progress=False) for _ in range(2))
        except AgentError as error:
            yield name, str(error)
            continue
        yield (
            name,
            None
            if first.games.equals(second.games)
            else "its moves don't repeat: draw its random numbers from the seed",
        )
