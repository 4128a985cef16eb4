"""The file in which `calibrate` keeps how much blur or search makes each level of a network."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from tricklab.simulator import InvalidInput
from tricklab.simulator.support.errors import real_number, whole_number
from tricklab.simulator.support.files import read_text, write_atomically
from tricklab.simulator.support.formats import MAX_JSON_LENGTH, Format, check_format, entry, parse_json

from .network import StoredNetwork
from .search import MAX_WORLDS

LEVELS = ("easy", "medium", "hard")
LEVELS_FORMAT = Format("tricklab-levels", 2)
LEVELS_FILE = "levels.json"  # in a run's folder


def write_levels(folder: Path, network: StoredNetwork, found: Mapping[str, Any]) -> None:
    """Store what calibration has found, tied to the network by its checksum."""
    stored = {**LEVELS_FORMAT.stamp(), "sha256": network.sha256, **found}
    write_atomically(folder / LEVELS_FILE, [json.dumps(stored, indent=2).encode(), b"\n"])


def read_level(level: str, folder: Path, network: StoredNetwork) -> tuple[float, int]:
    """Return a level's blur and its worlds, or raise InvalidInput if it is another network's.

    Version 1 has the same entries. Its leads were measured with a more timid blur than today's.
    """
    file, remedy = folder / LEVELS_FILE, "`tricklab calibrate` makes them from a run's folder"
    if not file.is_file():
        raise InvalidInput(f"{folder} has no levels: {remedy}")
    try:
        stored = parse_json(read_text(file, MAX_JSON_LENGTH))
        check_format(stored, LEVELS_FORMAT)
        if stored.get("sha256") != network.sha256:
            raise InvalidInput(f"its levels were measured on other weights: {remedy}")
        parts = entry(entry(stored, "levels", dict), level, dict)
        worlds = whole_number("worlds", parts.get("worlds"), 0, MAX_WORLDS)
        return real_number("blur", parts.get("blur"), 0, 1), worlds
    except InvalidInput as error:
        raise InvalidInput(f"cannot use {file}: {error}") from None
