"""Fails if a layer imports from one above it: simulator <- agents <- envs <- experiments."""

import ast
import sys
from collections.abc import Iterator
from pathlib import Path

LAYERS = ("simulator", "agents", "envs", "experiments")


def imported_names(source: Path, package: list[str]) -> Iterator[tuple[int, list[str]]]:
    for node in ast.walk(ast.parse(source.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from ((node.lineno, alias.name.split(".")) for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            start = package[: len(package) - node.level + 1] if node.level else []
            module = start + (node.module.split(".") if node.module else [])
            yield from ((node.lineno, [*module, alias.name]) for alias in node.names)


def violations(root: Path) -> Iterator[str]:
    for depth, layer in enumerate(LAYERS):
        for source in sorted((root / layer).rglob("*.py")):
            place = source.relative_to(root)
            for line, name in imported_names(source, ["tricklab", *place.parent.parts]):
                if name[0] in LAYERS:
                    yield f"{place}:{line}: import {name[0]} as tricklab.{name[0]}"
                elif name[0] == "tricklab" and set(name[1:2]) & set(LAYERS[depth + 1 :]):
                    yield f"{place}:{line}: {layer} must not import {name[1]}"


if __name__ == "__main__":
    sys.exit("\n".join(violations(Path(__file__).parent.parent)) or None)
