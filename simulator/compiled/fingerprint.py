"""Hashes of what compiled code depends on: its bytecode, and that of all that it calls, with their constants.

Docstrings, comments, line numbers and code that it never calls are left out, so editing those recompiles nothing.
"""

import dis
import hashlib
from collections.abc import Callable, Iterator
from functools import cache
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np
from numba import types

DEFINITIONS: dict[Any, tuple[Any, ...]] = {}
"""For each compiled function, what it is made from."""
IMPLEMENTATIONS: dict[Callable[..., Any], dict[Any, Any]] = {}
"""For each `per_game` function, its implementation by the type of a game's state. Any default is at None."""

_LOADS_CONSTANT = frozenset(dis.hasconst)
_LOAD_GLOBAL, _EXTENDED_ARG = dis.opmap["LOAD_GLOBAL"], dis.opmap["EXTENDED_ARG"]
_LIBRARIES = ("builtins", "contextlib", "functools", "llvmlite", "math", "numba", "numpy", "typing")


def digest(*parts: object) -> str:
    """A hash of some values that have stable reprs."""
    return hashlib.blake2b(repr(parts).encode(), digest_size=12).hexdigest()


def records_in(kind: Any) -> Iterator[Any]:
    """The record types that a numba type is, or holds."""
    if isinstance(kind, types.Record):
        yield kind
    elif isinstance(kind, types.Array):
        yield from records_in(kind.dtype)
    elif isinstance(kind, tuple | types.BaseTuple):
        for part in kind:
            yield from records_in(part)


def fingerprint(function: Any, arguments: tuple[Any, ...]) -> str:
    """Of a compiled function for arguments of these numba types."""
    states = frozenset(record for record in records_in(arguments) if _is_state(record))
    fields = [getattr(kind, "fields", None) for kind in arguments if isinstance(kind, types.BaseTuple)]
    return digest(_of_function(function, states), str(arguments), fields)


def _is_state(record: Any) -> bool:
    return any(record in by_state for by_state in IMPLEMENTATIONS.values())


def module_fingerprint(module: ModuleType) -> str:
    """Of the functions, methods and plain constants that a module defines, without following their calls."""
    own = [value for value in vars(module).values() if getattr(value, "__module__", None) == module.__name__]
    own += [member for value in own if isinstance(value, type) for member in vars(value).values()]
    functions = [getattr(value, "__wrapped__", value) for value in own]
    constants = {name: value for name, value in vars(module).items() if name.isupper() and isinstance(value, int)}
    return digest([read_code(found.__code__)[0] for found in functions if isinstance(found, FunctionType)], constants)


@cache
def read_code(code: CodeType) -> tuple[str, tuple[str, ...]]:
    """A hash of a function's own instructions, and the global names that they load."""
    instructions: list[Any] = []
    names, raw, extension = [], code.co_code, 0
    for operation, low in zip(raw[::2], raw[1::2], strict=True):
        if not operation:  # room for the interpreter's own notes
            continue
        argument: Any = extension | low
        extension = argument << 8 if operation == _EXTENDED_ARG else 0
        if operation == _LOAD_GLOBAL:
            names.append(code.co_names[argument >> 1])
        elif operation in _LOADS_CONSTANT:  # by value, since a docstring shifts their numbers
            argument = code.co_consts[argument]
            if isinstance(argument, CodeType):
                argument, nested = read_code(argument)
                names += nested
            elif isinstance(argument, frozenset):
                argument = sorted(map(repr, argument))
        instructions += operation, argument
    shape = code.co_argcount, code.co_varnames, code.co_names
    return digest(instructions, shape), tuple(dict.fromkeys(names))


@cache
def _of_function(function: Any, states: frozenset[Any]) -> str:
    if function in IMPLEMENTATIONS:
        by_state = IMPLEMENTATIONS[function]
        chosen = (by_state.get(state, by_state.get(None)) for state in states)
        return digest(sorted(_of_function(found, states) for found in chosen if found))
    if function in DEFINITIONS:
        return digest(_of_value(DEFINITIONS[function], states))
    instructions, names = read_code(function.__code__)
    values = [function.__globals__.get(name) for name in names if name != function.__name__]
    for module in [value for value in values if isinstance(value, ModuleType) and not _is_library(value.__name__)]:
        values += [getattr(module, name, None) for name in function.__code__.co_names]
    values += [cell.cell_contents for cell in function.__closure__ or ()]
    return digest(instructions, _of_value((*values, function.__defaults__), states))


def _is_library(module: str) -> bool:
    return module.partition(".")[0] in _LIBRARIES


def _of_value(value: Any, states: frozenset[Any]) -> Any:
    if isinstance(value, tuple | list):
        return [_of_value(part, states) for part in value]
    if isinstance(value, np.ndarray):
        return str(value.dtype), value.shape, hashlib.blake2b(value.tobytes()).hexdigest()
    if isinstance(value, ModuleType):
        return value.__name__
    if isinstance(value, type):
        return str(getattr(value, "numba_type", value.__name__))
    if callable(value) and hasattr(value, "__name__"):
        is_ours = value in DEFINITIONS or (isinstance(value, FunctionType) and not _is_library(value.__module__))
        return _of_function(value, states) if is_ours else value.__name__
    return type(value).__name__, str(value)
