"""Every use of numba's private parts, so that a new numba means reading one file.

numba serves as the front end: it types a function and turns it into LLVM IR. Left alone it would then optimise each
function and make machine code of it, and do both again inside every caller. Here it stops at the IR, and `units` takes
over.
"""

import ctypes
import gc
import inspect
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

import llvmlite.binding as llvm
import numba
from llvmlite import ir
from numba import _dynfunc, types
from numba.core import cgutils, codegen, compiler, environment, typed_passes, typing, untyped_passes
from numba.core.compiler_lock import global_compiler_lock
from numba.core.compiler_machinery import PassManager
from numba.core.registry import CPUDispatcher, cpu_target
from numba.extending import lower_builtin, type_callable

Function = Callable[..., Any]
Types = tuple[Any, ...]
"""The numba types of a function's arguments."""

CHECKS_BOUNDS = bool(numba.config.BOUNDSCHECK)
compiler_lock = global_compiler_lock
"""Held while numba or LLVM works, since neither is safe in threads."""

_OPTIONS = {"nopython": True, "_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
_PASSES = (
    untyped_passes.TranslateByteCode,
    untyped_passes.FixupArgs,
    untyped_passes.IRProcessing,
    untyped_passes.DeadBranchPrune,
    untyped_passes.GenericRewrites,
    untyped_passes.ReconstructSSA,
    typed_passes.NopythonTypeInference,
    typed_passes.PreLowerStripPhis,
    typed_passes.InlineOverloads,
    typed_passes.IRLegalization,
    typed_passes.NativeLowering,
    typed_passes.NoPythonBackend,
)


def _codegen() -> Any:
    return cpu_target.target_context.codegen()


def target() -> tuple[str, str, str]:
    """The triple, processor and features that code is made for: the host's, or those of numba's variables."""
    return _codegen().magic_tuple()


def target_machine() -> llvm.TargetMachine:
    """LLVM's description of `target`."""
    return _codegen()._tm


class _UnfinishedLibrary(codegen.JITCodeLibrary):  # type: ignore[misc]
    """Collects a function's IR, and leaves it unoptimised."""

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout


class _Pipeline(compiler.CompilerBase):  # type: ignore[misc]
    """numba's passes, less those for what our code does without: closures, `with`, array expressions and unrolling."""

    def define_pipelines(self) -> list[Any]:
        manager = PassManager("tricklab")
        for step in _PASSES:
            manager.add_pass(step, step.name())
        manager.finalize()
        return [manager]


class Lowered(NamedTuple):
    """A function as LLVM IR."""

    module: llvm.ModuleRef
    symbol: str  # of the function, or of its wrapper for Python
    environment: str  # the symbol of a pointer that such a wrapper needs
    returns: Any


@contextmanager
def _without_garbage_collection() -> Iterator[None]:
    """numba makes millions of small objects, and the collector's rounds through them take a fifth of its time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def lower(dispatcher: "_Dispatcher", arguments: Types, *, for_python: bool, always_inline: bool = False) -> Lowered:
    """Type a function for these arguments and turn it into IR. With `for_python` it gets a wrapper."""
    flags = compiler.Flags()
    options = {"nogil": for_python, "no_cpython_wrapper": not for_python, "forceinline": always_inline}
    cpu_target.options.parse_as_flags(flags, _OPTIONS | options)
    flags.no_compile = True
    library = _UnfinishedLibrary(_codegen(), dispatcher.py_func.__name__)
    contexts = cpu_target.typing_context, cpu_target.target_context
    with _without_garbage_collection(), dispatcher._compiling_counter:  # by which numba recognises recursion
        result = compiler.compile_extra(*contexts, dispatcher.py_func, arguments, None, flags, {}, library, _Pipeline)
    module, described = library._final_module, result.fndesc
    for helper in dict.fromkeys(library._linking_libraries):  # numba's own, such as `max`
        module.link_in(helper._get_module_for_linking(), preserve=True)
    symbol = described.llvm_cpython_wrapper_name if for_python else described.llvm_func_name
    return Lowered(module, symbol, described.env_name, result.signature.return_type)


def load_object(code: bytes) -> None:
    """Link an object file into this process."""
    engine = _codegen()._engine._ee
    engine.add_object_file(llvm.ObjectFileRef.from_data(code))
    engine.finalize_object()


def python_function(function: Function, symbol: str, environment_symbol: str) -> Function:
    """The wrapper of a function whose object file has been loaded."""
    engine, own = _codegen()._engine, environment.Environment(function.__globals__)
    ctypes.c_void_p.from_address(engine.get_global_value_address(environment_symbol)).value = id(own)
    address = engine.get_function_address(symbol)
    return _dynfunc.make_function(inspect.getmodule(function), function.__name__, "", address, own, ())


class _Dispatcher(CPUDispatcher):  # type: ignore[misc]
    def __init__(self, function: Function, build: Callable[[Any, Types], Any]) -> None:
        super().__init__(function, targetoptions=dict(_OPTIONS))
        self._build = build
        self._built: dict[Types, Any] = {}


class Kernel(_Dispatcher):
    """A function that Python calls. `build(self, types)` gives its `python_function` for new types of argument."""

    def compile(self, arguments: Types) -> Function:
        with compiler_lock:
            if arguments not in self._built:
                self._built[arguments] = self._build(self, arguments)
                self._insert([kind._code for kind in arguments], self._built[arguments], False)
        return self._built[arguments]


class Callee(_Dispatcher):
    """A function that compiled code calls. `build(self, types)` gives its symbol and the type that it returns.

    Called from Python, it runs as plain Python.
    """

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        return self.py_func(*arguments, **keywords)

    def get_call_template(self, given: Types, keywords: dict[str, Any]) -> Any:
        signature, folded = self._compiler.fold_argument_types(given, keywords)
        arguments = tuple(map(_widened, folded))
        if arguments not in self._built:
            symbol, returns = self._build(self, arguments)
            self.targetctx.insert_func_defn([(_call_of(symbol), (self, arguments), arguments)])
            self._built[arguments] = typing.make_concrete_template(
                symbol, symbol, [typing.signature(returns, *arguments)]
            )
        return self._built[arguments], signature, arguments, {}

    def get_overload(self, arguments: Types) -> Any:
        return self, tuple(arguments)


def _widened(kind: Any) -> Any:
    """Left alone, numba compiles a function again for every width of integer and every constant passed to it."""
    plain = types.unliteral(kind)
    return types.int64 if isinstance(plain, types.Integer) else plain


def _call_of(symbol: str) -> Function:
    def emit(context: Any, builder: Any, signature: Any, values: Sequence[Any]) -> Any:
        convention, kinds = context.call_conv, (signature.return_type, signature.args)
        callee = cgutils.get_or_insert_function(builder.module, convention.get_function_type(*kinds), symbol)
        status, result = convention.call_function(builder, callee, *kinds, values)
        if CHECKS_BOUNDS:  # nothing else raises
            with cgutils.if_unlikely(builder, status.is_error):
                convention.return_status_propagate(builder, status)
        return result

    return emit


def define_choice(declaration: Function, choose: Callable[[Any], Callee]) -> None:
    """Let compiled code call `declaration`, and get the function that `choose` gives for its first argument's type."""

    def typer(*arguments: Any) -> Any:
        return cpu_target.typing_context.resolve_function_type(types.Dispatcher(choose(arguments[0])), arguments, {})

    def emit(context: Any, builder: Any, signature: Any, values: Sequence[Any]) -> Any:
        return context.get_function(types.Dispatcher(choose(signature.args[0])), signature)(builder, values)

    _define(declaration, typer, emit)


def define_instructions(declaration: Function, sign: Function, emit: Function) -> None:
    """Let compiled code call `declaration`, which has the signature `sign(*types)` and is `emit(site, *values)`."""

    def lower_call(context: Any, builder: Any, signature: Any, values: Sequence[Any]) -> Any:
        site = Site(context, builder, signature.args)
        result = emit(site, *(site.unpacked(*pair) for pair in zip(signature.args, values, strict=True)))
        return context.get_dummy_value() if result is None else result

    _define(declaration, lambda *arguments: sign(*arguments), lower_call)


def _define(declaration: Function, typer: Any, emit: Function) -> None:
    typer.pysig = inspect.signature(declaration)
    type_callable(declaration)(lambda context: typer)
    lower_builtin(declaration, types.VarArg(types.Any))(emit)


class Block(NamedTuple):
    """A contiguous array, as hand-written IR sees it."""

    data: Any
    shape: list[Any]
    size: Any


class Site:
    """The place in a function where hand-written IR is being emitted. `types` are those of the call's arguments."""

    def __init__(self, context: Any, builder: ir.IRBuilder, arguments: Types) -> None:
        self._context, self.builder, self.types = context, builder, arguments

    def unpacked(self, kind: Any, value: Any) -> Any:
        """An array as a `Block`, and any other value as it is."""
        if not isinstance(kind, types.Array):
            return value
        array = self._context.make_array(kind)(self._context, self.builder, value)
        return Block(array.data, cgutils.unpack_tuple(self.builder, array.shape), array.nitems)

    def check_range(self, start: Any, length: int, size: Any) -> None:
        """Where bounds are checked, raise IndexError unless `length` places from `start` lie below `size`."""
        if CHECKS_BOUNDS:
            for place in (start, self.builder.add(start, start.type(length - 1))):
                cgutils.do_boundscheck(self._context, self.builder, place, size)

    def pointer(self, array: Block, start: Any, kind: ir.Type, length: int) -> Any:
        """A pointer to a `kind` that covers `length` items of an array from `start` on."""
        self.check_range(start, length, array.size)
        return self.builder.bitcast(self.builder.gep(array.data, [start]), kind.as_pointer())

    def stored_type(self, kind: Any) -> ir.Type:
        """LLVM's type for a numba type in memory."""
        return self._context.get_data_type(kind)

    def call(self, name: str, returns: ir.Type, *values: Any) -> Any:
        """Call one of LLVM's intrinsics."""
        signature = ir.FunctionType(returns, [value.type for value in values])
        return self.builder.call(cgutils.get_or_insert_function(self.builder.module, signature, name), values)

    def repeated(self, value: Any, lanes: int) -> Any:
        """A vector with the same value in every lane."""
        first = self.builder.insert_element(ir.VectorType(value.type, lanes)(None), value, ir.IntType(32)(0))
        return self.builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), lanes)(None))

    def sum_of_lanes(self, floats: Any) -> Any:
        """Add up a vector by halves. LLVM would pick an order for each processor, and results would differ."""
        builder, lanes = self.builder, floats.type.count
        while lanes := lanes // 2:
            halves = (ir.VectorType(ir.IntType(32), lanes)(list(range(at, at + lanes))) for at in (0, lanes))
            floats = builder.fadd(*(builder.shuffle_vector(floats, floats, half) for half in halves))
        return builder.extract_element(floats, ir.IntType(32)(0))

    def copy(self, target: Any, source: Any, size: int) -> None:
        """Emit a `memcpy` of `size` bytes."""
        cgutils.raw_memcpy(self.builder, target, source, ir.IntType(64)(size), 1)

    def clear(self, target: Any, size: int) -> None:
        """Emit a `memset` of `size` bytes to 0."""
        cgutils.memset(self.builder, target, ir.IntType(64)(size), 0)

    def variable(self, value: Any) -> Any:
        """A pointer to a new variable that holds `value`."""
        return cgutils.alloca_once_value(self.builder, value)

    @contextmanager
    def loop(self, times: Any) -> Iterator[Any]:
        """Emit a loop, and give its index."""
        with cgutils.for_range(self.builder, times) as loop:
            yield loop.index
