"""Where compiled code is kept between runs, and the notice that it is being made."""

import hashlib
import itertools
import os
import secrets
import sys
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numba
from numba.core import event
from numba.core.bytecode import FunctionIdentity

# numba tells two specialisations of a function apart by a counter that starts at 1 in every process. Skat's,
# cached by one process, and Ascenseur's, cached by another, could share a symbol when a third loads both.
FunctionIdentity._unique_ids = itertools.count(secrets.randbits(48))

_LAYERS = ("simulator", "agents", "envs", "experiments")


def enable_caching(dispatcher: Any) -> None:
    """Cache a function in a folder named after every source file that it could call into."""
    package, _, rest = dispatcher.py_func.__module__.partition(".")
    if package != "tricklab":
        return  # we can't tell what an outsider's code depends on
    users_folder = numba.config.CACHE_DIR
    numba.config.CACHE_DIR = str(_root() / _fingerprint(rest.partition(".")[0]))
    try:
        if _is_writable(numba.config.CACHE_DIR):  # numba's fallback would not be keyed on the sources
            dispatcher.enable_caching()
            # numba numbers a function's files from 1, so two processes could store different games under one name.
            files = dispatcher._cache._cache_file
            files._data_name = lambda _, numbered=files._data_name: numbered(secrets.randbits(48))
    finally:
        numba.config.CACHE_DIR = users_folder


def _root() -> Path:
    if chosen := os.environ.get("TRICKLAB_CACHE_DIR"):
        return Path(chosen)
    base = os.environ.get("NUMBA_CACHE_DIR") or os.environ.get("XDG_CACHE_HOME") or "~/.cache"
    return Path(os.path.expanduser(base), "tricklab")  # noqa: PTH111 (Path's raises where there is no home)


@cache
def _is_writable(folder: str) -> bool:
    try:
        Path(folder).mkdir(parents=True, exist_ok=True)
    except OSError:
        return False
    return os.access(folder, os.W_OK)


@cache
def _fingerprint(layer: str) -> str:
    """A hash of one layer's sources and those below it. numba itself only watches a function's own file."""
    depth = _LAYERS.index(layer)
    digest = hashlib.blake2b(_fingerprint(_LAYERS[depth - 1]).encode() if depth else b"", digest_size=8)
    spec = find_spec(f"tricklab.{layer}")
    assert spec is not None
    assert spec.origin is not None
    for source in sorted(Path(spec.origin).parent.rglob("*.py")):
        digest.update(source.read_bytes())
    return digest.hexdigest()


class _CompileNotice(event.Listener):  # type: ignore[misc]
    """Says once why the program is about to pause."""

    given = False

    def on_start(self, started: Any) -> None:
        if not self.given and started.data["dispatcher"].py_func.__module__.startswith("tricklab."):
            self.given = True
            print("tricklab: compiling for first use (under a minute; later runs skip this)", file=sys.stderr)

    def on_end(self, ended: Any) -> None:
        pass


event.register("numba:compile", _CompileNotice())
