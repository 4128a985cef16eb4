"""From a function and its arguments' types to machine code, by way of the cache.

A unit is one function for one set of types. Most are kept as LLVM bitcode. A kernel or an `outlined` function links in
the bitcode of all that it calls, is optimised as a whole, and is kept as an object file.
"""

import pickle
import sys
from collections.abc import Callable, Iterable
from enum import Enum
from functools import cache
from typing import Any, NamedTuple

import llvmlite
import llvmlite.binding as llvm
import numba
import numpy as np

from . import numba_internals, progress
from .cache import Cache, root
from .fingerprint import digest, fingerprint, module_fingerprint, records_in
from .numba_internals import CHECKS_BOUNDS, Types

GAME_NAMES: dict[Any, str] = {}
"""By the type of a game's state."""

_PREFIX = "tricklab."  # of our symbols
_ENVIRONMENT = ".environment"


class Linkage(Enum):
    """How a function's callers get at it."""

    INLINED, INNER, OUTLINED, KERNEL = range(4)

    @property
    def has_machine_code(self) -> bool:
        """Whether the function becomes an object file of its own."""
        return self in (Linkage.OUTLINED, Linkage.KERNEL)


class Unit(NamedTuple):
    """What the cache keeps of a function."""

    code: bytes  # bitcode, or an object file
    has_machine_code: bool
    returns: Any  # a numba type
    calls: tuple[str, ...]  # the symbols of the units that it leaves open


UNITS: dict[str, Unit] = {}
"""By symbol: those that this process has made or read. The units that one `calls` are here too."""
_loaded: set[str] = set()


@cache
def cache_in_use() -> Cache:
    """The cache for this processor, and these versions of the tools."""
    tools = sys.implementation.cache_tag, numba.__version__, llvmlite.__version__, np.__version__
    own = [module_fingerprint(module) for module in (numba_internals, sys.modules[__name__])]
    return Cache(root(), digest(tools, numba_internals.target(), CHECKS_BOUNDS, own)[:16])


def build_callee(linkage: Linkage, dispatcher: Any, arguments: Types) -> tuple[str, Any]:
    """The symbol that callers use for a function, and the type that it returns."""
    symbol = _ensure(linkage, dispatcher, arguments)
    return symbol, UNITS[symbol].returns


def build_kernel(dispatcher: Any, arguments: Types) -> Callable[..., Any]:
    """A kernel's machine code, as a function for Python."""
    symbol = _ensure(Linkage.KERNEL, dispatcher, arguments)
    _load(symbol)
    return numba_internals.python_function(dispatcher.py_func, symbol, symbol + _ENVIRONMENT)


def _ensure(linkage: Linkage, dispatcher: Any, arguments: Types) -> str:
    function = dispatcher.py_func
    symbol = f"{_PREFIX}{function.__name__}.{fingerprint(dispatcher, arguments)}"
    if not _read(symbol):
        if linkage is Linkage.KERNEL:
            game = next((GAME_NAMES[record] for record in records_in(arguments) if record in GAME_NAMES), None)
            progress.announce(function.__module__, game, cache_in_use().is_writable)
        with cache_in_use().making(symbol):
            if not _read(symbol):
                UNITS[symbol] = _compile(linkage, dispatcher, arguments, symbol)
                cache_in_use().write(symbol, pickle.dumps(tuple(UNITS[symbol])))
    return symbol


def _read(symbol: str) -> bool:
    """Get a unit from the cache with all that it calls, and tell whether they were there."""
    if symbol not in UNITS and (stored := cache_in_use().read(symbol)):
        unit = Unit(*pickle.loads(stored))  # our own bytes, as the checksum shows
        if all(map(_read, unit.calls)):
            UNITS[symbol] = unit
    return symbol in UNITS


def _load(symbol: str) -> None:
    if symbol not in _loaded:
        for called in UNITS[symbol].calls:
            _load(called)
        numba_internals.load_object(UNITS[symbol].code)
        _loaded.add(symbol)


def _compile(linkage: Linkage, dispatcher: Any, arguments: Types, symbol: str) -> Unit:
    is_kernel, machine = linkage is Linkage.KERNEL, numba_internals.target_machine()
    lowered = numba_internals.lower(
        dispatcher, arguments, for_python=is_kernel, always_inline=linkage is Linkage.INLINED
    )
    module, exported = lowered.module, [symbol]
    module.get_function(lowered.symbol).name = symbol
    if is_kernel:
        exported.append(symbol + _ENVIRONMENT)
        module.get_global_variable(lowered.environment).name = exported[-1]
    _hide_all_but(module, exported)
    _tidy(module, machine)
    if not linkage.has_machine_code:
        return Unit(module.as_bitcode(), False, lowered.returns, _open_calls(module))
    for called in _bitcode_below(_open_calls(module), {}):
        module.link_in(llvm.parse_bitcode(UNITS[called].code))
    _hide_all_but(module, exported)
    calls = _open_calls(module)
    return Unit(machine_code(module, machine), True, None if is_kernel else lowered.returns, calls)


def _open_calls(module: llvm.ModuleRef) -> tuple[str, ...]:
    return tuple(found.name for found in module.functions if found.is_declaration and found.name.startswith(_PREFIX))


def _bitcode_below(symbols: Iterable[str], found: dict[str, None]) -> dict[str, None]:
    for symbol in symbols:
        if symbol not in found and not UNITS[symbol].has_machine_code:
            found[symbol] = None
            _bitcode_below(UNITS[symbol].calls, found)
    return found


def _hide_all_but(module: llvm.ModuleRef, exported: list[str]) -> None:
    """What is internal can't clash with another process's names, and is dropped once it has been inlined."""
    for value in (*module.functions, *module.global_variables):
        if not value.is_declaration and value.name not in exported:
            value.linkage = "internal"


def _builder(machine: llvm.TargetMachine) -> Any:
    options = llvm.create_pipeline_tuning_options(speed_level=3)
    options.loop_vectorization, options.slp_vectorization = True, False
    return llvm.create_pass_builder(machine, options)


def _tidy(module: llvm.ModuleRef, machine: llvm.TargetMachine) -> None:
    """Shrink numba's IR to a fraction, once, so that each kernel which links it in has less to do."""
    passes = llvm.create_new_module_pass_manager()
    passes.add_global_dead_code_eliminate_pass()
    passes.add_sroa_pass()
    passes.add_simplify_cfg_pass()
    passes.add_instruction_combine_pass()
    passes.add_simplify_cfg_pass()
    passes.run(module, _builder(machine))


def machine_code(module: llvm.ModuleRef, machine: llvm.TargetMachine) -> bytes:
    """Optimise a module for a machine, and make an object file of it."""
    builder = _builder(machine)
    builder.getModulePassManager().run(module, builder)
    return machine.emit_object(module)
