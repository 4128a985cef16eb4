"""Random numbers that are addressed, not consumed: a key and a number give the key of a new stream."""

import hashlib
from typing import Any

import numpy as np

from ..support.errors import InvalidInput, quoted
from .bits import bit, count, nth
from .jit import inlined, inner
from .struct import Struct, field

# The constants of SplitMix64 (Steele, Lea and Flood, 2014).
_STEP = np.uint64(0x9E3779B97F4A7C15)
_FIRST_MIX, _SECOND_MIX = np.uint64(0xBF58476D1CE4E5B9), np.uint64(0x94D049BB133111EB)


class Rng(Struct):
    key: int = field(np.int64)
    counter: int = field(np.int64)


def root_key(seed: int, purpose: str) -> int:
    """The key of all cards, or of all agents' dice. The hash is one-way: neither key tells the other."""
    digest = hashlib.blake2b(f"{purpose} {seed}".encode(), digest_size=8).digest()
    return int.from_bytes(digest, "little", signed=True)


def key_from(rng: np.random.Generator | int | None) -> int:
    """A key from a user's generator, from a seed, or by chance."""
    try:
        return int(np.random.default_rng(rng).integers(1 << 63))
    except (TypeError, ValueError):
        raise InvalidInput(f"rng must be a numpy.random.Generator or a seed, not {quoted(rng)}") from None


@inner
def fold_in(key: int, number: int) -> int:
    mixed: Any = np.uint64(key) + np.uint64(number + 1) * _STEP
    mixed = (mixed ^ mixed >> np.uint64(30)) * _FIRST_MIX
    mixed = (mixed ^ mixed >> np.uint64(27)) * _SECOND_MIX
    return np.int64(mixed ^ mixed >> np.uint64(31))  # type: ignore[return-value]


@inner
def _next_bits(rng: Rng) -> int:
    rng.counter += 1
    return fold_in(rng.key, rng.counter)


@inner
def random_below(rng: Rng, bound: int) -> int:
    """A whole number from 0 to `bound - 1`, for bounds below 2**15."""
    return (_next_bits(rng) & (1 << 48) - 1) * bound >> 48


@inner
def random_fraction(rng: Rng) -> float:
    """A number in [0, 1)."""
    return (_next_bits(rng) & (1 << 53) - 1) * 2.0**-53


@inlined
def pick(rng: Rng, members: int) -> int:
    """One member of a set that is not empty."""
    return nth(members, random_below(rng, count(members)))


@inner
def pick_several(rng: Rng, members: int, wanted: int) -> int:
    """A subset of the given size."""
    rest = members
    for _ in range(wanted):
        rest ^= bit(pick(rng, rest))
    return members ^ rest
