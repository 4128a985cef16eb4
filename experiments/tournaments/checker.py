"""Checks that an agent, above all an outside program, is fit for a tournament."""

from collections.abc import Iterator

from tricklab.agents import AgentError
from tricklab.simulator import Ascenseur, Game, Skat

from .run import tournament

_HOUSE_RULES = {name: True for name, value in vars(Skat()).items() if value is False}
_TABLES: dict[str, Game] = {
    "Skat": Skat(),
    "Skat for four with house rules": Skat(players=4, length=4, **_HOUSE_RULES),  # type: ignore[arg-type]
    "Ascenseur": Ascenseur(),
    "Ascenseur for seven with variants": Ascenseur(players=7, indian=True, must_trump=True, no_trump_at_max=True),
}
_DEALS = 6


def check_agent(spec: str) -> Iterator[tuple[str, str | None]]:
    """Each table, with what went wrong at it."""
    for name, game in _TABLES.items():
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
