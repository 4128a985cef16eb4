"""Who sits where: in a new match, or in one that was saved."""

import re
from collections.abc import Mapping, Sequence
from itertools import count, cycle
from pathlib import Path
from typing import Any, NamedTuple

from tricklab.agents import Agent, load_agent
from tricklab.agents.loading import built_in_agents
from tricklab.simulator import Game, InvalidInput, Match, read_records
from tricklab.simulator.support.errors import quoted

_USUAL_LEVEL, _USUAL_NAME = "medium", "You"


class Seating(NamedTuple):
    """A match, its bots, and the file that it is kept in."""

    match: Match
    bots: dict[int, Agent]  # by player
    file: Path


def _saved_match(file: Path) -> Match | None:
    if not file.exists():
        return None
    records = read_records(file)
    match = next(records, None)
    if not isinstance(match, Match) or next(records, None) is not None:
        raise InvalidInput(f"{file} holds something other than one match: choose another file with --save")
    return match


def usual_file(game: str) -> Path:
    """Return the first default file that is free, or holds an unfinished match."""
    files = (Path(f"{game}-match{f'-{number}' * (number > 1)}.jsonl") for number in count(1))
    return next(file for file in files if (match := _saved_match(file)) is None or not match.is_over)


def _as_bots_name(name: str) -> re.Match[str] | None:
    """A record keeps only names, so a bot's name says what plays. Only a built-in one is loaded on a file's word."""
    return re.fullmatch(rf"({'|'.join(built_in_agents())}|bot) \d", name)


def _names(game: Game, people: Sequence[str], levels: Sequence[str]) -> list[str]:
    free = game.players - len(people)
    if free < 0 or len(levels) > max(free, 1):
        raise InvalidInput(
            f"a table of {game.players} has no room for so many people and bots: --rule players=N sets its size"
        )
    for name in filter(_as_bots_name, map(str.strip, people)):
        raise InvalidInput(f"{quoted(name)} is a name for a bot: choose another")
    kinds = (level if level in built_in_agents() else "bot" for level in cycle(levels or [_USUAL_LEVEL]))
    return [*people, *(f"{kind} {number}" for number, kind in zip(range(1, free + 1), kinds, strict=False))]


def seat_everyone(
    kind: type[Game],
    options: Mapping[str, Any],
    people: Sequence[str],
    levels: Sequence[str],
    seed: int | None,
    file: Path,
) -> Seating:
    """Begin a match, or go on with a saved one. Whatever is asked for must then agree with it."""
    game = kind(**options)
    match = _saved_match(file) or game.match(seed, _names(game, people or [_USUAL_NAME], levels))
    kinds = {player: bot[1] for player, name in enumerate(match.names) if (bot := _as_bots_name(name))}
    seated = [name for player, name in enumerate(match.names) if player not in kinds]
    if type(match.game) is not kind:
        raise InvalidInput(f"{file} holds a match of {match.game.name}, not of {kind.name}")
    for what, asked, found in (
        ("the rules", options and game, match.game),
        ("the seed", seed, match.seed),
        ("the people", [name.strip() for name in people], seated),
        ("the players", levels and _names(match.game, seated, levels), list(match.names)),
    ):
        if (asked or asked == 0) and asked != found:
            remedy = "leave that out to go on with it, or begin another with --save"
            raise InvalidInput(f"the match in {file} has {what} {found!r}, not {asked!r}: {remedy}")
    if "bot" in kinds.values() and not levels:
        raise InvalidInput(f"the match in {file} was begun with bots of your own: name them again with --level")
    specs = dict(zip(kinds, cycle(levels), strict=False)) if levels else kinds
    return Seating(match, {player: load_agent(spec, match.game) for player, spec in specs.items()}, file)
