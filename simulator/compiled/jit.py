"""The decorators of compiled code.

No compiled function allocates or counts references: callers hand in the arrays to fill, and scratch records
live on the stack. None of them checks its arguments either.
"""

import inspect
from collections.abc import Callable
from typing import Any, TypeVar, cast

from numba import types
from numba.core.registry import CPUDispatcher
from numba.extending import lower_builtin, type_callable

from .cache import enable_caching
from .struct import Struct

_Function = TypeVar("_Function", bound=Callable[..., Any])

_OPTIONS = {"nopython": True, "_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}


def _widened(numba_type: Any) -> Any:
    plain = types.unliteral(numba_type)
    return types.int64 if isinstance(plain, types.Integer) else plain


class _Inner(CPUDispatcher):  # type: ignore[misc]
    def get_call_template(self, args: Any, kws: Any) -> Any:
        # Left alone, numba compiles a function again for every integer width and every constant passed to it.
        return super().get_call_template(tuple(map(_widened, args)), {k: _widened(t) for k, t in kws.items()})

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return self.py_func(*args, **kwargs)


def inner(function: _Function) -> _Function:
    """Compile a function for other compiled code. Called from Python, it runs as plain Python."""
    return cast(_Function, _Inner(function, targetoptions={**_OPTIONS, "no_cpython_wrapper": True}))


def inlined(function: _Function) -> _Function:
    """Like `inner`, for hot functions that are larger than LLVM would inline by itself."""
    options = {**_OPTIONS, "no_cpython_wrapper": True, "forceinline": True}
    return cast(_Function, _Inner(function, targetoptions=options))


def kernel(function: _Function) -> _Function:
    """Compile a function that Python calls. It is cached on disk, and releases the GIL."""
    dispatcher = CPUDispatcher(function, targetoptions={**_OPTIONS, "nogil": True})
    enable_caching(dispatcher)
    return cast(_Function, dispatcher)


def primitive(emit: Callable[..., Any]) -> Callable[[_Function], _Function]:
    """Give a Python function of 64-bit integers a compiled twin: the instructions `emit(builder, *values)`."""

    def decorate(function: _Function) -> _Function:
        def typer(*args: Any) -> Any:
            return types.int64(*(types.int64 for _ in args))

        typer.pysig = inspect.signature(function)  # type: ignore[attr-defined]
        type_callable(function)(lambda context: typer)
        lower_builtin(function, types.VarArg(types.int64))(lambda _, builder, __, args: emit(builder, *args))
        return function

    return decorate


_IMPLEMENTATIONS: dict[Callable[..., Any], dict[Any, Any]] = {}


def per_game(declaration: _Function) -> _Function:
    """Declare a compiled function that each game `implements`. Its first argument, a state, picks the game.

    The choice is made while compiling, so it costs nothing, and unlike a function passed as an argument it
    doesn't stop numba from caching the caller.
    """
    by_state = _IMPLEMENTATIONS[declaration] = {}

    def typer(*args: Any) -> Any:
        chosen = by_state[args[0]]
        return chosen.typingctx.resolve_function_type(types.Dispatcher(chosen), args, {})

    def lower(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        chosen = by_state[signature.args[0]]
        return context.get_function(types.Dispatcher(chosen), signature)(builder, args)

    typer.pysig = inspect.signature(declaration)  # type: ignore[attr-defined]
    type_callable(declaration)(lambda context: typer)
    lower_builtin(declaration, types.VarArg(types.Any))(lower)
    return declaration


def implements(declaration: Callable[..., Any], state: type[Struct]) -> Callable[[_Function], _Function]:
    """Make an `inner` function the implementation of a `per_game` one, for the game with that state."""

    def decorate(implementation: _Function) -> _Function:
        _IMPLEMENTATIONS[declaration][state.numba_type] = implementation
        return implementation

    return decorate
