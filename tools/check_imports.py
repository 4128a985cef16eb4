"""Checks the direction of imports: `python tools/check_imports.py`. docs/methods/architecture.md explains the order.

- A package imports only from the packages before it, and a folder only from the folders before it.
- Modules form no cycle, unless by an import under `TYPE_CHECKING`.
- Only a registry, or a file that is named for a game, imports from that game's folder.
"""

import ast
import sys
from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter
from pathlib import Path
from typing import NamedTuple

ORDER = {
    "simulator": ("support", "compiled", "core", "drawing", "model", "games", "records"),
    "agents": (
        "core",
        "solver",
        "heuristic",
        "search",
        "neural",
        "games",
        "programs",
        "identity",
        "yardsticks",
        "strangers",
        "tabular",
        "loading",
        "playouts",
        "adapters",
    ),
    "envs": (),
    "experiments": (
        "support",
        "tournaments",
        "data",
        "rating",
        "exact",
        "training",
        "analysis",
        "studies",
        "sweeps",
        "table",
        "web",
        "iss",
        "benchmarks",
        "cli",
    ),
}
LAYERS = list(ORDER)
REGISTRIES = {("simulator",), ("simulator", "games", "registry"), ("agents",), ("agents", "games")}
OTHER_NAMES = {"skat": ["solver", "iss"]}  # the solver and the International Skat Server are Skat's alone

Module = tuple[str, ...]


class Import(NamedTuple):
    """One name that a module imports from the project."""

    line: int
    target: Module  # below `tricklab`, and perhaps ending in the name
    is_for_types: bool


def imports_in(node: ast.AST, package: Module, is_for_types: bool = False) -> Iterator[Import]:
    """Yield the imports below a node, those within functions too. A target that lacks `tricklab` begins with ""."""
    names: list[Module] = []
    if isinstance(node, ast.Import):
        names = [tuple(alias.name.split(".")) for alias in node.names]
    elif isinstance(node, ast.ImportFrom):
        start = ("tricklab", *package)[: len(package) + 2 - node.level] if node.level else ()
        names = [(*start, *filter(None, (node.module or "").split(".")), alias.name) for alias in node.names]
    for name in names:
        if name[0] in (*LAYERS, "tricklab") and name != ("tricklab",):
            yield Import(node.lineno, name[1:] if name[0] == "tricklab" else ("", *name), is_for_types)
    is_for_types |= isinstance(node, ast.If) and ast.unparse(node.test) == "TYPE_CHECKING"
    for child in ast.iter_child_nodes(node):
        yield from imports_in(child, package, is_for_types)


def complaint(module: Module, target: Module) -> str | None:
    """Return what is wrong with one import, cycles aside."""
    if not target[0]:
        return f"import {target[1]} as tricklab.{target[1]}"
    if LAYERS.index(target[0]) > LAYERS.index(module[0]):
        return f"{module[0]} must not import {target[0]}"
    if (folders := ORDER[module[0]]) and target[0] == module[0] and module[1:]:
        if module[1] not in folders:
            return f"{module[1]} has no place in the order of {module[0]}"
        if len(target) > 1 and (target[1] not in folders or folders.index(target[1]) > folders.index(module[1])):
            return f"{module[0]}/{module[1]} must not import {target[1]}"
    if target[1:2] == ("games",) and target[2:] and target[2] != "registry" and module not in REGISTRIES:
        game = target[2]
        if not any(word in part for word in (game, *OTHER_NAMES.get(game, ())) for part in module):
            return f"shared code reaches {game} only through the registry"
    return None


def violations(root: Path) -> Iterator[str]:
    """Yield a message for each wrong import under `root`, and for one cycle if there is any."""
    sources = {
        tuple(part for part in source.relative_to(root).with_suffix("").parts if part != "__init__"): source
        for layer in LAYERS
        for source in sorted((root / layer).rglob("*.py"))
    }
    needs: dict[Module, set[Module]] = {module: set() for module in sources}
    for module, source in sources.items():
        place = source.relative_to(root)
        for line, target, is_for_types in imports_in(ast.parse(source.read_text(encoding="utf-8")), place.parent.parts):
            if wrong := complaint(module, target):
                yield f"{place}:{line}: {wrong}"
            elif not is_for_types:
                needs[module].add(target if target in sources else target[:-1])
    try:
        TopologicalSorter(needs).prepare()
    except CycleError as error:
        yield "a cycle of imports: " + " <- ".join("/".join(module) for module in error.args[1])


if __name__ == "__main__":
    sys.exit("\n".join(violations(Path(__file__).parent.parent)) or None)
