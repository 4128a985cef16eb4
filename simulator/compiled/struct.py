"""Fixed-size records, declared as classes so that their fields have names, types and comments.

An instance is never made: a value "of" such a class is an element of a NumPy array of its `dtype`.
"""

from collections.abc import Sequence
from typing import Any, ClassVar, NamedTuple, Self, TypeVar, cast

import numba
import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import typeof_impl

from .jit import handwritten
from .numba_internals import Block, Site

Array = np.ndarray[Any, Any]


class _Field(NamedTuple):
    dtype: np.dtype[Any]
    shape: tuple[int | str, ...]


def field(kind: Any, *shape: int | str) -> Any:
    """A field of a NumPy type or of another struct. A length given by name is a keyword of the subclass."""
    return _Field(kind.dtype if isinstance(kind, _StructClass) else np.dtype(kind), shape)


class _StructClass(type):
    dtype: np.dtype[Any]
    numba_type: Any


class Struct(metaclass=_StructClass):
    """The base of record types. A subclass declares its fields with `field`, and gets their NumPy `dtype`."""

    dtype: ClassVar[np.dtype[Any]]
    numba_type: ClassVar[Any]

    def __init_subclass__(cls, abstract: bool = False, **lengths: int) -> None:
        if abstract:
            return
        declared = [
            (name, value.dtype, tuple(lengths[n] if isinstance(n, str) else n for n in value.shape))
            for base in reversed(cls.__mro__)
            for name, value in vars(base).items()
            if isinstance(value, _Field)
        ]
        # Widest first and padded by a real field: aligned, yet without holes, so equal records have equal bytes.
        declared.sort(key=lambda item: -item[1].alignment)
        if spare := -np.dtype(declared).itemsize % declared[0][1].alignment:
            declared.append(("padding", np.dtype(np.int8), (spare,)))
        cls.dtype = np.dtype((np.record, declared))
        cls.numba_type = numba.from_dtype(cls.dtype)

    @classmethod
    def zeroed(cls) -> Self:
        """Return a new record of zeros. Compiled code uses `scratch` for that."""
        return cast(Self, np.zeros(1, cls.dtype)[0])

    @classmethod
    def copied_from(cls, source: object) -> tuple[Any, ...]:
        """The value of a record whose fields are the attributes of `source` with the same names."""
        return tuple(getattr(source, name) for name in cls.dtype.names or ())


def empty_records(length: int, dtype: np.dtype[Any]) -> Array:
    """`np.empty`, without the microseconds that NumPy spends on looking through the fields."""
    return np.ndarray(length, dtype, np.empty(length * dtype.itemsize, np.uint8))


def copy_records(records: Array) -> Array:
    """`records.copy()`, as bytes. NumPy would copy a field at a time, which takes thirty times as long."""
    return np.ndarray(len(records), records.dtype, bytearray(records.tobytes()))


def join_records(parts: Sequence[Array]) -> Array:
    """`np.concatenate`, which would lose the records' own dtype."""
    packed = bytearray().join(part.tobytes() for part in parts)
    return np.ndarray(sum(map(len, parts)), parts[0].dtype, packed)


@typeof_impl.register(_StructClass)  # type: ignore[untyped-decorator]
def _type_of_struct_class(struct: _StructClass, context: Any) -> Any:
    return types.DType(struct.numba_type)


# The rest is for compiled code only. A record that it gives lives until the calling function returns.
_Record = TypeVar("_Record", bound=Struct)
_INDEX = ir.IntType(64)


def _on_stack(site: Site, record: Any) -> Any:
    with site.builder.goto_entry_block():
        slot = site.builder.alloca(site.stored_type(record))
    slot.align = 64
    return slot


def _emit_scratch(site: Site, _: Any) -> Any:
    slot = _on_stack(site, site.types[0].dtype)
    site.clear(slot, site.types[0].dtype.size)
    return slot


@handwritten(lambda struct: struct.dtype(struct), _emit_scratch)
def scratch(struct: type[_Record]) -> _Record:
    """A record of zeros on the stack."""
    raise NotImplementedError


@handwritten(lambda struct: struct.dtype(struct), lambda site, _: _on_stack(site, site.types[0].dtype))
def reserve(struct: type[_Record]) -> _Record:
    """A record of junk on the stack, for when zeroing it would take too long."""
    raise NotImplementedError


def _emit_clone(site: Site, record: Any) -> Any:
    slot = _on_stack(site, site.types[0])
    site.copy(slot, record, site.types[0].size)
    return slot


@handwritten(lambda record: record(record), _emit_clone)
def clone(record: _Record) -> _Record:
    """A copy of a record on the stack."""
    raise NotImplementedError


@handwritten(
    lambda target, source: types.void(target, source) if target == source else None,
    lambda site, target, source: site.copy(target, source, site.types[0].size),
)
def assign(target: _Record, source: _Record) -> None:
    """Overwrite one record with another."""
    raise NotImplementedError


def _emit_overlay(site: Site, _: Any, row: Block) -> Any:
    record, item = site.types[0].dtype, site.types[1].dtype
    return site.pointer(row, _INDEX(0), site.stored_type(record), -(-8 * record.size // item.bitwidth))


@handwritten(lambda struct, row: struct.dtype(struct, row), _emit_overlay)
def overlay(struct: type[_Record], row: Array) -> _Record:
    """A contiguous row of numbers, seen as the named fields of a struct."""
    raise NotImplementedError


def _emit_byte_of(site: Site, record: Any, offset: Any) -> Any:
    site.check_range(offset, 1, _INDEX(site.types[0].size))
    return site.builder.load(site.builder.gep(record, [_INDEX(0), offset]))


@handwritten(lambda record, offset: types.int8(record, types.int64), _emit_byte_of)
def byte_of(record: Struct, offset: int) -> int:
    """The field at that place in a record whose fields are all of one byte."""
    raise NotImplementedError


def _emit_word_of(site: Site, record: Any, place: Any) -> Any:
    site.check_range(place, 1, _INDEX(site.types[0].size // 8))
    return site.builder.load(site.builder.gep(site.builder.bitcast(record, _INDEX.as_pointer()), [place]), align=1)


@handwritten(lambda record, place: types.int64(record, types.int64), _emit_word_of)
def word_of(record: Struct, place: int) -> int:
    """Eight of a record's bytes as one number. `place` is below `words_in(record)`."""
    raise NotImplementedError


@handwritten(lambda record: types.int64(record), lambda site, _: _INDEX(site.types[0].size // 8))
def words_in(record: Struct) -> int:
    """The size of a record that has a field of 64 bits, in such words."""
    raise NotImplementedError
