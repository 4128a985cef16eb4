"""Makes the tables follow Gymnasium's `np_random` and `np_random_seed`."""

from numbers import Integral
from typing import Any

import numpy as np

from tricklab.simulator.model.game import MAX_SEED


def folded_seed(seed: Any) -> Any:
    """Bring a seed that is too large for a table into range. Those that Gymnasium draws have 128 bits."""
    return int(seed) % (MAX_SEED + 1) if isinstance(seed, Integral) and int(seed) > MAX_SEED else seed


def seed_behind(generator: np.random.Generator, known_seed: int) -> int:
    """Return a table's seed for an environment's generator. Its seed is known as -1 if a user has set the generator."""
    return folded_seed(known_seed) if known_seed >= 0 else int(generator.integers(MAX_SEED, dtype=np.uint64))
