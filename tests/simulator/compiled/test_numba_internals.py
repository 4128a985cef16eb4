"""What we rely on in numba's private parts. After an upgrade of numba, a failure here names what has changed."""

import operator
import sys
import threading

import numpy as np
import pytest
from llvmlite import ir
from numba import types

from tricklab.simulator.compiled import numba_internals as internals
from tricklab.simulator.compiled.jit import implements, inlined, inner, kernel, outlined, per_game, primitive
from tricklab.simulator.compiled.struct import Struct, field, scratch

RELIED_ON = """_dynfunc.make_function environment.Environment compiler.compile_extra compiler.CompilerBase
compiler.Flags.no_compile compiler.Flags.forceinline codegen.JITCodeLibrary._optimize_functions
codegen.JITCodeLibrary._get_module_for_linking cpu_target.options.parse_as_flags CPUDispatcher._insert
CPUDispatcher.get_call_template CPUDispatcher.get_overload typing.make_concrete_template cgutils.do_boundscheck
cgutils.raw_memcpy cgutils.for_range cpu_target.target_context.insert_func_defn"""


@pytest.mark.parametrize("path", RELIED_ON.split())
def test_numba_still_has(path):
    assert operator.attrgetter(path)(internals) is not None


def test_numba_still_tells_its_target():
    triple, _, _ = internals.target()
    assert internals.target_machine().triple == triple


@inner
def doubled(number):
    return 2 * number


@outlined
def factorial(number):
    return 1 if number < 2 else number * factorial(number - 1)


@primitive(lambda site, number: site.builder.xor(number, ir.IntType(64)(1)))
def flipped(number):
    return number ^ 1


@kernel
def of_every_width(small, large):
    return doubled(small[0]) + doubled(large[0]) + doubled(1) + factorial(flipped(large[0]))


def test_a_callee_is_lowered_once_for_all_integers_and_may_recurse_or_be_written_in_ir():
    assert of_every_width(np.array([100], np.int8), np.array([4])) == 200 + 8 + 2 + 120
    assert doubled._built.keys() <= {(types.int64,)}
    assert doubled("a") == "aa"


class First(Struct):
    number: int = field(np.int64)


class Second(Struct):
    other: int = field(np.int16)


@per_game
def described(state):
    raise NotImplementedError


@implements(described, First)
@inlined
def _first(state):
    return state.number + 1


@implements(described, Second)
@inlined
def _second(state):
    return state.other - 1 + scratch(First).number


@kernel
def describe(states):
    return described(states[0])


def test_the_first_arguments_type_picks_an_implementation():
    assert [describe(np.zeros(1, kind.dtype)) for kind in (First, Second)] == [1, -1]


@kernel
def wait_for(flags):
    spins = 0
    while spins < 1 << 32 and not flags[spins % len(flags)]:
        spins += 1
    return spins < 1 << 32


def test_a_kernel_releases_the_gil():
    flags, interval = np.zeros(2, np.int64), sys.getswitchinterval()
    wait_for(flags + 1)
    timer = threading.Timer(max(0.02, 4 * interval), flags.fill, [1])
    timer.start()
    assert wait_for(flags)
    timer.join()
