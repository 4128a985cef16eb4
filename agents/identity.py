"""What makes an agent the same as an earlier one: its settings, and the code that a user has written for it."""

import functools
import hashlib
import random
import sys
import sysconfig
from collections.abc import Callable, Iterator, Mapping, Set
from contextlib import contextmanager, suppress
from pathlib import Path
from types import FunctionType, MethodType, ModuleType
from typing import Any

import numpy as np

from tricklab.simulator.compiled.fingerprint import digest, read_code

from .core.agent import Agent
from .programs.external import External

# Attributes of our own classes that have no bearing on a move, or that `version` stands for.
_IGNORED = {"label", "version", "timeout", "thread_safe", "_id", "_programs", "_helpers", "_path", "_most_views"}
_LIBRARIES = tuple(sysconfig.get_path(kind) for kind in ("stdlib", "purelib", "platlib"))
_GENERATORS = np.random.Generator, np.random.RandomState, random.Random
_MOST_DEPTH, _LONGEST_SHOWN = 60, 60

_BEFORE_PLAY: dict[str, dict[str, Any]] = {}  # identities, by the hash of what play has made of them

HASH_MARK = "#"
"""Begins the text of a setting that is too large to show, and so is given as its hash."""


def identity_of(agent: Agent) -> dict[str, Any]:
    """Return a prepared agent's `settings` by name, each as text, and a hash of any `code` that is the user's.

    The settings are what `__getstate__` gives. The code is the agent's class with all the user's functions, classes and
    global values that it names; for an outside program, the files that its command names. Comments don't count.
    """
    hasher, state = _Hasher(type(agent).__module__), agent.__getstate__()
    named = state if isinstance(state, dict) else {"state": state} if state else {}
    settings = {str(name): hasher.text_of(value) for name, value in named.items() if name not in _IGNORED}
    code = [hasher.of(type(agent))] * hasher.is_own(type(agent).__module__)
    code += map(_of_file, agent.files if isinstance(agent, External) else ())
    return {"settings": settings, "code": digest(code) if code else None}


def code_of(function: Callable[..., Any]) -> dict[str, Any]:
    """Like `identity_of`, for a user's function with the values that it reads."""
    return {"code": digest(_Hasher(str(getattr(function, "__module__", ""))).of(function))}


@contextmanager
def as_before_play(identify: Callable[[], dict[str, Any]]) -> Iterator[dict[str, Any]]:
    """Give an identity as it was before its owner played, as far as this process has seen that.

    What changes in it within this context, such as a cache or a counter, is taken for no change of settings.
    """
    found = identify()
    identity = _BEFORE_PLAY.get(digest(found), found)
    try:
        yield identity
    finally:
        _BEFORE_PLAY[digest(identify())] = identity


def _of_file(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


class _Hasher:
    """Hashes Python values alike in every process. A library's functions and classes count by their names."""

    def __init__(self, home: str) -> None:
        self._package = home.partition(".")[0]  # the agent's own, even if it is installed
        self._known: dict[int, tuple[Any, str]] = {}  # the value is kept, so that its id is not used again

    def is_own(self, module: str | None) -> bool:
        """Tell whether a module is the user's."""
        package, file = str(module).partition(".")[0], getattr(sys.modules.get(str(module)), "__file__", None)
        if package == "tricklab" or package in sys.stdlib_module_names:
            return False
        return package == self._package or not str(file).startswith(_LIBRARIES)

    def text_of(self, value: Any) -> str:
        """Return a plain value as Python writes it, and any other as its hash."""
        is_plain = value is None or isinstance(value, int | float | str)
        return repr(value) if is_plain and len(repr(value)) <= _LONGEST_SHOWN else HASH_MARK + digest(self.of(value))

    def of(self, value: Any, depth: int = 0) -> str:
        """Return text that differs between values which may lead to different moves."""
        if value is None or isinstance(value, int | float | complex | str | bytes | np.generic):
            return repr(value)
        if id(value) not in self._known:
            self._known[id(value)] = value, "itself"
            parts = self._parts(value) if depth < _MOST_DEPTH else []
            hashes = [self.of(part, depth + 1) for part in parts]
            self._known[id(value)] = value, digest(sorted(hashes) if isinstance(value, Set) else hashes)
        return self._known[id(value)][1]

    def _parts(self, value: Any) -> list[Any]:
        if isinstance(value, list | tuple | Set):
            return list(value)
        if isinstance(value, Mapping):
            return list(value.items())
        if isinstance(value, ModuleType):
            return [value.__name__]
        if isinstance(value, type | FunctionType):
            return self._definition(value)
        if isinstance(value, MethodType):
            return [value.__func__, value.__self__]
        if isinstance(value, property | functools.cached_property):
            return [value.fget if isinstance(value, property) else value.func]
        with suppress(Exception):  # a lock, an open file and the like count by their type
            return self._content(value)
        return [type(value)]

    def _content(self, value: Any) -> list[Any]:
        if hasattr(value, "__wrapped__"):  # cached or compiled
            return [value.__wrapped__]
        if type(value).__module__.startswith("torch") and hasattr(value, "detach"):
            value = value.detach().cpu().double().numpy()
        if isinstance(value, np.ndarray) and not value.dtype.hasobject:
            return [str(value.dtype), value.shape, hashlib.sha256(value.tobytes()).hexdigest()]
        if isinstance(value, _GENERATORS):
            return [type(value)]
        if isinstance(reduced := value.__reduce_ex__(4), str):
            return [reduced]
        return [*reduced[:3], *(list(items or ()) for items in reduced[3:5])]

    def _definition(self, value: Any) -> list[Any]:
        if not self.is_own(value.__module__):
            return [value.__qualname__, getattr(value, "__wrapped__", None)]
        if isinstance(value, type):
            members = {name: x for name, x in vars(value).items() if callable(x) or not name.startswith(("__", "_abc"))}
            return [value.__bases__, {name: member for name, member in members.items() if name not in _IGNORED}]
        instructions, names = read_code(value.__code__)
        used = [value.__globals__.get(name) for name in names]
        for module in [found for found in used if isinstance(found, ModuleType) and self.is_own(found.__name__)]:
            used += [vars(module).get(name) for name in _attributes_in(value.__code__)]
        cells = []
        for cell in value.__closure__ or ():
            with suppress(ValueError):  # it is still empty
                cells.append(cell.cell_contents)
        return [instructions, used, cells, value.__defaults__, value.__kwdefaults__]


def _attributes_in(code: Any) -> list[str]:
    nested = (name for inner in code.co_consts if hasattr(inner, "co_names") for name in _attributes_in(inner))
    return [*code.co_names, *nested]
