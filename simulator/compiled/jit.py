"""The decorators of compiled code.

No compiled function allocates or counts references: callers hand in the arrays to fill, and scratch records
live on the stack. None of them checks its arguments either, unless the variable NUMBA_BOUNDSCHECK is 1.
"""

from collections.abc import Callable
from functools import partial
from types import FunctionType
from typing import Any, TypeVar, cast

from numba import types

from . import units
from .fingerprint import DEFINITIONS, IMPLEMENTATIONS
from .numba_internals import Callee, Kernel, define_choice, define_instructions

_Function = TypeVar("_Function", bound=Callable[..., Any])


def _callee(linkage: units.Linkage, function: _Function) -> _Function:
    callee = Callee(function, partial(units.build_callee, linkage))
    DEFINITIONS[callee] = linkage.name, function
    return cast(_Function, callee)


def inner(function: _Function) -> _Function:
    """Compile a function for other compiled code. Called from Python, it runs as plain Python."""
    return _callee(units.Linkage.INNER, function)


def inlined(function: _Function) -> _Function:
    """Like `inner`, for hot functions that are larger than LLVM would inline by itself."""
    return _callee(units.Linkage.INLINED, function)


def outlined(function: _Function) -> _Function:
    """Like `inner`, for large functions that several kernels use. It becomes machine code once, and they call that."""
    return _callee(units.Linkage.OUTLINED, function)


def kernel(function: _Function) -> _Function:
    """Compile a function that Python calls. It releases the GIL."""
    dispatcher = Kernel(function, units.build_kernel)
    DEFINITIONS[dispatcher] = units.Linkage.KERNEL.name, function
    return cast(_Function, dispatcher)


def handwritten(sign: Callable[..., Any], emit: Callable[..., Any]) -> Callable[[_Function], _Function]:
    """Give a function a body in LLVM IR, for compiled code to call.

    `sign(*types)` gives the numba signature for the arguments' types. `emit(site, *values)` writes the instructions at
    a `numba_internals.Site`, and gives the result if there is one.
    """

    def decorate(function: _Function) -> _Function:
        define_instructions(function, sign, emit)
        DEFINITIONS[function] = sign, emit
        return function

    return decorate


def primitive(emit: Callable[..., Any]) -> Callable[[_Function], _Function]:
    """`handwritten` for a function from 64-bit integers to one. Its Python body serves Python."""
    return handwritten(lambda *arguments: types.int64(*(types.int64 for _ in arguments)), emit)


def per_game(declaration: _Function) -> _Function:
    """Declare a compiled function that each game `implements`. Its first argument, a state, picks the game.

    The choice is made while compiling, so it costs nothing, and nothing is compiled for a game that isn't played.
    """
    by_state = IMPLEMENTATIONS[declaration] = {}

    def choose(state: Any) -> Callee:
        if not by_state.keys() & {state, None}:
            raise NotImplementedError(
                f"{units.GAME_NAMES.get(state, 'this game')} must implement {declaration.__name__}"
            )
        return by_state.get(state) or by_state[None]

    define_choice(declaration, choose)
    return declaration


def per_game_or_default(declaration: _Function) -> _Function:
    """Like `per_game`, but the function's own body serves any game that doesn't implement it."""
    body = FunctionType(declaration.__code__, declaration.__globals__)  # a copy, since the original now dispatches
    IMPLEMENTATIONS[per_game(declaration)][None] = inlined(body)
    return declaration


def implements(declaration: Callable[..., Any], state: Any) -> Callable[[_Function], _Function]:
    """Make a compiled function the implementation of a `per_game` one, for the game whose `State` class is given."""

    def decorate(implementation: _Function) -> _Function:
        IMPLEMENTATIONS[declaration][state.numba_type] = implementation
        units.GAME_NAMES[state.numba_type] = state.__name__.removesuffix("State")
        return implementation

    return decorate
