"""The numbers behind a heuristic: rows of named weights, kept as JSON beside the game's features."""

import json
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path

import numpy as np

from tricklab.simulator.compiled.struct import Array, Struct, field


def number(*shape: int) -> float:
    """Declare one feature or weight, as a field of a row."""
    return field(np.float32, *shape)


def numbers(*shape: int) -> Array:
    """Declare an array of features or weights, as a field of a row."""
    return field(np.float32, *shape)


class Weights(Struct):
    """A heuristic's weights, as compiled code takes them. A network keeps a copy of those that it was trained with."""

    rows: Array = numbers(48, 80)
    version: int = field(np.int32)  # of the features and rules of thumb that the rows go with


def weights_from(rows: Array, version: int) -> Weights:
    """Return the record for some rows."""
    weights = Weights.zeroed()
    weights.rows[:], weights.version = rows, version
    return weights


class WeightsFile:
    """The JSON file of a heuristic's current weights.

    `layout` gives each row's name, and the struct that names its numbers. `version` is that of the code which reads
    them: raise it with any change to a feature or a rule of thumb, and keep the old behaviour for lower versions.
    Refitting the numbers alone needs no new version.
    """

    def __init__(self, path: Path, layout: Mapping[str, type[Struct]], version: int) -> None:
        self.path, self.layout, self.version = path, layout, version

    def _named(self, weights: Weights, row: int, struct: type[Struct]) -> Array:
        return weights.rows[row, : struct.dtype.itemsize // 4].view(struct.dtype)

    @cached_property
    def weights(self) -> Weights:
        """The file's content."""
        stored, weights = json.loads(self.path.read_text()), weights_from(np.zeros(1), self.version)
        for row, (name, struct) in enumerate(self.layout.items()):
            for feature in struct.dtype.names or ():
                self._named(weights, row, struct)[feature] = stored[name][feature]
        return weights

    def save(self, weights: Weights) -> None:
        """Write the file, with a line for each row."""
        lines = []
        for row, (name, struct) in enumerate(self.layout.items()):
            named = self._named(weights, row, struct)
            values = {field: named[field][0].astype(float).round(3).tolist() for field in struct.dtype.names or ()}
            lines.append(f"  {json.dumps(name)}: {json.dumps(values)}")
        self.path.write_text("{\n" + ",\n".join(lines) + "\n}\n")
