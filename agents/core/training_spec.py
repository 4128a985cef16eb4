"""What a trainer and a trained agent need to know of a game, beyond its contract."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from tricklab.simulator import Game
from tricklab.simulator.compiled.struct import Array


@dataclass(frozen=True)
class TrainingSpec:
    outputs: int
    """Of a network. Its last stands for the lowest legal action from that number on, so it never jumps a bid."""
    caution: Array
    """By output: what a timid player adds to its logit."""
    score_scale: Callable[[Array], Array]
    """For some templates, the size of a typical score."""
    templates: Callable[[Any], Array]
    """Every kind of lone deal that a rule set has, as often as a trainer should meet it."""
    other_tables: Callable[[Any], list[Game]]
    """The same rules at the tables of other sizes, where those play differently."""
    random_rules: Callable[[np.random.Generator], Game]
    worlds: int
    """That `hard` searches in, within 20 ms a move."""
    is_worth_searching: Callable[[Array], Array]
    """For some views."""
    recipe: Mapping[str, Any]
    """The trainer's settings that differ from its defaults."""
    gaps: Mapping[str, float]
    """The leads over `heuristic` that the weaker levels aim for."""
