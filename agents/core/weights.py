"""The numbers behind a heuristic: rows of named weights, kept as JSON beside the game's features."""

import json
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path

import numpy as np

from tricklab.simulator.compiled.struct import Array, Struct, field


def number(*shape: int) -> float:
    """A field of a row of features or weights."""
    return field(np.float32, *shape)


def numbers(*shape: int) -> Array:
    return field(np.float32, *shape)


class Weights(Struct):
    rows: Array = numbers(48, 80)


class WeightsFile:
    """A game's weights. `layout` gives each row's name, and the struct that names its numbers."""

    def __init__(self, path: Path, layout: Mapping[str, type[Struct]]) -> None:
        self.path = path
        self.layout = layout

    def _named(self, weights: Weights, row: int, struct: type[Struct]) -> Array:
        return weights.rows[row, : struct.dtype.itemsize // 4].view(struct.dtype)

    @cached_property
    def weights(self) -> Weights:
        stored, weights = json.loads(self.path.read_text()), Weights.zeroed()
        for row, (name, struct) in enumerate(self.layout.items()):
            for feature in struct.dtype.names or ():
                self._named(weights, row, struct)[feature] = stored[name][feature]
        return weights

    def save(self, weights: Weights) -> None:
        lines = []
        for row, (name, struct) in enumerate(self.layout.items()):
            named = self._named(weights, row, struct)
            values = {
                feature: named[feature][0].astype(float).round(3).tolist() for feature in struct.dtype.names or ()
            }
            lines.append(f"  {json.dumps(name)}: {json.dumps(values)}")
        self.path.write_text("{\n" + ",\n".join(lines) + "\n}\n")
