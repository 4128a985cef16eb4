"""Every public name has a docstring, and the examples in them run."""

import doctest
import importlib
import inspect
import pkgutil

import pytest
from release.behaviour import MODULES

from tricklab.simulator import Ascenseur, Skat

PUBLIC = [importlib.import_module(f"tricklab.{name}") for name in (*MODULES, "experiments.training")]


def public_things():
    for module in PUBLIC:
        yield from (getattr(module, name) for name in module.__all__)
    for deal in (Skat().deal(seed=0), Ascenseur().deal(seed=0)):
        yield from (type(deal), type(deal.view(0)))


def test_every_public_name_has_a_docstring():
    missing = []
    for thing in public_things():
        ours = [base for base in getattr(thing, "__mro__", ()) if base.__module__.startswith("tricklab.")]
        members = [member for base in ours for name, member in vars(base).items() if not name.startswith("_")]
        members = [getattr(member, "__func__", member) for member in members]
        for found in (thing, *(x for x in members if inspect.isfunction(x) or "property" in type(x).__name__)):
            if not found.__doc__ or found.__doc__.startswith(f"{getattr(found, '__name__', '')}("):  # a dataclass's own
                missing.append(found)
    assert not missing


@pytest.mark.parametrize("layer", ["simulator", "agents", "envs", "experiments"])
def test_the_examples_run(layer):
    package = importlib.import_module(f"tricklab.{layer}")
    modules = [importlib.import_module(x.name) for x in pkgutil.walk_packages(package.__path__, f"{package.__name__}.")]
    results = [doctest.testmod(module) for module in modules if ">>>" in inspect.getsource(module)]
    assert sum(result.attempted for result in results) > 0
    assert not any(result.failed for result in results)
