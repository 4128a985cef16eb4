"""Experiment files: a tournament, several, or a sweep over rules and agents, in TOML."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from tricklab.agents.core.names import with_options
from tricklab.simulator import InvalidInput
from tricklab.simulator.games.registry import game_class
from tricklab.simulator.support.errors import unknown
from tricklab.simulator.support.files import FilePath, read_toml
from tricklab.simulator.support.formats import Format, check_format

from ..support.combinations import checked_table, combinations_in, merged
from .result import TournamentResult
from .run import EXECUTION_KEYWORDS, KEYWORDS, check_tournament, tournament

EXPERIMENT_FORMAT = Format("tricklab-experiment", 1)
MAX_TOURNAMENTS = 1000
_INNER = "rules", "search"
_SETTINGS = (*_INNER, *(name for name in KEYWORDS if name not in EXECUTION_KEYWORDS))


def _swept(settings: dict[str, Any]) -> Iterator[dict[str, Any]]:
    return (merged(settings, chosen, inner=_INNER) for chosen in combinations_in(settings.pop("sweep", {}), _INNER))


def _arguments(settings: dict[str, Any]) -> dict[str, Any]:
    for name in settings:
        if name not in _SETTINGS:
            raise InvalidInput(unknown("setting", name, [*_SETTINGS, "sweep", "tournament"]))
    for name in ("game", "agents"):
        if name not in settings:
            raise InvalidInput(f"{name} is missing")
    arguments = settings | {"game": game_class(settings["game"])(**settings["rules"])}
    del arguments["rules"], arguments["search"]
    if settings["search"]:
        if not isinstance(agents := settings["agents"], list) or not agents or not isinstance(agents[0], str):
            raise InvalidInput("search holds settings for the first of the agents, so agents must be a list of names")
        arguments["agents"] = [with_options(agents[0], settings["search"]), *agents[1:]]
    check_tournament(**arguments)
    return arguments


def read_experiment(path: FilePath) -> list[dict[str, Any]]:
    """The arguments of each tournament. All are checked before any is played."""
    content = read_toml(path)
    try:
        stamp = {name: content.pop(name, usual) for name, usual in EXPERIMENT_FORMAT.stamp().items()}
        check_format(stamp, EXPERIMENT_FORMAT)
        listed = content.pop("tournament", [{}])
        tables = [checked_table("tournament", table) for table in (listed if isinstance(listed, list) else [listed])]
        found = list(
            islice((x for table in tables for x in _swept(merged(content, table, inner=_INNER))), MAX_TOURNAMENTS + 1)
        )
        if not 0 < len(found) <= MAX_TOURNAMENTS:
            raise InvalidInput(f"it must describe from 1 to {MAX_TOURNAMENTS:,} tournaments")
        return [_arguments(settings) for settings in found]
    except InvalidInput as error:
        raise InvalidInput(f"{path}: {error}") from None


def run_experiment(
    path: FilePath,
    *,
    out: FilePath | None = None,
    workers: int | None = None,
    cluster: Any = None,
    progress: bool = True,
) -> list[TournamentResult]:
    """Play the tournaments of an experiment file, and return their results in order.

    Args:
        path: A TOML file, as docs/how-to/tournaments.md describes. Its agents may be programs, so it must be trusted.
        out: A folder in which each tournament is stored, in a subfolder numbered from 1. By default nothing is stored.
        workers: The number of threads or processes; by default one for each core.
        cluster: A Dask client, or its scheduler's address, to play on.
        progress: Whether to show a progress bar in a terminal.

    Raises:
        InvalidInput: Any of the tournaments would be refused. None is played then.
    """
    return list(results_of(path, out, workers=workers, cluster=cluster, progress=progress))


def results_of(path: FilePath, out: FilePath | None, **how: Any) -> Iterator[TournamentResult]:
    """Like `run_experiment`, but yield each result as soon as it is there."""
    for number, arguments in enumerate(read_experiment(path), 1):
        yield tournament(**arguments, out=None if out is None else Path(out, str(number)), **how)
