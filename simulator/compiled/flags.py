"""Rows of one-byte flags. They are put together as bits, and turned into bytes 64 at a time."""

from collections import namedtuple
from collections.abc import Mapping
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types

from .jit import handwritten, inlined, outlined
from .numba_internals import Block, Site
from .struct import Array, Struct, field

MAX_FLAGS = 1024
_WORDS_MOVED = 8
_BIT, _BYTE, _WORD = ir.IntType(1), ir.IntType(8), ir.IntType(64)

Place = tuple[int, int]
"""Where a field begins in its row, and how many flags it has; for a field with several rows, each of them."""


class FlagBits(Struct):
    """A row of flags while it is put together. With constant places, LLVM keeps it in registers."""

    words: Array = field(np.int64, MAX_FLAGS // 64 + 1)


class Lanes(Struct):
    """Some words that are worked on as one vector."""

    words: Array = field(np.int64, _WORDS_MOVED)


def places_in(layout: type[Struct]) -> Any:
    """A named tuple with the `Place` of each field of a struct of flags, which compiled code sees as constants."""
    fields: Mapping[str, Any] = layout.dtype.fields or {}
    places = {name: (start, kind.shape[-1]) for name, (kind, start) in fields.items()}
    return namedtuple(f"PlacesIn{layout.__name__}", places)(**places)


@inlined
def put_row(flags: FlagBits, place: Place, row: int, bits: int) -> None:
    """Set flags in one row, of fewer than 64, of a field. Bits past its end are dropped."""
    start, kept = place[0] + row * place[1], bits & (1 << place[1]) - 1
    flags.words[start >> 6] |= kept << (start & 63)
    flags.words[(start >> 6) + 1] |= kept >> 1 >> 63 - (start & 63)


@inlined
def put(flags: FlagBits, place: Place, bits: int) -> None:
    """`put_row` for a field of one row."""
    put_row(flags, place, 0, bits)


def _emit_spread(site: Site, row: Block, start: Any, bits: Any) -> None:
    """Only whole words: without AVX-512, LLVM aborts on vectors of 12, 13 or 52 bits."""
    flags = site.builder.zext(site.builder.bitcast(bits, ir.VectorType(_BIT, 64)), ir.VectorType(_BYTE, 64))
    site.builder.store(flags, site.pointer(row, start, flags.type, 64), align=1)


@handwritten(lambda row, start, bits: types.void(row, types.int64, types.int64), _emit_spread)
def spread_word(row: Array, start: int, bits: int) -> None:
    """Write a byte for each bit over the 64 bytes from `start` of a contiguous row."""
    raise NotImplementedError


@outlined
def spread_short(row: Array, bits: int) -> None:
    """Write a byte for each bit over a whole row of fewer than 64 bytes."""
    for place in range(len(row)):
        row[place] = bits >> place & 1


@inlined
def spread(flags: FlagBits, length: int, row: Array) -> None:
    """Write the first `length` flags over a row of that many bytes."""
    if length < 64:
        spread_short(row, flags.words[0])
        return
    spread_word(row, length - 64, flags.words[length >> 6] << 63 - (length & 63) << 1)
    for word in range(length >> 6):  # these overwrite the overlap
        spread_word(row, 64 * word, flags.words[word])


def _emit_move(site: Site, target: Any, source: Any, mask: Any, old: Any, new: Any) -> None:
    builder, words = site.builder, ir.VectorType(_WORD, _WORDS_MOVED)
    target, source = (builder.bitcast(flags, words.as_pointer()) for flags in (target, source))
    mask, old, new = (site.repeated(value, _WORDS_MOVED) for value in (mask, old, new))
    moved = builder.shl(builder.and_(builder.lshr(builder.load(source, align=8), old), mask), new)
    builder.store(builder.or_(builder.load(target, align=8), moved), target, align=8)


@handwritten(lambda target, source, *_: types.void(target, source, types.int64, types.int64, types.int64), _emit_move)
def move_bits(target: Lanes, source: Lanes, mask: int, old: int, new: int) -> None:
    """For all words at once: `target |= (source >> old & mask) << new`."""
    raise NotImplementedError


def _emit_gather(site: Site, row: Block, start: Any) -> Any:
    vector = ir.VectorType(_BYTE, 64)
    flags = site.builder.load(site.pointer(row, start, vector, 64), align=1)
    return site.builder.bitcast(site.builder.icmp_unsigned("!=", flags, vector(None)), _WORD)


@handwritten(lambda row, start: types.int64(row, types.int64), _emit_gather)
def _gather(row: Array, start: int) -> int:
    raise NotImplementedError


@outlined
def _gather_short(row: Array) -> int:
    bits = 0
    for place in range(len(row)):
        bits |= (row[place] != 0) << place
    return bits


@inlined
def gather(row: Array, start: int) -> int:
    """Return the flags from `start` on, up to 64 of them, as bits. The row is contiguous."""
    if len(row) < 64:
        return _gather_short(row)
    past_end = max(start + 64 - len(row), 0)
    return _gather(row, start - past_end) >> past_end & ~(-2 << 63 - past_end)


@inlined
def thermometer(level: int) -> int:
    """The lowest `level` bits, for a level from 0 to 63."""
    return (1 << (level & 63)) - 1


@inlined
def level_of(value: float, steps: tuple[float, ...]) -> int:
    """A flag for each of some ascending steps that a value has reached."""
    level = 0
    for step in steps:
        level += value >= step
    return thermometer(level)


@inlined
def one_hot(place: int) -> int:
    """That bit, or none for a negative place."""
    return (1 << (place & 63)) * (place >= 0)
