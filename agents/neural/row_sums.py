"""The inner loops of a network's forward pass, as vector code: sums of the rows of a matrix of 16-bit integers.

They are written in portable LLVM IR, which becomes SSE2, AVX2, AVX-512 or NEON, with the same results on all. The sums
wrap around, so they are exact whenever the end result fits in 16 bits, whatever the way there.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types

from tricklab.simulator.compiled.bits import count
from tricklab.simulator.compiled.jit import handwritten, inlined
from tricklab.simulator.compiled.numba_internals import Block, Site
from tricklab.simulator.compiled.struct import Array

COLUMNS = 128
"""How many columns are summed at once: what half of AVX2's registers hold."""

_SHORT, _INT, _INDEX = ir.IntType(16), ir.IntType(32), ir.IntType(64)
_SHORTS, _INTS = ir.VectorType(_SHORT, COLUMNS), ir.VectorType(_INT, COLUMNS)
_FLOAT_LANES = 32
_BITS_OF_BYTE = np.array([([i for i in range(8) if byte >> i & 1] + [0] * 8)[:8] for byte in range(256)], np.uint16)


def _item(site: Site, array: Block, place: Any) -> Any:
    return site.builder.load(site.pointer(array, place, array.data.type.pointee, 1))


def _sum_of_rows(site: Site, matrix: Block, rows: Block, listed: Any, start: Any, term: Callable[..., Any]) -> Any:
    """Emit a loop that adds up `term(row's number, row's weights)`."""
    builder, total = site.builder, site.variable(_SHORTS(None))
    with site.loop(listed) as index:
        row = builder.zext(_item(site, rows, index), _INDEX)
        weights = site.pointer(matrix, builder.add(builder.mul(row, matrix.shape[1]), start), _SHORTS, COLUMNS)
        builder.store(builder.add(builder.load(total), term(row, builder.load(weights, align=2))), total)
    return builder.load(total)


def _emit_add(site: Site, sums: Block, matrix: Block, rows: Block, listed: Any, column: Any, sign: Any) -> None:
    builder, change = site.builder, _sum_of_rows(site, matrix, rows, listed, column, lambda _, weights: weights)
    change = builder.select(builder.icmp_signed("<", sign, _INDEX(0)), builder.sub(_SHORTS(None), change), change)
    target = site.pointer(sums, column, _SHORTS, COLUMNS)
    builder.store(builder.add(builder.load(target, align=2), change), target, align=2)


@handwritten(lambda *kinds: types.void(*kinds[:3], types.int64, types.int64, types.int64), _emit_add)
def add_rows(sums: Array, matrix: Array, rows: Array, listed: int, column: int, sign: int) -> None:
    """Add the first `listed` of some `rows` to `sums`, from `column` on. A `sign` of -1 subtracts them."""
    raise NotImplementedError


def _emit_multiply(
    site: Site, sums: Block, matrix: Block, rows: Block, factors: Block, listed: Any, column: Any
) -> None:
    builder = site.builder

    def high_halves(row: Any, weights: Any) -> Any:
        factor = site.repeated(_item(site, factors, row), COLUMNS)
        products = builder.mul(builder.sext(weights, _INTS), builder.sext(factor, _INTS))
        return builder.trunc(builder.ashr(products, _INTS([16] * COLUMNS)), _SHORTS)

    total = _sum_of_rows(site, matrix, rows, listed, column, high_halves)
    builder.store(total, site.pointer(sums, column, _SHORTS, COLUMNS), align=2)


@handwritten(lambda *kinds: types.void(*kinds[:4], types.int64, types.int64), _emit_multiply)
def multiply_rows(sums: Array, matrix: Array, rows: Array, factors: Array, listed: int, column: int) -> None:
    """Set `sums`, from `column` on, to the total of `matrix[row] * factors[row] >> 16` over the first `listed` rows."""
    raise NotImplementedError


def _emit_squares(site: Site, values: Block, length: Any) -> Any:
    builder, floats = site.builder, ir.VectorType(ir.FloatType(), _FLOAT_LANES)
    total = site.variable(floats(None))
    with site.loop(builder.udiv(length, _INDEX(_FLOAT_LANES))) as index:
        start = builder.mul(index, _INDEX(_FLOAT_LANES))
        part = builder.load(site.pointer(values, start, floats, _FLOAT_LANES), align=4)
        builder.store(builder.fadd(builder.load(total), builder.fmul(part, part)), total)
    return site.sum_of_lanes(builder.load(total))


@handwritten(lambda values, length: types.float32(values, types.int64), _emit_squares)
def sum_of_squares(values: Array, length: int) -> float:
    """Of the first `length` values, a multiple of 32, added in a fixed order."""
    raise NotImplementedError


def _emit_append(site: Site, rows: Block, listed: Any, offsets: Block, first: Any) -> None:
    builder, eight = site.builder, ir.VectorType(_SHORT, 8)
    numbers = builder.load(site.pointer(offsets, _INDEX(0), eight, 8), align=2)
    numbers = builder.add(numbers, site.repeated(builder.trunc(first, _SHORT), 8))
    builder.store(numbers, site.pointer(rows, listed, eight, 8), align=2)


@handwritten(lambda rows, _, offsets, first: types.void(rows, types.int64, offsets, types.int64), _emit_append)
def _append_eight(rows: Array, listed: int, offsets: Array, first: int) -> None:
    raise NotImplementedError


@inlined
def list_bits(word: int, first: int, rows: Array, listed: int) -> int:
    """Append `first` plus the place of each set bit to the `listed` rows, and return their new number.

    It writes eight at a time, without a branch, so `rows` needs room for eight more.
    """
    if word:
        for offset in range(0, 64, 8):
            byte = word >> offset & 255
            _append_eight(rows, listed, _BITS_OF_BYTE[byte], first + offset)
            listed += count(byte)
    return listed
