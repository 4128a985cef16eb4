"""Fixed-size records, declared as classes so that their fields have names, types and comments.

An instance is never made: a value "of" such a class is an element of a NumPy array of its `dtype`.
"""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, Self, TypeVar, cast

import numba
import numpy as np
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, typeof_impl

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
        """A new record, made from Python."""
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


def _on_stack(context: Any, builder: Any, record: Any) -> Any:
    with builder.goto_entry_block():  # not cgutils.alloca_once, which fills the slot a byte at a time
        slot = builder.alloca(context.get_data_type(record))
    slot.align = 64
    return slot


def _copy_bytes(context: Any, builder: Any, record: Any, target: Any, source: Any) -> None:
    cgutils.raw_memcpy(builder, target, source, context.get_constant(types.intp, record.size), 1)


def _scratch(typing: Any, struct: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        slot = _on_stack(context, builder, struct.dtype)
        cgutils.memset(builder, slot, context.get_constant(types.intp, struct.dtype.size), 0)
        return slot

    return struct.dtype(struct), emit


def _reserve(typing: Any, struct: Any) -> Any:
    return struct.dtype(struct), lambda context, builder, *_: _on_stack(context, builder, struct.dtype)


def _clone(typing: Any, record: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        slot = _on_stack(context, builder, record)
        _copy_bytes(context, builder, record, slot, args[0])
        return slot

    return record(record), emit


def _assign(typing: Any, target: Any, source: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        _copy_bytes(context, builder, target, *args)
        return context.get_dummy_value()

    return (types.void(target, source), emit) if target == source else None


def _overlay(typing: Any, struct: Any, array: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        data = context.make_array(array)(context, builder, args[1]).data
        return builder.bitcast(data, context.get_value_type(struct.dtype))

    return struct.dtype(struct, array), emit


def _byte_of(typing: Any, record: Any, offset: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load(builder.gep(args[0], [context.get_constant(types.intp, 0), args[1]]))

    return types.int8(record, types.intp), emit


if TYPE_CHECKING:
    _Record = TypeVar("_Record", bound=Struct)
    scratch: Callable[[type[_Record]], _Record]
    reserve: Callable[[type[_Record]], _Record]
    clone: Callable[[_Record], _Record]
    assign: Callable[[_Record, _Record], None]
    overlay: Callable[[type[_Record], Array], _Record]
    byte_of: Callable[[Struct, int], int]
else:
    # For compiled code only. A record that they give lives until the calling function returns.
    scratch = intrinsic(_scratch)  # scratch(Class): a record of zeros
    reserve = intrinsic(_reserve)  # reserve(Class): a record of junk, for when zeroing it would take too long
    clone = intrinsic(_clone)  # clone(record): a copy
    assign = intrinsic(_assign)  # assign(target, source): overwrite
    overlay = intrinsic(_overlay)  # overlay(Class, row): a contiguous row of numbers, seen as named fields
    byte_of = intrinsic(_byte_of)  # byte_of(record, i): field i of a record whose fields are all one byte
