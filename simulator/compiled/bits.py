"""Sets of up to 64 small numbers (cards, moves, seats) as the bits of a signed 64-bit integer."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from llvmlite import ir

from .jit import inlined, inner, primitive
from .numba_internals import Site
from .processor import has_fast_pext

_ONE, _TOP, _ZERO_IS_DEFINED = ir.IntType(64)(1), ir.IntType(64)(63), ir.IntType(1)(0)


@primitive(lambda site, members: site.builder.ctpop(members))
def count(members: int) -> int:
    """Return how many members a set has."""
    return int(members).bit_count()


@primitive(lambda site, members: site.builder.cttz(members, _ZERO_IS_DEFINED))
def lowest(members: int) -> int:
    """Return the lowest member of a set that is not empty."""
    return int(members & -members).bit_length() - 1


@primitive(lambda site, members: site.builder.sub(_TOP, site.builder.ctlz(members, _ZERO_IS_DEFINED)))
def highest(members: int) -> int:
    """Return the highest member of a set that is not empty."""
    return int(members).bit_length() - 1


@primitive(lambda site, members: site.builder.and_(members, site.builder.sub(members, _ONE)))
def without_lowest(members: int) -> int:
    """Return a set less its lowest member."""
    return members & (members - 1)


@primitive(lambda site, member: site.builder.shl(_ONE, member))
def bit(member: int) -> int:
    """Return the set that has just this member."""
    return 1 << int(member)


@primitive(lambda site, members, member: site.builder.and_(site.builder.lshr(members, member), _ONE))
def has(members: int, member: int) -> int:
    """Return 1 if a set has the member, and 0 if not."""
    return int(members) >> int(member) & 1


def _emit_squeeze(site: Site, members: Any, among: Any) -> Any:
    """Without `pext`, by the parallel suffix method of Warren's Hacker's Delight, section 7-4."""
    if has_fast_pext():
        return site.call("llvm.x86.bmi.pext.64", members.type, members, among)
    builder, number = site.builder, members.type
    found, gaps = builder.and_(members, among), builder.shl(builder.not_(among), _ONE)
    for distance in (1, 2, 4, 8, 16):
        parities = gaps
        for reach in (1, 2, 4, 8, 16):
            parities = builder.xor(parities, builder.shl(parities, number(reach)))
        moving = builder.and_(parities, among)
        among, found = (
            builder.or_(builder.xor(bits, part), builder.lshr(part, number(distance)))
            for bits, part in ((among, moving), (found, builder.and_(found, moving)))
        )
        gaps = builder.and_(gaps, builder.not_(parities))
    return found


@primitive(_emit_squeeze)
def squeezed(members: int, among: int) -> int:
    """Return the members, renumbered by their ranks in a set of numbers below 32. This is x86's `pext`."""
    return set_of(rank for rank, member in enumerate(members_of(among)) if has(members, member))


@inner
def span(word: int, first: int, stop: int) -> int:
    """Return the set of the numbers from `first` up to `stop`, within the 64 that begin at `64 * word`."""
    low, high = max(first - 64 * word, 0), min(stop - 64 * word, 64)
    return 0 if low >= high else (-1 << low) & ~(-2 << (high - 1))


_EACH_BYTE, _BYTE_TOPS = np.uint64(0x0101010101010101), np.uint64(0x8080808080808080)
_PAIRS, _NIBBLES, _BYTES = (np.uint64(0x0101010101010101 * byte) for byte in (0x55, 0x33, 0x0F))
_NTH_IN_BYTE = np.array([([i for i in range(8) if byte >> i & 1] + [0] * 8)[:8] for byte in range(256)], np.int8)


@inlined
def nth(members: int, rank: int) -> int:
    """Return the member that has `rank` members below it. It has no branch, since a random rank defeats prediction."""
    unsigned: Any = np.uint64(members)
    sums = unsigned - (unsigned >> np.uint64(1) & _PAIRS)
    sums = (sums & _NIBBLES) + (sums >> np.uint64(2) & _NIBBLES)
    sums = (sums + (sums >> np.uint64(4)) & _BYTES) * _EACH_BYTE  # each byte: the members up to and in it
    shift = 8 * count((np.uint64(rank) * _EACH_BYTE | _BYTE_TOPS) - sums & _BYTE_TOPS)
    below = np.int64(sums << np.uint64(8)) >> shift & 0xFF
    return shift + _NTH_IN_BYTE[members >> shift & 0xFF, (rank - below) & 7]


def members_of(members: int) -> list[int]:
    """Return a set's members in rising order. Compiled code can't call this."""
    rest, found = int(members), []
    while rest:
        found.append((rest & -rest).bit_length() - 1)
        rest &= rest - 1
    return found


def set_of(members: Iterable[int]) -> int:
    """Return the set of some members. Compiled code can't call this."""
    return sum(1 << member for member in set(members))


def words_of(members: Iterable[int], words: int) -> np.ndarray[Any, np.dtype[np.int64]]:
    """Return a set that is too large for one integer as an array of them. Compiled code can't call this."""
    return np.frombuffer(set_of(members).to_bytes(8 * words, "little"), "<i8").astype(np.int64)
