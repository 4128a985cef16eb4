"""Turns a set of bits into a byte for each, and back, in a few vector instructions."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from .jit import inlined
from .struct import Array


def _store(context: Any, builder: Any, kind: Any, width: int, array: Any, place: Any, bits: Any) -> Any:
    """In pieces whose sizes are powers of two. Without AVX-512, LLVM aborts on vectors of 12, 13 or 52 bits."""
    start, done = builder.gep(context.make_array(kind)(context, builder, array).data, [place]), 0
    while done < width:
        size = 1 << (width - done).bit_length() - 1
        piece = builder.trunc(builder.lshr(bits, bits.type(done)), ir.IntType(size))
        flags = builder.bitcast(piece, ir.VectorType(ir.IntType(1), size))
        as_bytes = builder.zext(flags, ir.VectorType(ir.IntType(8), size))
        target = builder.gep(start, [bits.type(done)])
        builder.store(as_bytes, builder.bitcast(target, as_bytes.type.as_pointer()), align=1)
        done += size
    return context.get_dummy_value()


def _spread(typing: Any, field: Any, bits: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return _store(context, builder, field, field.shape[-1], args[0], ir.IntType(64)(0), args[1])

    return types.void(field, types.int64), emit


def _spread_row(typing: Any, field: Any, row: Any, bits: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        width = field.shape[-1]
        return _store(context, builder, field, width, args[0], builder.mul(args[1], args[1].type(width)), args[2])

    return types.void(field, types.int64, types.int64), emit


def _spread_word(typing: Any, row: Any, start: Any, bits: Any) -> Any:
    return types.void(row, types.int64, types.int64), lambda c, builder, _, args: _store(c, builder, row, 64, *args)


def _gather_whole(typing: Any, row: Any, start: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        vector, data = ir.VectorType(ir.IntType(8), 64), context.make_array(row)(context, builder, args[0]).data
        flags = builder.load(builder.bitcast(builder.gep(data, [args[1]]), vector.as_pointer()), align=1)
        return builder.bitcast(builder.icmp_unsigned("!=", flags, vector(None)), ir.IntType(64))

    return types.int64(row, types.int64), emit


if TYPE_CHECKING:
    _gather: Callable[[Array, int], int]
    spread: Callable[[Array, int], None]
    spread_row: Callable[[Array, int, int], None]
    spread_word: Callable[[Array, int, int], None]
else:
    # For compiled code only, on a struct's field of up to 64 bytes a row. Bits past its end are dropped.
    spread = intrinsic(_spread)  # spread(field, bits)
    spread_row = intrinsic(_spread_row)  # spread_row(field, row, bits)
    spread_word = intrinsic(_spread_word)  # spread_word(row, start, bits): 64 bytes of any contiguous row
    _gather = intrinsic(_gather_whole)


@inlined
def gather(row: Array, start: int) -> int:
    """The flags from `start` on, up to 64 of them, in a contiguous row of at least 64 bytes."""
    past_end = max(start + 64 - len(row), 0)
    return _gather(row, start - past_end) >> past_end & ~(-2 << 63 - past_end)


@inlined
def thermometer(level: int) -> int:
    """The lowest `level` bits."""
    return (1 << max(0, min(level, 62))) - 1


@inlined
def one_hot(place: int) -> int:
    """That bit, or none for a negative place."""
    return (1 << (place & 63)) * (place >= 0)
