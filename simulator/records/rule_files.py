"""A game's options from a TOML file, and from texts such as "kontra=true"."""

import os
from collections.abc import Iterable, Mapping
from typing import Any

from ..games.registry import GAMES, game_class
from ..model.game import Game
from ..support.errors import InvalidInput, quoted
from ..support.files import FilePath, read_toml
from ..support.options import value_from_text


def load_game(name: str, file: FilePath | None = None, **options: Any) -> Game:
    """Return a rule set by its game's name.

    Args:
        name: "skat" or "ascenseur".
        file: A TOML file of options.
        **options: Options of the game's rules. They override those in the file.

    Raises:
        InvalidInput: The game or an option is unknown, or the file can't be read.

    Example:
        >>> load_game("ascenseur", players=5)
        Ascenseur(players=5)
    """
    return game_class(name)(**read_options(name, file) | options)


def read_options(game: str, file: FilePath | None, assignments: Iterable[str] = ()) -> dict[str, Any]:
    """The options in a rule file, overridden by texts such as "kontra=true"; a bare "kontra" means the same."""
    options = {} if file is None else _read_rule_file(game_class(game).name, file)
    parts = (assignment.partition("=") for assignment in assignments)
    return options | _by_option({name.strip(): value_from_text(text) if has else True for name, has, text in parts})


def _by_option(typed: Mapping[str, Any]) -> dict[str, Any]:
    """Return the entries under our spelling of their names, and refuse two spellings of one."""
    spellings: dict[str, str] = {}
    for name in typed:
        if (first := spellings.setdefault(name.strip().lower().replace("-", "_"), name)) != name:
            raise InvalidInput(f"one rule is given twice, as {quoted(first)} and as {quoted(name)}")
    return {option: typed[name] for option, name in spellings.items()}


def _read_rule_file(game: str, file: FilePath) -> dict[str, Any]:
    """Options stand at the top, or in a table named after the game; so one file can serve both games."""
    content = read_toml(file, 'write one option a line, such as kontra = true or scoring = "seeger"')
    entries = _by_option(content)
    if isinstance(entries.get("rules"), Mapping):  # as in an experiment file
        entries |= _by_option(entries.pop("rules"))
    tables = {name: entries.pop(name) for name in GAMES if isinstance(entries.get(name), Mapping)}
    if tables and game not in tables:
        raise InvalidInput(f"{os.fspath(file)} has rules for {', '.join(tables)}, but none for {game}")
    if not isinstance(meant_for := entries.pop("game", game), str) or meant_for.lower() != game:
        raise InvalidInput(f"{os.fspath(file)} has rules for {quoted(meant_for)}, not for {game}")
    entries |= _by_option(tables.get(game, {}))
    for name in (name for name, value in entries.items() if isinstance(value, Mapping)):
        raise InvalidInput(
            f"{os.fspath(file)} has a table or a dotted key {quoted(name)}: write each option by its name alone, "
            f"at the top or under [{game}]"
        )
    return {name: value_from_text(value) if isinstance(value, str) else value for name, value in entries.items()}
