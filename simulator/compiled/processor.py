"""What the processor that code is made for can do."""

from functools import cache

import llvmlite.binding as llvm

from .numba_internals import target, target_machine

_SHIFT = "define i64 @shift(i64 %bits, i64 %by) { %shifted = shl i64 %bits, %by\n ret i64 %shifted }"
_SLOW_PEXT = ("bdver4", "znver1", "znver2")  # they take hundreds of cycles for it


@cache
def has_fast_pext() -> bool:
    """Whether x86's instruction for extracting bits is there, and quick.

    A processor may be given by its name alone, so this asks LLVM whether it would use another of the same set, BMI2.
    """
    return target()[1] not in _SLOW_PEXT and "shlx" in target_machine().emit_assembly(llvm.parse_assembly(_SHIFT))
