"""A sweep's TOML file, and the runs that it asks for."""

import hashlib
import json
import re
from collections.abc import Mapping
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from tricklab.simulator import InvalidInput
from tricklab.simulator.games.registry import game_class
from tricklab.simulator.model.game import MAX_SEED
from tricklab.simulator.support.errors import quoted, unknown, whole_number
from tricklab.simulator.support.files import FilePath, read_toml
from tricklab.simulator.support.formats import Format, check_format

from ..support.combinations import combinations_in, merged
from ..training.config import SETTINGS
from ..training.parts import BELIEF
from ..training.start import train

SWEEP_FORMAT = Format("tricklab-sweep", 1)
MAX_RUNS = 250  # which all play in one tournament
_KEYWORDS: tuple[str, ...] = ("game", "rules", "minutes", "deals", "start", "config", "model", "algorithm", "data")
_KEYWORDS += ("observation", "opponents", "reward", "episode", "device")
_USUAL_SEEDS = [1, 2, 3]
_LONGEST_NAME = 60


class Combination(NamedTuple):
    """One point of a sweep."""

    settings: Mapping[str, Any]  # the values that were swept, with any rules among them
    arguments: Mapping[str, Any]  # of `train`, but for the folder and the seed
    folders: Mapping[int, Path]  # by seed
    evaluation_deals: int

    @property
    def label(self) -> str:
        """Its settings in words."""
        return _in_words(self.settings)


def _in_words(settings: Mapping[str, Any]) -> str:
    texts = (x if isinstance(x, str) else json.dumps(x, default=str) for x in settings.values())
    return " ".join(f"{name}={text}" for name, text in zip(settings, texts, strict=True)) or "defaults"


def _folder_name(settings: Mapping[str, Any]) -> str:
    """Return a name that any system allows, and that stays the same when the file gains other values or an order."""
    words = _in_words(dict(sorted(settings.items())))
    plain = re.sub(r"[^a-z0-9_.]+", "-", words.lower())[:_LONGEST_NAME].strip("-")
    return f"{plain}-{hashlib.sha256(words.encode()).hexdigest()[:6]}"


def _checked_seeds(seeds: Any) -> list[int]:
    if not isinstance(seeds, list) or not 0 < len(seeds) <= MAX_RUNS:
        raise InvalidInput(f"seeds must be a list of 1 to {MAX_RUNS} numbers, such as [1, 2, 3], not {quoted(seeds)}")
    if len({whole_number("a seed", seed, 0, MAX_SEED) for seed in seeds}) < len(seeds):
        raise InvalidInput("seeds has a number twice")
    return seeds


def _combination(shared: Mapping[str, Any], chosen: dict[str, Any], seeds: list[int], out: Path) -> Combination:
    arguments = merged(shared, chosen)
    for name in arguments:
        if name not in (*_KEYWORDS, *SETTINGS):
            raise InvalidInput(unknown("setting", name, [*_KEYWORDS, *SETTINGS, "seeds", "sweep"]))
    if "game" not in arguments:
        raise InvalidInput("game is missing")
    if str(arguments.get("algorithm")).lower() == BELIEF:
        raise InvalidInput("a sweep can't use the algorithm belief, since it ends in a tournament of the trained bots")
    arguments["game"] = game_class(arguments["game"])(**arguments.pop("rules"))
    settings = {name: value for name, value in (chosen | chosen["rules"]).items() if name != "rules"}
    folders = {seed: out / _folder_name(settings) / f"seed-{seed}" for seed in seeds}
    resolved, *others = (
        train(**arguments, seed=seed, out=folder, dry_run=True).set_index("setting").value.to_dict()
        for seed, folder in folders.items()
    )
    for name in (str(x) for other in others for x in resolved if other[x] != resolved[x]):
        raise InvalidInput(
            f"the runs in {folders[seeds[0]].parent} would differ in {name}: "
            "set it in the file to the value that the existing runs began with"
        )
    return Combination(settings, arguments, folders, resolved["evaluation_deals"])


def read_sweep(path: FilePath, out: Path) -> list[Combination]:
    """Return a file's combinations, with their folders in `out`. All are checked before any is trained."""
    content = read_toml(path)
    try:
        check_format({name: content.pop(name, usual) for name, usual in SWEEP_FORMAT.stamp().items()}, SWEEP_FORMAT)
        seeds = _checked_seeds(content.pop("seeds", _USUAL_SEEDS))
        chosen = list(islice(combinations_in(content.pop("sweep", {})), MAX_RUNS + 1))
        if len(chosen) * len(seeds) > MAX_RUNS:
            raise InvalidInput(
                f"its combinations times its seeds must not be above {MAX_RUNS}, the limit of runs in a sweep"
            )
        found = [_combination(content, values, seeds, out) for values in chosen]
        if len({combination.label for combination in found}) < len(found):
            raise InvalidInput("a list in [sweep] has a value twice")
        return found
    except InvalidInput as error:
        raise InvalidInput(f"{path}: {error}") from None
