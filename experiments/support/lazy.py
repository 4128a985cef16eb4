"""Names that are imported on first use, so that `tricklab --help` waits for neither numba nor torch."""

from collections.abc import Callable, Mapping
from importlib import import_module
from typing import Any


def lazy_names(package: str, contents: Mapping[str, str]) -> Callable[[str], Any]:
    """Return a package's `__getattr__`. `contents` has for each module the names in it, with spaces between."""
    homes = {name: module for module, names in contents.items() for name in names.split()}

    def find(name: str) -> Any:
        if name not in homes:
            raise AttributeError(f"module {package!r} has no attribute {name!r}")
        return getattr(import_module(homes[name], package), name)

    return find
