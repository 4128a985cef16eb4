"""A counter-based random number generator, after SplitMix64 and in the manner of JAX's keys.

A key and a number give the key of a new stream. So every deal and every decision has its own stream, whatever was drawn
before it and in whichever thread.
"""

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
    """A stream of random numbers: its key, and how many have been drawn from it."""

    key: int = field(np.int64)
    counter: int = field(np.int64)


def root_key(seed: int, purpose: str) -> int:
    """Derive a key from a user's seed for one `purpose`, such as "cards". The hash is one-way: no key tells another."""
    digest = hashlib.blake2b(f"{purpose} {seed}".encode(), digest_size=8).digest()
    return int.from_bytes(digest, "little", signed=True)


def key_from(rng: np.random.Generator | int | None) -> int:
    """Return a key drawn from a user's generator or seed, or for None from the system's entropy."""
    try:
        return int(np.random.default_rng(rng).integers(1 << 63))
    except (TypeError, ValueError):
        raise InvalidInput(f"rng must be a numpy.random.Generator or a seed, not {quoted(rng)}") from None


@inner
def fold_in(key: int, number: int) -> int:
    """Return the key of the stream that has this number under `key`."""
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
    """Draw a whole number from 0 to `bound - 1`, for bounds below 2**15."""
    return (_next_bits(rng) & (1 << 48) - 1) * bound >> 48


@inner
def random_fraction(rng: Rng) -> float:
    """Draw a number in [0, 1)."""
    return (_next_bits(rng) & (1 << 53) - 1) * 2.0**-53


@inlined
def pick(rng: Rng, members: int) -> int:
    """Draw one member of a set that is not empty."""
    return nth(members, random_below(rng, count(members)))


@inner
def pick_several(rng: Rng, members: int, wanted: int) -> int:
    """Draw a subset of the given size."""
    rest = members
    for _ in range(wanted):
        rest ^= bit(pick(rng, rest))
    return members ^ rest
